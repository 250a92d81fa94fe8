"""The training loop."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from pocketmt.config.model import TrainingSettings
from pocketmt.errors import CheckFailed
from pocketmt.models.base import Seq2Seq
from pocketmt.tokenizers.special import PAD
from pocketmt.training.batches import Batcher
from pocketmt.training.checkpoint import TrainState, load_checkpoint, save_checkpoint
from pocketmt.training.devices import devices
from pocketmt.training.learner import Learner
from pocketmt.training.mix import Shares, describe
from pocketmt.training.optimizer import schedule
from pocketmt.training.results import HistoryEntry
from pocketmt.training.token_store import Rows

log = logging.getLogger(__name__)

_REPORT_SECONDS = 15


@dataclass(frozen=True)
class Progress:
    """A progress report. `done` runs from 0 to 1; loss and speed are since the last report."""

    done: float
    step: int
    loss: float
    tokens_per_second: float
    seconds_left: float

    def __str__(self) -> str:
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return (
            f"{self.done:4.0%}  step {self.step:,}  loss {self.loss:.3f}  "
            f"{self.tokens_per_second:,.0f} tokens/s  {minutes}:{seconds:02} left"
        )


@dataclass(frozen=True)
class FrozenRows:
    """A (vocabulary,) mask of embedding rows that stay frozen for the first `share` of training."""

    rows: NDArray[np.bool_]
    share: float


def planned_steps(settings: TrainingSettings, batches_per_epoch: int) -> int:
    """Return the number of steps: from `epochs` if it is set, and otherwise `steps`."""
    return math.ceil(settings.epochs * batches_per_epoch) if settings.epochs else settings.steps


def fit(
    model: Seq2Seq,
    train: Batcher,
    dev: Batcher | None,
    settings: TrainingSettings,
    checkpoint: Path | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    frozen: FrozenRows | None = None,
    mix: Sequence[tuple[float, Shares]] = (),
) -> TrainState:
    """Train `model` in place, and leave it with the weights that had the lowest dev loss.

    Without `dev` it keeps the last weights. With `checkpoint`, it saves to and resumes from that
    file. `mix` gives the corpora's shares from each point of training on, the first from 0.
    """
    started = time.monotonic()
    steps = planned_steps(settings, len(train))
    learner = Learner(model, settings, frozen.rows if frozen else None)
    if (used := devices()).count > 1 or used.kind != "CPU" or learner.is_mixed:
        precision = "mixed precision" if learner.is_mixed else "float32"
        log.info("Training on %d %s, in %s.", used.count, used.kind, precision)
    train_state, best = load_checkpoint(checkpoint, learner) if checkpoint else (TrainState(), [])
    started -= train_state.seconds
    if dev and not (steps or settings.minutes):
        loss = _require_finite(learner.dev_loss(dev), 0)
        train_state.history.append({"step": 0, "epoch": 0, "train_loss": loss, "dev_loss": loss})
        return train_state

    def share_done(step: float) -> float:
        if settings.minutes:
            return min(1.0, train_state.seconds / (60 * settings.minutes))
        return step / steps

    def stage_batches() -> Iterator[Rows]:
        shares = mix[train_state.stage][1] if mix else None
        if shares and len(shares) > 1:
            log.info("Shares of the batches: %s.", describe(shares))
        stream = train.stream(settings.seed, shares, train_state.stage)
        return islice(stream, train_state.step - train_state.stage_began, None)

    batches = stage_batches()
    meter = _ProgressMeter()
    losses: list[float] = []
    while (before := share_done(train_state.step)) < 1 and not train_state.has_stalled(
        settings.patience
    ):
        if (stage := sum(start <= before for start, _ in mix[1:])) != train_state.stage:
            train_state.stage, train_state.stage_began = stage, train_state.step
            batches = stage_batches()
        if frozen:
            learner.set_frozen(before < frozen.share)
        source, target = train.arrays(next(batches))
        # Mid-step, so that neither the first nor the last update has a rate of zero.
        rate = schedule(share_done(train_state.step + 0.5), settings.warmup)
        losses.append(
            _require_finite(learner.train_batch(source, target, rate), train_state.step + 1)
        )
        train_state.step += 1
        train_state.tokens += int(np.count_nonzero(target != PAD))
        train_state.seconds = time.monotonic() - started
        done = share_done(train_state.step)
        if progress := meter.read(train_state, done, losses[-1]):
            log.info("%s", progress)
            on_progress(progress)
        if dev and int(done * settings.checkpoints) > int(before * settings.checkpoints):
            entry: HistoryEntry = {
                "step": train_state.step,
                "epoch": train_state.step / len(train),
                "train_loss": fmean(losses),
                "dev_loss": _require_finite(learner.dev_loss(dev), train_state.step),
            }
            train_state.history.append(entry)
            losses.clear()
            if train_state.best() is entry:
                best = model.get_weights()
            if checkpoint:
                save_checkpoint(checkpoint, learner, train_state, best)
    if train_state.has_stalled(settings.patience):
        log.info(
            "Stopping early: dev loss has not improved since step %d.", train_state.best()["step"]
        )
    if best:
        model.set_weights(best)
    return train_state


def _require_finite(loss: float, step: int) -> float:
    if not math.isfinite(loss):
        raise CheckFailed(
            f"Training diverged: the loss is {loss} at step {step}. Lower training.muon_rate and "
            "training.adam_rate, or raise training.warmup."
        )
    return loss


class _ProgressMeter:
    """Recent loss and speed. The first step is left out, since it includes compiling."""

    def __init__(self) -> None:
        self._last: tuple[float, int, float] | None = None
        self._losses: list[float] = []

    def read(self, train_state: TrainState, done: float, loss: float) -> Progress | None:
        now = (train_state.seconds, train_state.tokens, done)
        self._last = self._last or now
        self._losses.append(loss)
        seconds, tokens, gained = (new - old for new, old in zip(now, self._last, strict=True))
        if not gained or (seconds < _REPORT_SECONDS and done < 1):
            return None
        left = (1 - done) * seconds / gained
        progress = Progress(done, train_state.step, fmean(self._losses), tokens / seconds, left)
        self._last, self._losses = now, []
        return progress
