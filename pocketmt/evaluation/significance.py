"""Significance tests that allow for both the sample of sentences and the training seed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

FALSE_ALARMS = 0.05
"""The family-wise error rate of an experiment."""
POWER = 0.8
"""The probability of detecting an effect of the size `detectable`."""

Verdict = Literal["helps", "hurts", "no evidence"]
Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True)
class Comparison:
    """A gain with its confidence interval, the minimum detectable effect, and a verdict."""

    gain: float
    low: float
    high: float
    detectable: float
    verdict: Verdict


@dataclass(frozen=True)
class Noise:
    """One variance component of a gain, and the degrees of freedom of its estimate."""

    variance: float
    freedom: float = inf


@dataclass(frozen=True)
class SeedScores:
    """One system's scores from two or more seeds. All systems share the bootstrap resamples."""

    by_seed: NDArray[np.float64]
    """(seeds,)"""
    resampled: NDArray[np.float64]
    """(seeds, resamples)"""

    @property
    def seeds(self) -> int:
        """How many times the system was trained."""
        return len(self.by_seed)

    @property
    def seed_variance(self) -> float:
        """The sample variance of the score across seeds."""
        return float(self.by_seed.var(ddof=1))

    @property
    def shared_variance(self) -> float:
        """The seed-by-sentence interaction, which bootstrap and seed variance both include."""
        disagreement = self.resampled - self.resampled.mean(axis=0)
        return float(disagreement.var(axis=1).sum() / (self.seeds - 1))


def judge(gain: float, noises: Sequence[Noise], comparisons: int) -> Comparison:
    """Test a gain, with a Bonferroni correction for an experiment's number of `comparisons`.

    Each variance component gets its own quantile of Student's t (Banerjee's method). A single
    estimated number of degrees of freedom gives false positives when two seeds happen to agree.
    """
    level = 1 - FALSE_ALARMS / (2 * comparisons)
    margin = sqrt(sum(_quantile(each, level) ** 2 * each.variance for each in noises))
    spare = sqrt(sum(_quantile(each, POWER) ** 2 * each.variance for each in noises))
    verdict: Verdict = "helps" if gain > margin else "hurts" if gain < -margin else "no evidence"
    return Comparison(gain, gain - margin, gain + margin, margin + spare, verdict)


def compare(
    systems: Mapping[Name, SeedScores], pairs: Sequence[tuple[Name, Name]]
) -> list[Comparison]:
    """Test each pair: the gain is the first system's mean score minus the second's."""
    pooled = pooled_seed_noise(list(systems.values()))
    return [_compare(systems[one], systems[other], pooled, len(pairs)) for one, other in pairs]


def pooled_seed_noise(systems: Sequence[SeedScores]) -> Noise:
    """The variance of a score across seeds, pooled over the systems."""
    freedom = sum(each.seeds - 1 for each in systems)
    return Noise(sum(each.seed_variance * (each.seeds - 1) for each in systems) / freedom, freedom)


def _compare(one: SeedScores, other: SeedScores, pooled: Noise, comparisons: int) -> Comparison:
    gain = float(one.by_seed.mean() - other.by_seed.mean())
    bootstrap = float((one.resampled.mean(axis=0) - other.resampled.mean(axis=0)).var())
    shared = sum(each.shared_variance / each.seeds for each in (one, other))
    seeds = max(
        sum(pooled.variance / each.seeds for each in (one, other)),
        # A model of noisy data varies far more than one of clean data: pooling must not hide that.
        sum(each.seed_variance / each.seeds for each in (one, other)),
        # A seed variance below the interaction's is an underestimate by chance.
        shared,
    )
    noises = [Noise(max(0, bootstrap - shared)), Noise(seeds, pooled.freedom)]
    return judge(gain, noises, comparisons)


def _quantile(noise: Noise, level: float) -> float:
    return float(ndtri(level) if noise.freedom == inf else stdtrit(noise.freedom, level))
