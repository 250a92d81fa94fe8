"""The train stage: from token ids and an initial matrix to Keras weights and their history."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.models.registry import build_model
from pocketmt.models.storage import load_model, save_model
from pocketmt.storage.files import write_table
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import devices
from pocketmt.training.loop import FrozenRows, Progress, fit
from pocketmt.training.results import TrainingResult
from pocketmt.training.seeding import seed_model

HISTORY = pa.schema(
    [
        ("step", pa.int64()),
        ("epoch", pa.float64()),
        ("train_loss", pa.float64()),
        ("dev_loss", pa.float64()),
    ]
)


def train(
    train_ids: Path,
    dev_ids: Path,
    matrix: Path,
    architecture: ModelSettings,
    max_length: int,
    settings: TrainingSettings,
    out: Path,
    start_from: Path | None = None,
    checkpoint: Path | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    variants: Path | None = None,
    frozen_share: float = 0,
) -> TrainingResult:
    """Train a model, and write `model/` and history.parquet to `out`.

    `matrix` is the embeddings stage's table. `start_from` is the folder of an earlier model with
    the same shape and vocabulary. Pretrained rows stay frozen for the first `frozen_share` of
    training.
    """
    rows = pq.read_table(matrix)
    outputs = int(np.sum(rows["output"].to_numpy()))
    with devices().scope():
        model = build_model(architecture, len(rows), max_length, outputs)
    seed_model(model, settings.seed)
    model.set_embeddings(np.stack(rows["vector"].to_numpy()))
    frozen = FrozenRows(rows["pretrained"].to_numpy(), frozen_share) if frozen_share else None
    if start_from:
        model.set_weights(load_model(start_from).get_weights())

    batches = Batcher(train_ids, settings.batch_tokens, variants)
    dev = Batcher(dev_ids, settings.batch_tokens)
    state = fit(model, batches, dev, settings, checkpoint, on_progress, frozen)

    save_model(model, out / "model")
    history = pa.Table.from_pylist(state.history, HISTORY).to_pydict()
    write_table(out / "history.parquet", history, HISTORY)
    return {
        "architecture": architecture.architecture,
        "parameters": model.count_params(),
        "steps": state.step,
        "epochs": round(state.step / len(batches), 2),
        "best_step": state.best()["step"],
        "dev_loss": round(state.best()["dev_loss"], 4),
        "seconds": round(state.seconds, 1),
        "tokens_per_second": round(state.tokens / state.seconds),
        "history": state.history,
    }
