"""Confidence: the probability that a translation is good, from signals that a phone has."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

_LOWEST_COUNTED = -8.0


class Signals(NamedTuple):
    """What is known of one sentence's translation. The weights follow this order."""

    mean_log_probability: float
    lowest_log_probability: float
    log_length: float
    log_length_ratio: float
    length_mismatch: float
    unknown_share: float
    has_unknown: float
    tokens_per_word: float
    repetition: float
    misplaced: float
    has_missed: float
    missed_share: float


class ConfidenceRules(BaseModel):
    """A logistic regression on the signals, as stored in a bundle's text.json."""

    weights: list[float]
    bias: float
    threshold: float
    """A translation with less confidence is not reliable."""

    def estimate(self, signals: Signals) -> float:
        """The confidence, from 0 to 1."""
        logit = self.bias + sum(w * x for w, x in zip(self.weights, signals, strict=True))
        return (1 + math.tanh(logit / 2)) / 2


def measure(
    source: Sequence[int],
    output: Sequence[int],
    log_probabilities: tuple[float, float],
    words: tuple[int, int],
    misplaced: bool,
    missed: int,
) -> Signals:
    """`log_probabilities` are the tokens' sum and lowest; `words` count all and unknown ones."""
    (total, lowest), (all_words, unknown) = log_probabilities, words
    ratio = math.log((len(output) + 1) / (len(source) + 1))
    return Signals(
        mean_log_probability=total / (len(output) + 1),
        lowest_log_probability=max(_LOWEST_COUNTED, lowest),
        log_length=math.log(len(source) + 1),
        log_length_ratio=ratio,
        length_mismatch=abs(ratio),
        unknown_share=unknown / max(1, all_words),
        has_unknown=float(unknown > 0),
        tokens_per_word=math.log((len(source) + 1) / (all_words + 1)),
        repetition=max(0.0, _repeated_share(output) - _repeated_share(source)),
        misplaced=float(misplaced),
        has_missed=float(missed > 0),
        missed_share=missed / max(1, all_words),
    )


def _repeated_share(ids: Sequence[int]) -> float:
    return 1 - len(set(ids)) / len(ids) if ids else 0.0
