"""Whether a difference is more than luck: the luck of the sentences, and that of the seed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

FALSE_ALARMS = 0.05
"""The most often that any arm of an experiment is called different when none is."""
POWER = 0.8
"""How often an effect of the size `detectable` is seen."""

Verdict = Literal["helps", "hurts", "no evidence"]
Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True)
class Comparison:
    gain: float
    low: float
    high: float
    detectable: float
    verdict: Verdict


@dataclass(frozen=True)
class Noise:
    """One source of variance in a gain. Few degrees of freedom mean that it is poorly known."""

    variance: float
    freedom: float = inf


@dataclass(frozen=True)
class Scores:
    """One system, trained with two seeds or more. All systems share the resamples of sentences."""

    by_seed: NDArray[np.float64]
    """(seeds,)"""
    resampled: NDArray[np.float64]
    """(seeds, resamples)"""

    @property
    def seeds(self) -> int:
        return len(self.by_seed)

    @property
    def seed_variance(self) -> float:
        return float(self.by_seed.var(ddof=1))

    @property
    def shared_variance(self) -> float:
        """Seeds disagree sentence by sentence, which both the bootstrap and their spread see."""
        disagreement = self.resampled - self.resampled.mean(axis=0)
        return float(disagreement.var(axis=1).sum() / (self.seeds - 1))


def judge(gain: float, noises: Sequence[Noise], comparisons: int) -> Comparison:
    """The interval holds for all of an experiment's `comparisons` at once (Bonferroni).

    Each noise is widened by its own quantile of Student's t (Banerjee). One shared, estimated
    number of degrees of freedom gives false alarms when two seeds happen to agree.
    """
    level = 1 - FALSE_ALARMS / (2 * comparisons)
    margin = sqrt(sum(_quantile(each, level) ** 2 * each.variance for each in noises))
    spare = sqrt(sum(_quantile(each, POWER) ** 2 * each.variance for each in noises))
    verdict: Verdict = "helps" if gain > margin else "hurts" if gain < -margin else "no evidence"
    return Comparison(gain, gain - margin, gain + margin, margin + spare, verdict)


def compare(systems: Mapping[Name, Scores], pairs: Sequence[tuple[Name, Name]]) -> list[Comparison]:
    """For each pair, how far the first system's mean score lies above the second's."""
    pooled = pooled_seed_noise(list(systems.values()))
    return [_compare(systems[one], systems[other], pooled, len(pairs)) for one, other in pairs]


def pooled_seed_noise(systems: Sequence[Scores]) -> Noise:
    """The variance of one training's score."""
    freedom = sum(each.seeds - 1 for each in systems)
    return Noise(sum(each.seed_variance * (each.seeds - 1) for each in systems) / freedom, freedom)


def _compare(one: Scores, other: Scores, pooled: Noise, comparisons: int) -> Comparison:
    gain = float(one.by_seed.mean() - other.by_seed.mean())
    bootstrap = float((one.resampled.mean(axis=0) - other.resampled.mean(axis=0)).var())
    shared = sum(each.shared_variance / each.seeds for each in (one, other))
    seeds = max(
        sum(pooled.variance / each.seeds for each in (one, other)),
        # A model of noisy data varies far more than one of clean data: pooling must not hide that.
        sum(each.seed_variance / each.seeds for each in (one, other)),
        # Scores that lie closer together than their sentences allow do so by chance.
        shared,
    )
    noises = [Noise(max(0, bootstrap - shared)), Noise(seeds, pooled.freedom)]
    return judge(gain, noises, comparisons)


def _quantile(noise: Noise, level: float) -> float:
    return float(ndtri(level) if noise.freedom == inf else stdtrit(noise.freedom, level))
