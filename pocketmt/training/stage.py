"""The train stage: from token ids and an initial matrix to Keras weights and their history."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import MixStage
from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.registry import build_model
from pocketmt.models.storage import load_model, save_model
from pocketmt.storage.files import write_table
from pocketmt.training.batches import Batcher
from pocketmt.training.checkpoint import TrainState
from pocketmt.training.devices import devices
from pocketmt.training.loop import FrozenRows, Progress, fit
from pocketmt.training.mix import Shares, corpus_shares
from pocketmt.training.results import TrainingResult
from pocketmt.training.seeding import seed_model
from pocketmt.training.token_store import IdTables, TokenStore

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
    mix: Sequence[MixStage] = (),
) -> TrainingResult:
    """Train a model, and write `model/` and history.parquet to `out`.

    `matrix` is the embeddings stage's table. `start_from` is the folder of an earlier model with
    the same shape and vocabulary. Pretrained rows stay frozen for the first `frozen_share` of
    training. `mix` is from `mix_stages`.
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

    store = TokenStore(IdTables(train_ids, variants), scratch=out)
    batches = Batcher(store, settings.batch_tokens)
    dev = Batcher.read(dev_ids, settings.batch_tokens)
    shares = [
        (stage.start, corpus_shares(batches.tokens, stage.weights))
        for stage in mix or [MixStage(start=0, weights={})]
    ]
    state = fit(model, batches, dev, settings, checkpoint, on_progress, frozen, shares)
    return save_trained(model, state, state.step / len(batches), shares, out)


def save_trained(
    model: Seq2Seq,
    state: TrainState,
    epochs: float,
    mix: Sequence[tuple[float, Shares]],
    out: Path,
) -> TrainingResult:
    """Write `model/` and history.parquet to `out`, and summarise the training."""
    save_model(model, out / "model")
    history = pa.Table.from_pylist(state.history, HISTORY).to_pydict()
    write_table(out / "history.parquet", history, HISTORY)
    return {
        "architecture": model.settings.architecture,
        "parameters": model.count_params(),
        "steps": state.step,
        "epochs": round(epochs, 2),
        "best_step": state.best()["step"],
        "dev_loss": round(state.best()["dev_loss"], 4),
        "seconds": round(state.seconds, 1),
        "tokens_per_second": round(state.tokens / state.seconds) if state.step else 0,
        "history": state.history,
        "mix": [
            {"start": start, "shares": {name: round(x, 4) for name, x in shares.items()}}
            for start, shares in mix
        ],
    }
