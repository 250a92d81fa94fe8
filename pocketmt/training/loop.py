"""The training loop."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from pocketmt.config.training import TrainingSettings
from pocketmt.errors import CheckFailed
from pocketmt.models.base import Seq2Seq
from pocketmt.text.special import PAD
from pocketmt.training.batches import Batcher
from pocketmt.training.checkpoint import Standing, load_checkpoint, save_checkpoint
from pocketmt.training.devices import devices
from pocketmt.training.learner import Learner
from pocketmt.training.optimizer import schedule

log = logging.getLogger(__name__)

_REPORT_SECONDS = 15


@dataclass(frozen=True)
class Progress:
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
class Frozen:
    """Rows of the embedding table that stay as they are for this share of training."""

    rows: NDArray[np.bool_]
    share: float


def planned_steps(settings: TrainingSettings, batches_per_epoch: int) -> int:
    return math.ceil(settings.epochs * batches_per_epoch) if settings.epochs else settings.steps


def fit(
    model: Seq2Seq,
    train: Batcher,
    dev: Batcher | None,
    settings: TrainingSettings,
    checkpoint: Path | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    frozen: Frozen | None = None,
) -> Standing:
    """Train, and leave the model with the weights that had the lowest dev loss, or the last."""
    started = time.monotonic()
    learner = Learner(model, settings, frozen.rows if frozen else None)
    if (used := devices()).count > 1 or used.kind != "CPU":
        precision = "mixed precision" if learner.is_mixed else "float32"
        log.info("Training on %d %s, in %s.", used.count, used.kind, precision)
    standing, best = load_checkpoint(checkpoint, learner) if checkpoint else (Standing(), [])
    started -= standing.seconds
    steps = planned_steps(settings, len(train))

    def share_done(step: float) -> float:
        if settings.minutes:
            return min(1.0, standing.seconds / (60 * settings.minutes))
        return step / steps

    batches = train.forever(settings.seed, skip=standing.step)
    meter = _Meter()
    losses: list[float] = []
    while (before := share_done(standing.step)) < 1 and not standing.has_stalled(settings.patience):
        if frozen:
            learner.hold(before < frozen.share)
        source, target = train.arrays(next(batches))
        # Mid-step, so that neither the first nor the last update has a rate of zero.
        rate = schedule(share_done(standing.step + 0.5), settings.warmup)
        losses.append(_finite(learner.learn(source, target, rate), standing.step + 1))
        standing.step += 1
        standing.tokens += int(np.count_nonzero(target != PAD))
        standing.seconds = time.monotonic() - started
        done = share_done(standing.step)
        if progress := meter.read(standing, done, losses[-1]):
            log.info("%s", progress)
            on_progress(progress)
        if dev and int(done * settings.checkpoints) > int(before * settings.checkpoints):
            entry = {
                "step": standing.step,
                "epoch": standing.step / len(train),
                "train_loss": fmean(losses),
                "dev_loss": _finite(learner.dev_loss(dev), standing.step),
            }
            standing.history.append(entry)
            losses.clear()
            if standing.best() is entry:
                best = model.get_weights()
            if checkpoint:
                save_checkpoint(checkpoint, learner, standing, best)
    if standing.has_stalled(settings.patience):
        log.info(
            "Dev loss has not fallen since step %d, so training stops.", standing.best()["step"]
        )
    if best:
        model.set_weights(best)
    return standing


def _finite(loss: float, step: int) -> float:
    if not math.isfinite(loss):
        raise CheckFailed(
            f"Training diverged: the loss is {loss} at step {step}. Lower training.muon_rate and "
            "training.adam_rate, or raise training.warmup."
        )
    return loss


class _Meter:
    """Recent loss and speed. The first step is left out, since it includes compiling."""

    def __init__(self) -> None:
        self._last: tuple[float, int, float] | None = None
        self._losses: list[float] = []

    def read(self, standing: Standing, done: float, loss: float) -> Progress | None:
        now = (standing.seconds, standing.tokens, done)
        self._last = self._last or now
        self._losses.append(loss)
        seconds, tokens, gained = (new - old for new, old in zip(now, self._last, strict=True))
        if not gained or (seconds < _REPORT_SECONDS and done < 1):
            return None
        left = (1 - done) * seconds / gained
        progress = Progress(done, standing.step, fmean(self._losses), tokens / seconds, left)
        self._last, self._losses = now, []
        return progress
