import numpy as np
import pytest

from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.models.storage import load_model, save_model
from pocketmt.tokenizers.special import PAD, START, STOP
from tests.architectures import FROM_SCRATCH
from tests.models.random_models import random_model

OUTPUTS = 15
SOURCES = np.array([[5, 6, 17, 8, STOP], [19, 4, STOP, PAD, PAD]], np.int32)


@pytest.fixture(scope="module", params=[*FROM_SCRATCH, "one-hot"])
def model(request):
    if request.param == "one-hot":
        return random_model("bigru", output_size=OUTPUTS, one_hot=True)
    return random_model(request.param, output_size=OUTPUTS)


def targets(rows, length):
    ids = np.random.default_rng(1).integers(4, OUTPUTS, (rows, length), dtype=np.int32)
    ids[:, 0] = START
    return ids


def test_stepping_equals_teacher_forcing_for_every_hypothesis(model):
    hypotheses = targets(6, model.max_length)
    expected = np.asarray(model((SOURCES.repeat(3, axis=0), hypotheses)))
    assert expected.shape == (6, model.max_length, OUTPUTS)
    stepper = KerasStepper(model, normalised=False)
    memory, state = stepper.encode(SOURCES)
    state = {name: tensor.repeat(3, axis=0) for name, tensor in state.items()}
    for position in range(model.max_length):
        logits, state, _ = stepper.step(hypotheses[:, position], position, state, memory)
        np.testing.assert_allclose(logits, expected[:, position], atol=1e-4)


def test_padding_and_batch_mates_change_nothing(model):
    target = targets(2, 7)
    together = np.asarray(model((SOURCES, target)))
    alone = np.asarray(model((SOURCES[1:, :3], target[1:, :4])))
    np.testing.assert_allclose(alone[0], together[1, :4], atol=1e-4)
    assert np.abs(together[0, 0] - together[1, 0]).max() > 0.01, "the source is ignored"


def test_attention_covers_the_source_and_not_its_padding(model):
    memory, state = model.encode(SOURCES)
    _, _, attention = model.step(np.array([START, START]), np.array([0], np.int32), state, memory)
    if model.name in ("lstm", "bigru"):
        assert (memory, attention) == ({}, None)
        return
    np.testing.assert_allclose(np.sum(attention, axis=1), 1, atol=1e-5)
    assert np.all(np.asarray(attention)[SOURCES == PAD] == 0)


def test_with_a_distance_bias_attention_starts_out_on_the_diagonal():
    model = random_model("hybrid", heads=4)
    model.decoder[-1].attention.key.kernel.assign(np.zeros((16, 16)))
    memory, state = model.encode(np.full((1, 12), 5, np.int32))
    for position in (0, 4, 11):
        *_, attention = model.step(np.array([START]), np.array([position], np.int32), state, memory)
        assert np.argmax(attention) == position


def test_a_saved_model_comes_back_the_same(model, tmp_path):
    save_model(model, tmp_path)
    inputs = (SOURCES, targets(2, 5))
    np.testing.assert_array_equal(load_model(tmp_path)(inputs), model(inputs))
