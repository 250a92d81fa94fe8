"""Tuning the beam width and alpha on dev.

Alpha is swept at one width, and then the width at the best alpha. A setting replaces the current
one only if the paired interval of its gain is above zero. The cost of a setting is counted in
decoder calls, not in seconds, so that the choice is reproducible.
"""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from pocketmt.config.release import DecodingSettings, TuningSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.stepper import CallCounter, Stepper
from pocketmt.evaluation.metrics import SentenceStats, chrf_stats
from pocketmt.evaluation.translations import translate_pairs
from pocketmt.runtime.translator import Translator

log = logging.getLogger(__name__)

WIDTHS = (2, 4, 8, 16)
ALPHAS = (0.0, 0.7, 1.0)
_DEFAULTS = DecodingSettings()


@dataclass(frozen=True)
class Trial:
    """A set's translations, chrF and cost with one beam width and alpha."""

    decoding: DecodingSettings
    rows: pd.DataFrame
    chrf: SentenceStats
    calls: float
    """Decoder calls per sentence."""
    milliseconds: float

    def beats(self, other: "Trial") -> bool:
        """Whether its chrF is significantly higher than `other`'s."""
        return self.chrf.score > other.chrf.score and self.chrf.gain_over(other.chrf).low > 0


@dataclass(frozen=True)
class Tuning:
    """The chosen trial, the greedy baseline, and every trial that was run."""

    chosen: Trial
    greedy: Trial
    trials: list[Trial]


def run_trial(
    model: Stepper,
    contract: TextContract,
    pairs: pd.DataFrame,
    rows_per_call: int,
    decoding: DecodingSettings,
) -> Trial:
    """Translate `pairs`, counting the calls that a decoder of `rows_per_call` rows would need."""
    counter = CallCounter(model, decoding.beam, rows_per_call)
    started = time.perf_counter()
    rows = translate_pairs(Translator(counter, contract, decoding), pairs)
    milliseconds = 1000 * (time.perf_counter() - started)
    # A source that several rows share is searched once.
    searched = pairs.source.nunique()
    chrf = chrf_stats(rows.translation.tolist(), rows.target.tolist())
    return Trial(decoding, rows, chrf, counter.calls / searched, milliseconds / searched)


def tune(
    run: Callable[[DecodingSettings], Trial],
    settings: TuningSettings,
    general: DecodingSettings | None = None,
) -> Tuning:
    """Find the best settings within the slowdown budget. Values fixed in `settings` are kept.

    An adapted model keeps the beam that `general` chose, and its alpha unless another is better.
    """
    if general and general.beam > 1:
        settings = settings.model_copy(update={"beam": general.beam})
    done: dict[DecodingSettings, Trial] = {}

    def trial(beam: int, alpha: float) -> Trial:
        decoding = DecodingSettings(beam=beam, alpha=alpha)
        if decoding not in done:
            found = done[decoding] = run(decoding)
            log.info("Beam %d, alpha %g: dev chrF %.2f", beam, alpha, found.chrf.score)
        return done[decoding]

    alpha = (general or _DEFAULTS).alpha if settings.alpha is None else settings.alpha
    # Greedy search compares no hypotheses, so alpha has no effect on it.
    if settings.alpha is None and settings.beam != 1:
        width = settings.beam or _DEFAULTS.beam
        rivals = [trial(width, each) for each in ALPHAS]
        alpha = _best(trial(width, alpha), rivals).decoding.alpha

    chosen = greedy = trial(1, alpha)
    if settings.beam:
        return Tuning(trial(settings.beam, alpha), greedy, list(done.values()))
    for width in WIDTHS:
        # The first width over the budget is still tried, to show what the budget costs.
        wider = trial(width, alpha)
        if wider.calls > settings.max_slowdown * greedy.calls:
            break
        chosen = _best(chosen, [wider])
    return Tuning(chosen, greedy, list(done.values()))


def _best(current: Trial, rivals: Iterable[Trial]) -> Trial:
    better = [rival for rival in rivals if rival.beats(current)]
    return max(better, key=lambda trial: trial.chrf.score, default=current)
