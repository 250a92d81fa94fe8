"""Forced decoding: the probability and attention that a model gives to known outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pocketmt.decoding.stepper import Stepper, log_normalisers
from pocketmt.tokenizers.special import PAD, START, STOP

_BATCH = 128

Ids = Sequence[int]


@dataclass(frozen=True)
class ForcedResult:
    """The result for one pair. Both lengths count the stop token."""

    log_probability: float
    attention: NDArray[np.float32] | None
    """(output length, source length)"""


def force_decode(
    model: Stepper, sources: Sequence[Ids], outputs: Sequence[Ids]
) -> list[ForcedResult]:
    """Score each output given its source, with teacher forcing.

    Neither side carries a stop token, and each must be shorter than the model's `max_length`.
    """
    by_length = sorted(range(len(sources)), key=lambda index: len(outputs[index]))
    found: dict[int, ForcedResult] = {}
    for start in range(0, len(by_length), _BATCH):
        batch = by_length[start : start + _BATCH]
        results = _decode_batch(model, [sources[i] for i in batch], [outputs[i] for i in batch])
        found.update(zip(batch, results, strict=True))
    return [found[index] for index in range(len(sources))]


def _decode_batch(model: Stepper, sources: list[Ids], outputs: list[Ids]) -> list[ForcedResult]:
    encoded, state = model.encode(_pad(sources))
    rows = np.arange(len(sources))
    previous = np.full(len(sources), START, np.int32)
    totals, maps = np.zeros(len(sources)), []
    for position, labels in enumerate(_pad(outputs).T):
        logits, state, attention = model.step(previous, position, state, encoded)
        totals += np.where(labels == PAD, 0, logits[rows, labels] - log_normalisers(model, logits))
        previous = np.ascontiguousarray(labels)
        if attention is not None:
            maps.append(attention)
    weights = np.stack(maps, axis=1) if maps else None
    return [
        ForcedResult(
            float(totals[row]),
            None if weights is None else weights[row, : len(output) + 1, : len(source) + 1],
        )
        for row, (source, output) in enumerate(zip(sources, outputs, strict=True))
    ]


def _pad(sentences: list[Ids]) -> NDArray[np.int32]:
    ids = np.full((len(sentences), max(map(len, sentences)) + 1), PAD, np.int32)
    for row, sentence in zip(ids, sentences, strict=True):
        row[: len(sentence) + 1] = [*sentence, STOP]
    return ids
