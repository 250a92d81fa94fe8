"""Export depends on a model's shape, and never on the values of its weights."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.config.release import ExportSettings, TuningSettings
from pocketmt.evaluation.evaluate import evaluate
from pocketmt.evaluation.metrics import chrf_stats
from pocketmt.evaluation.score import score
from pocketmt.export import stage
from pocketmt.export.agreement import Disagreement
from pocketmt.export.candidates import save_candidates
from pocketmt.models.registry import build_model
from pocketmt.models.storage import load_model, save_model
from pocketmt.runtime.package import read_package
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_table
from pocketmt.training.stage import train
from tests.architectures import FROM_SCRATCH
from tests.bundles import TINY_MODEL, TINY_TEXT
from tests.models.random_models import randomised

SHAPE = {"width": 16, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}


def filled(model, value):
    model.set_weights([np.full_like(weight, value) for weight in model.get_weights()])
    return model


WEIGHTS = {
    "fresh": lambda model: model,
    "zeros": lambda model: filled(model, 0),
    "ones": lambda model: filled(model, 1),
}


def structure(operations):
    return [
        (
            each.type,
            [(out.name, out.shape, out.dtype) for out in each.outputs],
            [structure(block.operations) for block in each.blocks],
        )
        for each in operations
    ]


@pytest.mark.parametrize(
    ("architecture", "kinds"),
    [
        ("hybrid", ["fresh"]),
        *(pytest.param(name, list(WEIGHTS), marks=pytest.mark.slow) for name in FROM_SCRATCH),
    ],
)
def test_any_weights_give_the_same_operations(architecture, kinds, tmp_path):
    def exported(name, prepare):
        model = prepare(build_model(ModelSettings(architecture=architecture, **SHAPE), 40, 8, 30))
        with np.errstate(over="ignore"):
            saved = save_candidates(model, ["float32", "int8"], 2, ("es", "en"), tmp_path / name)
        packages = [package for each in saved for package in (each.encoder, each.decoder)]
        return [structure(read_package(package).operations) for package in packages]

    expected = exported("random", randomised)
    for name in kinds:
        assert exported(name, WEIGHTS[name]) == expected, name


@pytest.fixture
def inputs(tiny_model, tmp_path):
    """Those of the export stage, with no model yet and a short dev set."""
    read_table(tiny_model.dev).head(8).to_parquet(tmp_path / "short.parquet")
    return dataclasses.replace(
        tiny_model, model_folder=tmp_path / "model", dev=tmp_path / "short.parquet"
    )


def scored(inputs, out):
    evaluate(
        inputs.model_folder, inputs.text_file, *[inputs.dev] * 2, "en", TuningSettings(), 4, out
    )
    inputs.export(out, word_embedding=True)
    assert verify_bundle(out / "bundle") == []
    return score(out / "bundle", inputs.trained, inputs.dev, inputs.dev, ["es", "en"], out)


@pytest.mark.slow
def test_a_model_trained_for_one_step_gets_its_scores(inputs, tmp_path):
    tables = [inputs.train.with_name(f"{n}.parquet") for n in ("train_ids", "dev_ids", "matrix")]
    # The first step outlasts the budget, and by the clock its learning rate is zero.
    train(*tables, TINY_MODEL, TINY_TEXT.max_length, TrainingSettings(minutes=1e-6), tmp_path)
    assert scored(inputs, tmp_path)["metrics"]["dev"]["chrf"] < 20


@pytest.mark.slow
@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("architecture", FROM_SCRATCH)
def test_an_untrained_model_gets_its_scores(architecture, kind, tiny_model, inputs, tmp_path):
    like = load_model(tiny_model.model_folder)
    sizes = like.vocabulary_size, like.max_length, like.output_size
    model = build_model(ModelSettings(architecture=architecture, **SHAPE), *sizes)
    save_model(WEIGHTS[kind](model), inputs.model_folder)
    assert scored(inputs, tmp_path)["metrics"]["dev"]["chrf"] < 20


@pytest.mark.parametrize(
    ("precision", "faulty", "expected"),
    [
        ("auto", {"int8"}, "float16"),
        ("auto", {"int8", "float16"}, "float32"),
        ("auto", {"int8", "float16", "float32"}, None),
        ("int8", {"int8"}, None),
    ],
)
@pytest.mark.parametrize("adapted", [False, True])
def test_only_auto_passes_over_a_precision_that_disagrees(precision, faulty, expected, adapted):
    sizes = {"float32": 32, "float16": 16, "int8": 8}
    candidates = [
        SimpleNamespace(precision=name, bytes=size, stepper=lambda: None)
        for name, size in sizes.items()
    ]
    settings = ExportSettings(precision=precision)
    scores = stage._PrecisionScores(candidates, lambda _: chrf_stats(["Yes"], ["Yes"]), settings)

    def compare(candidate):
        if candidate.precision in faulty:
            raise Disagreement("logits differ")

    if expected:
        assert stage._choose_and_check(scores, compare, settings, adapted)[0].precision == expected
        assert {row["precision"] for row in scores.table()}.isdisjoint(faulty)
    else:
        with pytest.raises(Disagreement):
            stage._choose_and_check(scores, compare, settings, adapted)
