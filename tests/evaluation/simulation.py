"""Experiments whose truth is known, with a score that is a mean over sentences.

A sentence's score is its own difficulty, plus how it suits the arm, plus the seed's luck on all
sentences and on this one. The sizes are near those of real arms on 2,000 dev sentences.
"""

from dataclasses import dataclass

import numpy as np

from pocketmt.evaluation.significance import SeedScores, compare

SENTENCES, RESAMPLES = 100, 400


@dataclass(frozen=True)
class World:
    """Each is a standard deviation of a corpus score. `seed` has one for each system."""

    seed: tuple[float, ...]
    seeds: int = 2
    suits: float = 0.15
    disagreement: float = 0.25
    effect: float = 0


def systems_of(world, random, weights):
    def by_sentence(deviation, *shape):
        return random.normal(0, deviation * SENTENCES**0.5, (*shape, SENTENCES))

    systems = len(world.seed)
    scores = by_sentence(0.5) + by_sentence(world.suits, systems, 1)
    scores = scores + by_sentence(world.disagreement, systems, world.seeds)
    scores += random.normal(0, np.array(world.seed)[:, None, None], (systems, world.seeds, 1))
    scores[1] += world.effect
    return {
        index: SeedScores(each.mean(axis=1), each @ weights) for index, each in enumerate(scores)
    }


def resampling_weights(random):
    return random.multinomial(SENTENCES, [1 / SENTENCES] * SENTENCES, RESAMPLES).T / SENTENCES


def experiments(world, count):
    """For each, every arm's comparison with system 0. The first arm has the effect."""
    random = np.random.default_rng(0)
    pairs = [(index, 0) for index in range(1, len(world.seed))]
    weights = resampling_weights(random)
    for _ in range(count):
        yield compare(systems_of(world, random, weights), pairs)


def false_alarm_rate(world, count):
    """How often any interval misses the truth: with no effect, how often any arm is called."""

    def missed(results):
        truths = [world.effect] + [0] * (len(results) - 1)
        return any(not r.low <= truth <= r.high for r, truth in zip(results, truths, strict=True))

    return np.mean([missed(results) for results in experiments(world, count)])
