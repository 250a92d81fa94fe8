import keras
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf
from scipy.special import log_softmax

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.errors import CheckFailed
from pocketmt.models.registry import build_model
from pocketmt.tokenizers.special import PAD, START, STOP
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import pad_to_bucket
from pocketmt.training.learner import Learner
from pocketmt.training.loop import FrozenRows, fit
from pocketmt.training.loss import mean_loss, sample_outputs
from pocketmt.training.optimizer import orthogonalise, schedule
from pocketmt.training.seeding import seed_model
from tests.architectures import FROM_SCRATCH
from tests.models.random_models import random_model


def sequences(count, seed):
    random = np.random.default_rng(seed)
    return [random.integers(4, 16, random.integers(2, 8)).tolist() for _ in range(count)]


def batcher(path, sources, targets, tokens=400):
    corpora = ["ab"[row % 2] for row in range(len(sources))]
    rows = {"id": range(len(sources)), "source": sources, "target": targets, "corpus": corpora}
    pq.write_table(pa.table(rows), path)
    return Batcher.read(path, tokens)


@pytest.fixture
def reversing(tmp_path):
    sets = {"train": sequences(4000, 0), "dev": sequences(100, 1)}
    return [batcher(tmp_path / name, rows, [r[::-1] for r in rows]) for name, rows in sets.items()]


