"""Every architecture with every kind of token, from training to Swift."""

import itertools
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from pocketmt.config.model import ModelSettings, TextSettings
from pocketmt.decoding.forced import force_decode
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.models.storage import load_model
from pocketmt.runtime.manifest import GOLDEN_FILE, MODEL_FOLDER
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_table
from pocketmt.tokenizers.special import PAD, START, STOP
from tests.architectures import FROM_SCRATCH
from tests.bundles import TINY_TRAINING, TrainedModel, train_model
from tests.swift.parity import Harness

pytestmark = pytest.mark.slow

TOKENIZERS = ["bpe", "char", "byte", "word"]
# In rotation, so that each architecture and each tokenizer meets them all. Export adds float32.
PRECISIONS = ["float16", "int8", "palette6", "palette4"]
CASES = [
    pytest.param((name, tokens, PRECISIONS[(row + column) % 4]), id=f"{name}-{tokens}")
    for (row, name), (column, tokens) in itertools.product(
        enumerate(FROM_SCRATCH), enumerate(TOKENIZERS)
    )
]


@dataclass
class Case:
    trained: TrainedModel
    bundle: Path
    exported: dict

    def __post_init__(self):
        self.model = load_model(self.trained.model_folder)
        self.stepper = KerasStepper(self.model)
        ids = read_table(self.trained.dev.with_name("dev_ids.parquet"))
        self.sources, self.targets = (list(map(list, ids[side])) for side in ("source", "target"))

    def stepped(self, sources):
        """Each dev target's log probability, from one padded batch."""
        return np.array(
            [x.log_probability for x in force_decode(self.stepper, sources, self.targets)]
        )


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    architecture, tokenizer, precision = request.param
    recurrent = architecture not in ("hybrid", "transformer")
    model = ModelSettings(
        architecture=architecture,
        width=32,
        heads=2,
        encoder_layers=1,
        decoder_layers=1,
        feed_forward_ratio=2,
        dropout=0.05,
        recurrent_dropout=0.05 * recurrent,
        one_hot=recurrent and tokenizer == "char",
    )
    text = TextSettings(tokenizer=tokenizer, vocabulary_size=600, max_length=28)
    # Without attention, it takes longer to get anything out of a source of characters.
    steps = 700 if architecture in ("lstm", "bigru") and tokenizer in ("char", "byte") else 250
    training = TINY_TRAINING.model_copy(update={"steps": steps, "batch_tokens": 400})
    trained = train_model(tmp_path_factory.mktemp("trained"), model, training, text, longest=22)
    out = tmp_path_factory.mktemp("exported")
    return Case(trained, out / "bundle", trained.export(out, precision=precision))


def test_it_learns_to_use_the_source(case):
    right = case.stepped(case.sources)
    wrong = [case.stepped(case.sources[by:] + case.sources[:by]) for by in (7, 19, 31, 43)]
    # A model that ignored the source would gain nothing from the right one.
    gains = right - np.mean(wrong, axis=0)
    assert gains.mean() > 3 * gains.std() / np.sqrt(len(gains))
    tokens = sum(map(len, case.targets)) + len(case.targets)
    assert -right.sum() / tokens < np.log(case.model.output_size) / 2, "guessing gives twice that"


def test_padded_steps_equal_teacher_forcing_of_each_sentence_alone(case):
    stepped = case.stepped(case.sources)
    by_length = np.argsort(list(map(len, case.sources)))
    for row in by_length[[0, len(by_length) // 2, -1]]:
        source, target = case.sources[row], case.targets[row]
        ids = (np.array([[*source, STOP]], np.int32), np.array([[START, *target]], np.int32))
        assert PAD not in ids[0]
        [logits] = np.asarray(case.model(ids))
        chosen = logits[np.arange(len(logits)), [*target, STOP]]
        expected = np.sum(chosen - np.logaddexp.reduce(logits, axis=1))
        assert stepped[row] == pytest.approx(expected, abs=1e-3)


def test_the_saved_packages_agree_with_keras(case):
    assert all(np.any(each) for each in case.model.weights if each.name == "bias")
    checked = case.exported["verification"]
    assert checked["identical_translations"] >= 0.9 * checked["sentences"]
    assert checked["typical_logit_error"] < 0.005
    assert verify_bundle(case.bundle) == []


@pytest.fixture(scope="module")
def golden_tests_in_swift(tmp_path_factory):
    """Builds once, and then puts each bundle's files in the place of the built resources."""
    if not shutil.which("swift") or sys.platform == "darwin":
        pytest.skip("the Core ML stand-in needs `swift`, on a system without the real Core ML")
    built = []

    def run(bundle):
        built[:] = built or [Harness(bundle, tmp_path_factory.mktemp("swift"))]
        products = built[0].package / ".build/debug"
        [model], [golden] = products.glob("*/Model"), products.glob("*/golden.json")
        shutil.rmtree(model)
        shutil.copytree(bundle / MODEL_FOLDER, model)
        golden.unlink()
        shutil.copyfile(bundle / GOLDEN_FILE, golden)
        return built[0].test("Golden")

    return run


def test_swift_passes_the_golden_cases(case, golden_tests_in_swift):
    output = golden_tests_in_swift(case.bundle)
    assert re.search(r"Executed [1-9]\d* tests?, with 0 failures", output), output
    assert "PocketMT latency" in output
