"""The adapt stage: a short training of the general model on the domain, mixed with general text."""

import logging
import math
from collections.abc import Callable, Mapping
from pathlib import Path

import pyarrow.parquet as pq

from pocketmt.config.model import AdaptationSettings, TrainingSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.registry import build_model
from pocketmt.models.storage import load_model
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import devices
from pocketmt.training.loop import FrozenRows, Progress, fit
from pocketmt.training.mix import corpus_shares
from pocketmt.training.results import TrainingResult
from pocketmt.training.seeding import seed_model
from pocketmt.training.stage import save_trained
from pocketmt.training.token_store import IdTables, TokenStore

log = logging.getLogger(__name__)

_EPOCHS = 5
_MIN_STEPS = 30
# Five to nine minutes on two cores for the general preset.
_TOKEN_BUDGET = 2_000_000
_CHECKPOINTS = 5


def adapt(
    general_model: Path,
    general: IdTables,
    domain: IdTables,
    dev_ids: Path,
    max_length: int,
    weights: Mapping[str, float],
    training: TrainingSettings,
    settings: AdaptationSettings,
    out: Path,
    checkpoint: Path | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    frozen_matrix: Path | None = None,
) -> TrainingResult:
    """Adapt the model, and write `model/` and history.parquet to `out`.

    `weights` apply among the general corpora and among the domain's, each group by itself. The
    result's `epochs` are passes over the domain. The pretrained rows of `frozen_matrix`, the
    embeddings stage's table, do not change.
    """
    store = TokenStore(domain, general, scratch=out)
    batches = Batcher(store, settings.batch_tokens)
    domain_tokens, general_tokens = (
        {name: batches.tokens[name] for name in names} for names in store.names
    )
    shares = {
        name: part * share
        for tokens, part in (
            (domain_tokens, 1 - settings.general_share),
            (general_tokens, settings.general_share),
        )
        for name, share in corpus_shares(tokens, weights).items()
    }
    steps_per_epoch = sum(domain_tokens.values()) / (
        (1 - settings.general_share) * settings.batch_tokens
    )
    steps = settings.steps
    if steps is None:
        steps = choose_steps(steps_per_epoch, settings.batch_tokens)
    log.info("Adapting for %d steps: %.1f passes over the domain.", steps, steps / steps_per_epoch)

    model = _copy(load_model(general_model), max_length, settings.dropout, training.seed)
    dev = Batcher.read(dev_ids, settings.batch_tokens)
    recipe, mix = _recipe(training, settings, steps), [(0.0, shares)]
    frozen = None
    if frozen_matrix:
        frozen = FrozenRows(pq.read_table(frozen_matrix)["pretrained"].to_numpy(), share=1)
    state = fit(model, batches, dev, recipe, checkpoint, on_progress, frozen, mix)
    for entry in state.history:
        entry["epoch"] = entry["step"] / steps_per_epoch
    return save_trained(model, state, state.step / steps_per_epoch, mix, out)


def choose_steps(steps_per_epoch: float, batch_tokens: int) -> int:
    """A few passes over the domain, or fewer if they exceed the budget, but at least one."""
    within_budget = min(_EPOCHS * steps_per_epoch, _TOKEN_BUDGET / batch_tokens)
    return math.ceil(max(_MIN_STEPS, steps_per_epoch, within_budget))


def _copy(general: Seq2Seq, max_length: int, dropout: float, seed: int) -> Seq2Seq:
    """The same weights, with dropout, and with room for the domain's sentences."""
    shape = general.settings.model_copy(update={"dropout": max(general.settings.dropout, dropout)})
    with devices().scope():
        model = build_model(shape, general.vocabulary_size, max_length, general.output_size)
    seed_model(model, seed)
    model.set_weights(general.get_weights())
    return model


def _recipe(
    training: TrainingSettings, settings: AdaptationSettings, steps: int
) -> TrainingSettings:
    return training.model_copy(
        update={
            "steps": steps,
            "epochs": None,
            "minutes": None,
            "patience": None,
            "checkpoints": _CHECKPOINTS,
            "batch_tokens": settings.batch_tokens,
            "muon_rate": training.muon_rate * settings.rate,
            "adam_rate": training.adam_rate * settings.rate,
        }
    )