def small_model(architecture="hybrid", dropout=0.0, seed=1):
    shape = {"width": 32, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
    model = build_model(ModelSettings(architecture=architecture, dropout=dropout, **shape), 16, 10)
    seed_model(model, seed)
    return model


@pytest.mark.parametrize("architecture", FROM_SCRATCH)
def test_the_seed_alone_decides_where_a_model_starts(architecture):
    first, again, other = (small_model(architecture, 0.1, seed).variables for seed in (1, 1, 2))
    assert all(np.array_equal(a, b) for a, b in zip(first, again, strict=True))
    assert not all(np.array_equal(a, b) for a, b in zip(first, other, strict=True))


def test_a_small_model_learns_to_reverse_sequences(reversing):
    model, reports = small_model(), []
    settings = TrainingSettings(steps=600, checkpoints=2, muon_rate=0.02)
    fit(model, *reversing, settings, on_progress=reports.append)
    seen = sequences(4000, 0)
    unseen = [source for source in sequences(150, 2) if source not in seen]
    found = beam_search(KerasStepper(model), unseen, DecodingSettings())
    right = [list(best[0].ids) == source[::-1] for source, best in zip(unseen, found, strict=True)]
    assert np.mean(right) > 0.9
    assert (reports[-1].done, reports[-1].seconds_left) == (1, 0)


class DiesAfter:
    def __init__(self, batches, steps):
        self.batches, self.steps = batches, steps

    def __len__(self):
        return len(self.batches)

    def stream(self, *arguments):
        return self.batches.stream(*arguments)

    def arrays(self, rows):
        self.steps -= 1
        if self.steps < 0:
            raise KeyboardInterrupt
        return self.batches.arrays(rows)


def test_a_resumed_training_ends_with_the_weights_of_an_unbroken_one(reversing, tmp_path):
    train, dev = reversing
    settings = TrainingSettings(epochs=2, checkpoints=3, sampled_softmax=0.5)
    checkpoint, mix = tmp_path / "checkpoint", [(0, {"a": 1}), (0.5, {"a": 0.2, "b": 0.8})]
    unbroken = small_model(dropout=0.1)
    expected = fit(unbroken, train, dev, settings, mix=mix)
    with pytest.raises(KeyboardInterrupt):
        dying = DiesAfter(train, int(1.5 * len(train)))
        fit(small_model(dropout=0.1), dying, dev, settings, checkpoint, mix=mix)
    with np.load(checkpoint) as stored:
        assert "standing" in stored, "prepared folders of format 1 hold the state under this name"

    resumed = small_model(dropout=0.1)
    progress = fit(resumed, DiesAfter(train, len(train)), dev, settings, checkpoint, mix=mix)
    assert progress.history == expected.history
    for ours, theirs in zip(resumed.get_weights(), unbroken.get_weights(), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_training_stops_when_dev_loss_stalls_and_keeps_the_best_weights(tmp_path):
    rows = sequences(500, 0)
    train = batcher(tmp_path / "train", rows, [[4, 4]] * 500)
    contrary = batcher(tmp_path / "dev", rows, [[5, 6, 7]] * 500)
    model = small_model()
    settings = TrainingSettings(
        steps=40, checkpoints=20, label_smoothing=0, patience=3, optimizer="adam"
    )
    (tmp_path / "damaged").write_bytes(b"PK\x03\x04 cut short")
    progress = fit(model, train, contrary, settings, tmp_path / "damaged")
    assert progress.step == progress.best()["step"] + 3 * 2 < 40
    assert Learner(model, settings).dev_loss(contrary) == pytest.approx(progress.best()["dev_loss"])


def test_frozen_rows_stay_until_they_are_released(reversing):
    model, (train, _), tables = small_model(), reversing, []
    held, arrays = np.arange(16) % 2 == 0, train.arrays

    def watched(rows):
        tables.append(model.embedding.table.numpy())
        return arrays(rows)

    train.arrays = watched
    fit(model, train, None, TrainingSettings(steps=10), frozen=FrozenRows(held, share=0.5))
    assert (tables[5] != tables[0]).any(axis=1).tolist() == (~held).tolist()
    assert (tables[6] != tables[0]).any(axis=1).all()


def test_a_non_finite_loss_stops_the_run(reversing):
    with pytest.raises(CheckFailed, match=r"diverged.*at step \d.*training.adam_rate"):
        fit(small_model(), *reversing, TrainingSettings(steps=50, adam_rate=1e30))


@pytest.mark.parametrize("architecture", ["hybrid", "bigru"])
def test_the_loss_is_label_smoothed_cross_entropy_over_real_tokens(architecture):
    model = random_model(architecture)
    source = np.array([[5, 6, STOP], [7, STOP, PAD]], np.int32)
    target = np.array([[8, STOP, PAD], [9, 10, STOP]], np.int32)
    previous = np.array([[START, 8, STOP], [START, 9, 10]], np.int32)
    logs = log_softmax(np.asarray(model((source, previous))), axis=-1)
    smoothed = 0.9 * np.eye(20)[target] + 0.1 / 20
    expected = -(smoothed * logs).sum(axis=-1)[target != PAD].mean()
    assert float(mean_loss(model, source, target, 0.1, False)) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("architecture", ["hybrid", "bigru"])
def test_the_loss_has_the_gradient_of_the_plain_formula(architecture):
    model = random_model(architecture)
    source, target = np.array([[5, 6, STOP]], np.int32), np.array([[8, 9, STOP]], np.int32)
    with tf.GradientTape(persistent=True) as tape:
        ours = mean_loss(model, source, target, 0.1, False)
        logs = tf.nn.log_softmax(model((source, np.array([[START, 8, 9]], np.int32))))
        plain = -tf.reduce_sum((0.9 * np.eye(20, dtype="float32")[target] + 0.1 / 20) * logs) / 3
    found = (tape.gradient(loss, model.trainable_variables) for loss in (ours, plain))
    for got, expected in zip(*found, strict=True):
        np.testing.assert_allclose(*map(tf.convert_to_tensor, (got, expected)), atol=1e-4)


@pytest.mark.parametrize("one_hot", [False, True])
def test_a_sampled_softmax_estimates_the_whole_one(one_hot):
    model = build_model(ModelSettings(architecture="lstm", width=16, one_hot=one_hot), 400, 10)
    seed_model(model, 1)
    source, target = np.array([[5, 6, STOP]], np.int32), np.array([[8, 390, STOP]], np.int32)
    seed = keras.random.SeedGenerator(1)
    samples = [sample_outputs(target, 400, 0.25, seed) for _ in range(6)]
    chosen = [frozenset(sample.ids.numpy().tolist()) for sample in samples]
    assert len(set(chosen)) == 6
    assert all(ids > {8, 390, STOP} and 70 < len(ids) < 140 for ids in chosen)
    sampled = [float(mean_loss(model, source, target, 0.1, False, each)) for each in samples]
    whole = float(mean_loss(model, source, target, 0.1, False))
    assert np.mean(sampled) == pytest.approx(whole, abs=0.1)


def test_mixed_precision_rounds_products_in_training_alone():
    batch = np.array([[5, 6, STOP]], np.int32), np.array([[8, 9, STOP]], np.int32)
    model = small_model()
    plain, mixed = (Learner(model, TrainingSettings(mixed_precision=x)) for x in (False, True))
    assert float(mixed(batch)) == float(plain(batch))
    assert 0 < abs(float(mixed(batch, training=True) - plain(batch, training=True))) < 0.05


def test_jax_gets_one_shape_for_each_power_of_two(tmp_path):
    batches = batcher(tmp_path / "ids", sequences(1000, 0), sequences(1000, 1), tokens=100)
    shapes = set()
    for rows in batches.single_pass():
        sides = batches.arrays(rows)
        for side, padded in zip(sides, pad_to_bucket(100, 10, 3, *sides), strict=True):
            assert padded[: len(side), : side.shape[1]].tolist() == side.tolist()
            assert np.count_nonzero(padded) == np.count_nonzero(side)
            shapes.add(padded.shape)
    assert shapes == {(33, 4), (21, 8)}


@pytest.mark.parametrize(("shape", "dtype"), [((16, 64), "float32"), ((64, 16), "bfloat16")])
def test_muon_evens_out_singular_values(shape, dtype):
    matrix = np.random.default_rng(0).normal(0, 50, shape).astype("float32")
    values = np.linalg.svd(np.asarray(orthogonalise(matrix, dtype)), compute_uv=False)
    assert values.min() > 0.6 and values.max() < 1.3


def test_rates_rise_then_fall_to_zero():
    assert [schedule(done, 0.1) for done in (0.05, 0.1, 0.55, 1)] == pytest.approx([0.5, 1, 0.5, 0])
    assert schedule(0, warmup=0) == 1
