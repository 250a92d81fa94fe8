import dataclasses
import json
import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from coremltools.converters.mil.backend.mil.load import BlobWriter as NativeWriter

from pocketmt.config.release import ExportSettings
from pocketmt.errors import CheckFailed
from pocketmt.evaluation.metrics import chrf, chrf_stats
from pocketmt.export import candidates
from pocketmt.export.stage import _PrecisionScores, choose_precision
from pocketmt.models.storage import load_model, save_model
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.package import WEIGHT_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.runtime.weight_file import BlobWriter
from pocketmt.storage.files import folder_digests, read_table

WITHOUT_NATIVE_MODULES = """
import json, pathlib, pickle, sys
for name in ("libmilstoragepython", "libmodelpackage", "_deps.kmeans1d._core"):
    sys.modules[f"coremltools.{name}"] = None
model, out = pickle.load(sys.stdin.buffer), pathlib.Path(sys.argv[1])
import tensorflow
print("TensorFlow is loaded", file=sys.stderr, flush=True)
summaries = {name: model.export(out / name, precision=name) for name in ("auto", "float16")}
from coremltools.converters.mil.backend.mil.load import BlobWriter
from coremltools.models.utils import _ModelPackage
assert BlobWriter is None and _ModelPackage is None
print(json.dumps(summaries))
"""


@pytest.fixture(scope="module")
def on_arm64(tiny_model, tmp_path_factory):
    """Exports in a process that, like Linux arm64, lacks coremltools' native modules."""
    out = tmp_path_factory.mktemp("arm64")
    (out / "auto").mkdir()
    (out / "float16").mkdir()
    process = subprocess.run(
        [sys.executable, "-c", WITHOUT_NATIVE_MODULES, out],
        input=pickle.dumps(tiny_model),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "7"},
    )
    assert process.returncode == 0, process.stderr.decode()
    return out, json.loads(process.stdout), process.stderr.decode()


def test_another_process_without_native_modules_writes_the_same_bytes(on_arm64, tiny_bundle):
    out, _, _ = on_arm64
    here, there = (Bundle.open(root) for root in (tiny_bundle, out / "float16/bundle"))
    assert folder_digests(there.model_folder) == folder_digests(here.model_folder)
    assert [path.name for path in (out / "float16").iterdir()] == ["bundle"]


def test_the_converter_is_silent(on_arm64):
    _, _, errors = on_arm64
    assert errors.partition("TensorFlow is loaded\n")[2] == ""


def test_auto_scores_every_precision_and_ships_what_it_scored(on_arm64, tiny_model):
    out, summaries, _ = on_arm64
    summary, bundle = summaries["auto"], Bundle.open(out / "auto/bundle")
    table = {row["precision"]: row for row in summary["precisions"]}
    assert list(table) == ["float32", "float16", "int8", "palette6", "palette4"]
    sizes = [row["bytes"] for row in table.values()]
    assert sizes == sorted(sizes, reverse=True)
    assert table["float32"]["chrf"] > 70

    chosen = table[summary["precision"]]
    assert bundle.manifest.precision == summary["precision"] != "float32"
    assert bundle.package_bytes == summary["package_bytes"] == chosen["bytes"]
    dev = read_table(tiny_model.dev)
    translations = Translator.load(bundle.root).translate_many(dev["source"])
    score = chrf([each.text for each in translations], dev["target"].tolist())
    assert score == pytest.approx(chosen["chrf"], abs=0.006)
    assert table["float32"]["chrf"] - score <= 0.31
    assert verify_bundle(bundle.root) == []


def test_a_fixed_precision_is_scored_only_against_float32(on_arm64):
    summary = on_arm64[1]["float16"]
    assert [row["precision"] for row in summary["precisions"]] == ["float32", "float16"]
    assert summary["verification"]["identical_translations"] >= 58


