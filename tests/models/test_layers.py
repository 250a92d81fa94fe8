"""Layers against known answers, and against Keras's own."""

import keras
import numpy as np
import pytest

from pocketmt.config.model import ModelSettings
from pocketmt.models.architectures.attention import AdditiveAttention
from pocketmt.models.base import Seq2Seq
from pocketmt.models.cells import GRU, LSTM, BidirectionalGRU
from pocketmt.models.layers import attend
from pocketmt.models.registry import ARCHITECTURES
from tests.models.random_models import random_model, randomised

pytestmark = pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")

INPUTS = np.random.default_rng(0).normal(size=(2, 5, 3)).astype("float32")
REAL = np.array([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]], bool)
AS_NUMBERS = REAL[..., None].astype("float32")


def test_the_worked_example_of_scaled_dot_product_attention():
    x = np.array([[[[1, 0], [0, 1], [1, 1]]]], "float32")
    output, weights = attend(x, x, x @ np.array([[1, 2], [3, 0]], "float32"), 0)
    expected = [[0.4011, 0.1978, 0.4011], [0.1978, 0.4011, 0.4011], [0.2483, 0.2483, 0.5035]]
    np.testing.assert_allclose(weights[0, 0], expected, atol=5e-5)
    expected = [[2.5989, 1.6044], [3.0056, 1.1978], [3.0070, 1.5035]]
    np.testing.assert_allclose(output[0, 0], expected, atol=5e-5)


def test_additive_attention_is_keras_own():
    ours, queries = randomised(AdditiveAttention(3, 4)), INPUTS[:, 0] + 1
    memory = ours.project_source(INPUTS, AS_NUMBERS)
    theirs = keras.layers.AdditiveAttention()
    arguments = [ours.query(queries[:, None]), memory["values"], memory["keys"]]
    theirs.build([each.shape for each in arguments])
    theirs.set_weights([ours.scores.numpy()])
    expected = theirs(arguments, mask=[None, REAL], return_attention_scores=True)
    for found, wanted in zip(ours(queries, memory), expected, strict=True):
        np.testing.assert_allclose(found, wanted[:, 0], atol=1e-6)


def test_the_lstm_is_keras_own():
    ours = randomised(LSTM(3, 4, 0, "lstm"))
    kernel, bias, recurrent = ours.get_weights()
    theirs = keras.layers.LSTM(4, return_state=True)
    theirs.build(INPUTS.shape)
    theirs.set_weights([kernel, recurrent, bias + np.repeat([0, 1, 0, 0], 4)])
    state, _ = ours.read(INPUTS, AS_NUMBERS, training=False)
    np.testing.assert_allclose(state, theirs(INPUTS, mask=REAL)[1:], atol=1e-6)


def test_the_bidirectional_gru_is_keras_own():
    ours = randomised(BidirectionalGRU(3, 4, 0, "gru"))
    theirs = keras.layers.Bidirectional(
        keras.layers.GRU(4, return_sequences=True, return_state=True)
    )
    theirs.build(INPUTS.shape)
    for layer, cell in (theirs.forward_layer, ours.forward), (theirs.backward_layer, ours.backward):
        kernel, bias, recurrent = cell.get_weights()
        layer.set_weights([kernel, recurrent, np.stack([bias, 0 * bias])])
    [last], outputs = ours.read(INPUTS, AS_NUMBERS, training=False, outputs=True)
    expected, *ends = theirs(INPUTS, mask=REAL)
    np.testing.assert_allclose(last, np.concatenate(ends, axis=1), atol=1e-6)
    np.testing.assert_allclose(outputs[REAL], expected[REAL], atol=1e-6)


def test_recurrent_dropout_drops_the_same_units_at_every_position():
    cell, state = randomised(GRU(3, 32, 0.5, "gru")), (np.ones((2, 32), "float32"),)
    projected = cell.project(INPUTS[:, 0])
    one_batch, another = (cell.step_function(state, training=True) for _ in range(2))
    np.testing.assert_array_equal(one_batch(state, projected), one_batch(state, projected))
    assert not np.allclose(one_batch(state, projected), another(state, projected))


@pytest.mark.parametrize("rate", ["dropout", "recurrent_dropout"])
def test_dropout_acts_only_in_training(rate):
    plain, dropping = (random_model("bigru", one_hot=True, **{rate: p}) for p in (0, 0.5))
    ids = (np.array([[5, 6, 7, 8, 3]], np.int32),) * 2
    np.testing.assert_array_equal(dropping(ids), plain(ids))
    assert not np.allclose(dropping(ids, training=True), plain(ids))


def test_each_architectures_file_is_registered_under_its_name():
    assert all(issubclass(ARCHITECTURES[name], Seq2Seq) for name in ARCHITECTURES.names())


@pytest.mark.parametrize("setting", [{"one_hot": True}, {"recurrent_dropout": 0.3}])
def test_a_transformer_refuses_what_only_a_recurrence_has(setting):
    with pytest.raises(ValueError, match=f"hybrid has no {next(iter(setting))}"):
        ModelSettings(**setting)
