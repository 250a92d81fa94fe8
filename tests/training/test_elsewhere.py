"""Training from a prepared folder: on two devices, and on JAX with nothing else installed."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.embeddings.stage import MATRIX
from pocketmt.errors import InputError
from pocketmt.models.storage import load_model
from pocketmt.storage.files import file_digest, write_table
from pocketmt.training import handover
from pocketmt.training.batches import Batcher
from pocketmt.training.learner import Learner
from pocketmt.vocabulary.tables import TOKEN_IDS, VARIANTS
from tests.training.test_training import sequences

ROOT = Path(__file__).parents[2]
BETTER_THAN_GUESSING = np.log(12) - 0.3
ON_TWO_DEVICES = """
import tensorflow as tf
[cpu] = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from pocketmt.training.__main__ import main
main()
"""


def prepare(folder, dropout=0.0, **training):
    """A plan for learning to reverse sequences."""
    tables = folder.with_suffix(".tables")
    tables.mkdir()
    for name, rows in (("train_ids", sequences(2001, 0)), ("dev_ids", sequences(100, 1))):
        ids = {"id": range(len(rows)), "source": rows, "target": [row[::-1] for row in rows]}
        write_table(tables / f"{name}.parquet", ids, TOKEN_IDS)
    write_table(tables / "variants.parquet", dict.fromkeys(VARIANTS.names, ()), VARIANTS)
    vectors = list(np.random.default_rng(0).normal(0, 32**-0.5, (16, 32)).astype("float32"))
    flags = {"output": [True] * 16, "pretrained": [False, True] * 8}
    write_table(tables / "matrix.parquet", {"id": range(16), "vector": vectors} | flags, MATRIX)
    files = {path.name: path for path in tables.iterdir()}
    plan = handover.Plan(
        model=ModelSettings(width=32, heads=2, encoder_layers=1, decoder_layers=1, dropout=dropout),
        training=TrainingSettings(
            **{"steps": 60, "batch_tokens": 400, "checkpoints": 2} | training
        ),
        max_length=10,
        frozen_share=0.2,
        files={name: file_digest(path) for name, path in files.items()},
    )
    handover.write_plan(folder, plan, files)
    return plan


def train(folder, *command, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    done = subprocess.run([*command, folder], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stderr, handover.read_outcome(folder / "trained").summary


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handover") / "job"
    plan = prepare(folder)
    return folder, plan, handover.train_as_planned(folder)


@pytest.mark.slow
def test_two_devices_train_as_one_does(here, tmp_path):
    prepare(tmp_path / "job")
    log, summary = train(tmp_path / "job", sys.executable, "-c", ON_TWO_DEVICES)
    assert "Training on 2 CPU, in float32." in log
    assert summary["dev_loss"] == pytest.approx(here[2]["dev_loss"], abs=0.01)
    assert summary["dev_loss"] < BETTER_THAN_GUESSING


def test_only_weights_that_followed_the_same_plan_are_taken(here, tmp_path):
    folder, plan, summary = here
    trained = handover.trained_folder(folder)
    assert trained == handover.trained_folder(trained)
    handover.require_same_settings(trained, plan)
    handover.require_same_data(trained, plan)
    assert handover.take_weights(trained, tmp_path) == summary

    longer = plan.model_copy(update={"training": plan.training.model_copy(update={"steps": 70})})
    with pytest.raises(InputError, match=r"training\.steps=60, and this run has 70"):
        handover.require_same_settings(trained, longer)
    other = plan.model_copy(update={"files": plan.files | {"train_ids.parquet": "0"}})
    with pytest.raises(InputError, match="trained on other data"):
        handover.require_same_data(trained, other)


def test_nothing_is_overwritten_and_a_bad_copy_is_named(here, tmp_path):
    folder = shutil.copytree(here[0], tmp_path / "job")
    with pytest.raises(InputError, match="new or empty folder"):
        handover.write_plan(folder, here[1], {})
    with pytest.raises(InputError, match="trained already exists"):
        handover.train_as_planned(folder)
    wider = (folder / "plan.json").read_text().replace('"width": 32', '"width": 64')
    (folder / "plan.json").write_text(wider)
    with pytest.raises(InputError, match="hybrid at width 64, which these files do not fit"):
        handover.train_as_planned(folder)
    for name in ("trained/model/model.weights.h5", "matrix.parquet"):
        (folder / name).write_bytes(b"cut")
    with pytest.raises(InputError, match=r"weights\.h5 is missing, changed or cut short"):
        handover.read_outcome(folder / "trained")
    with pytest.raises(InputError, match=r"matrix\.parquet is missing, changed or cut short"):
        handover.train_as_planned(folder)
    (folder / "plan.json").write_text(json.dumps({"format_version": 1, "model": {"width": 1}}))
    with pytest.raises(InputError, match=r"plan\.json is invalid at model\.width"):
        handover.train_as_planned(folder)


@pytest.mark.slow
def test_two_devices_in_mixed_precision_with_dropout(tmp_path):
    prepare(tmp_path / "job", dropout=0.1, mixed_precision=True, steps=100)
    log, summary = train(tmp_path / "job", sys.executable, "-c", ON_TWO_DEVICES)
    assert "Training on 2 CPU, in mixed precision." in log
    assert summary["dev_loss"] < BETTER_THAN_GUESSING


@pytest.mark.slow
def test_jax_trains_on_two_devices_and_tensorflow_reads_its_weights(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python, folder = tmp_path / "env/bin/python", tmp_path / "job"
    needed = ["jax", "keras", "pyarrow", "pydantic"]
    pinned = ["-c", ROOT / "constraints.txt"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *pinned, *needed], check=True)
    plan = prepare(folder, dropout=0.1, mixed_precision=True, steps=100)
    two = {"KERAS_BACKEND": "jax", "XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    log, summary = train(folder, python, "-m", "pocketmt.training", **two)
    assert "Training on 2 CPU, in mixed precision." in log
    assert summary["dev_loss"] < BETTER_THAN_GUESSING
    learner = Learner(load_model(folder / "trained/model"), plan.training)
    dev = Batcher.read(folder / "dev_ids.parquet", 400)
    assert learner.dev_loss(dev) == pytest.approx(summary["dev_loss"], abs=1e-3)