@pytest.mark.parametrize(
    ("losses", "settings", "expected"),
    [
        ([0, 0.01, 0.3, 0.31], {}, "int8"),
        ([0, 0.01, 0.5, -0.1], {}, "palette4"),
        ([0, 0.4, 0.5, 2], {}, "float32"),
        ([0, 0.01, 0.3, 2], {"max_chrf_loss": 2}, "palette4"),
        ([0, 0, 0, 0], {"precision": "float16"}, "float16"),
    ],
)
def test_the_smallest_good_enough_precision_is_chosen(losses, settings, expected):
    sizes = {"float32": 32, "float16": 16, "int8": 8, "palette4": 4}
    table = [
        {"precision": name, "bytes": sizes[name], "chrf_loss": loss}
        for name, loss in zip(sizes, losses, strict=True)
    ]
    assert choose_precision(table, ExportSettings(**settings)) == expected


@pytest.mark.parametrize(
    ("spoiled", "expected"),
    [({"int8": 2}, ["float32", "int8"]), ({"int8": 30}, ["float32", "float16", "int8"])],
)
def test_an_adapted_model_widens_its_precision_only_for_a_clear_loss(spoiled, expected, tiny_model):
    references = read_table(tiny_model.dev).target.tolist()

    def dev_chrf(candidate):
        wrong = spoiled.get(candidate.precision, 0)
        return chrf_stats(["Zzz"] * wrong + references[wrong:], references)

    saved = [SimpleNamespace(precision=name, bytes=1) for name in ("float32", "float16", "int8")]
    scores = _PrecisionScores(saved, dev_chrf, ExportSettings())
    assert scores.smallest_not_clearly_worse() == expected[1]
    assert [row["precision"] for row in scores.table()] == expected
    assert scores.table()[-1]["chrf_loss"] > 0.3


def test_a_flipped_weight_in_a_saved_package_fails_the_stage(tiny_model, tmp_path, monkeypatch):
    save_package = candidates.save_package

    def save_and_flip(program, metadata, path):
        save_package(program, metadata, path)
        content = bytearray((path / WEIGHT_FILE).read_bytes())
        content[128 + 3] ^= 0x80  # The sign of the first weight.
        (path / WEIGHT_FILE).write_bytes(content)

    monkeypatch.setattr(candidates, "save_package", save_and_flip)
    with pytest.raises(CheckFailed, match=r"weight\.bin does not hold the weights"):
        tiny_model.export(tmp_path, precision="float32")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_auto_falls_back_to_float32_when_float16_overflows(tiny_model, tmp_path):
    model = load_model(tiny_model.model_folder)
    # ReLU carries a scale through, so float32 computes the same as before.
    block = model.decoder[0].feed_forward
    for weight, scale in [
        (block.widen.kernel, 2**15),
        (block.widen.bias, 2**15),
        (block.narrow.kernel, 2**-15),
    ]:
        weight.assign(weight * scale)
    save_model(model, tmp_path / "model")
    summary = dataclasses.replace(tiny_model, model_folder=tmp_path / "model").export(tmp_path)
    assert [row["precision"] for row in summary["precisions"]] == ["float32"]
    assert summary["precisions"][0]["chrf"] > 70
    assert verify_bundle(tmp_path / "bundle") == []


@pytest.mark.skipif(NativeWriter is None, reason="no native coremltools modules")
def test_the_weight_file_equals_the_native_writers(tmp_path):
    values = np.random.default_rng(0).uniform(0, 100, 200)
    blobs = [
        (method, values[:size].astype(dtype).view(passed_as))
        for size in (1, 16, 33, 64, 200)
        for method, dtype, passed_as in [
            ("write_fp16_data", np.float16, np.uint16),
            ("write_float_data", np.float32, np.float32),
            ("write_int8_data", np.int8, np.int8),
            ("write_uint8_data", np.uint8, np.uint8),
        ]
    ]

    def write(writer_class, path):
        writer = writer_class(str(path))
        offsets = [getattr(writer, method)(blob) for method, blob in blobs]
        del writer  # The native one flushes when it is destroyed.
        return offsets, path.read_bytes()

    assert write(BlobWriter, tmp_path / "ours") == write(NativeWriter, tmp_path / "native")
