"""The recurrent architectures' packages, whose encoders hold loops."""

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil.frontend.milproto import load as coremltools_reader

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.export.agreement import check_agreement, check_constants
from pocketmt.export.candidates import save_candidates
from pocketmt.runtime.package import read_package
from tests.models.random_models import random_model

VOCABULARY, OUTPUTS = 90, 50
RANDOM = np.random.default_rng(0)
SOURCES = [RANDOM.integers(4, VOCABULARY, length).tolist() for length in range(1, 12)]


def search(model, sources):
    return beam_search(model, sources, DecodingSettings(beam=3))


@pytest.fixture(scope="module", params=["lstm", "bigru", "attention"])
def saved(request, tmp_path_factory):
    """A model, and its float32 and palette4 packages."""
    one_hot = request.param == "bigru"
    model = random_model(request.param, VOCABULARY, output_size=OUTPUTS, one_hot=one_hot)
    folder = tmp_path_factory.mktemp(request.param)
    with np.errstate(over="ignore"):
        return model, *save_candidates(model, ["float32", "palette4"], 4, ("es", "en"), folder)


def test_every_length_agrees_with_keras(saved):
    model, *candidates = saved
    keras = KerasStepper(model, normalised=False)
    for candidate, limit in zip(candidates, (1e-4, 0.05), strict=True):
        for package, constants in candidate.constants.items():
            check_constants(package, constants)
        model.set_weights(candidate.weights)
        found = check_agreement(candidate.stepper(), keras, SOURCES, search)
        assert found.largest_logit_difference < limit


def test_longer_batch_mates_change_no_bit_of_a_score(saved):
    stepper = saved[2].stepper()
    together = search(stepper, SOURCES)
    assert [search(stepper, [each])[0] for each in SOURCES[::5]] == together[::5]


def test_the_encoder_is_not_unrolled_and_its_loops_hold_no_weights(saved):
    model, _, compressed = saved
    operations = read_package(compressed.encoder).operations
    bodies = [each.blocks[1] for each in operations if each.type == "while_loop"]
    assert len(bodies) == (1 if model.name == "lstm" else 2)
    for body in bodies:
        kinds = [each.type for each in body.operations]
        assert kinds.count("linear") == 1
        assert "constexpr_lut_to_dense" not in kinds


def test_every_matrix_is_compressed(saved):
    levels = [len(np.unique(weight)) for weight in saved[2].weights if weight.ndim == 2]
    assert max(levels) == 16


def test_the_decoder_holds_only_the_rows_that_it_can_write_and_those_once(saved):
    operations = read_package(saved[2].decoder).operations
    shapes = [each.outputs[0].shape for each in operations if each.type.startswith("constexpr")]
    assert [shape[0] for shape in shapes].count(OUTPUTS) == 1
    assert not any(VOCABULARY in each.outputs[0].shape for each in operations)


@pytest.mark.skipif(coremltools_reader.BlobReader is None, reason="no native coremltools modules")
def test_coremltools_type_checks_the_loops(saved):
    model = ct.models.MLModel(str(saved[2].encoder), skip_model_load=True)
    spec = model.get_spec()
    program = coremltools_reader.load(spec, spec.specificationVersion, model.weights_dir)
    program.validate()
    assert program.find_ops(op_type="while_loop")
