"""The interpreter skips the encoder's padding only where that changes nothing."""

import numpy as np

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.models.layers import MASKED
from pocketmt.runtime import package_stepper
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.package import read_package


def test_skipping_changes_no_bit_of_a_score(tiny_bundle):
    skipping, whole = (Bundle.open(tiny_bundle).stepper() for _ in range(2))
    whole.skips_padding = False
    ids = np.full((1, 5), 300, np.int32)
    found, expected = (model.encode(ids)[0] for model in (skipping, whole))
    assert any((found[name] != expected[name]).any() for name in found)

    random, settings = np.random.default_rng(0), DecodingSettings()
    sources = [random.integers(260, 900, length).tolist() for length in (1, 7, 14, 15, 16, 25)]
    alone = [beam_search(skipping, [source], settings)[0] for source in sources]
    assert alone == beam_search(whole, sources, settings)


def test_a_model_that_reads_its_padding_is_run_whole(tiny_bundle, monkeypatch):
    def unmasked(path):
        program = read_package(path)
        for operation in program.operations:
            if operation.type == "const":
                [value] = operation.arguments["val"]
                if value.tolist() == MASKED:
                    operation.arguments["val"] = [np.zeros_like(value)]
        return program

    monkeypatch.setattr(package_stepper, "read_package", unmasked)
    assert not Bundle.open(tiny_bundle).stepper().skips_padding
