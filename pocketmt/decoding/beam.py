"""Batched beam search. The Swift runtime follows the same rules; change both or neither.

At each step a sentence's candidates are its stopped hypotheses and every one-token extension of
the others. The `beam` best stay, by log probability / length ** alpha, where the length counts the
stop token. Ties go to the earlier hypothesis, then to the lower token id. Search ends when all
have stopped, or at the length limit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from threading import Event

import numpy as np
from numpy.typing import NDArray

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.stepper import Stepper, Tensors, log_totals
from pocketmt.decoding.threads import on_each_core
from pocketmt.tokenizers.special import PAD, START, STOP, UNK

LENGTH_RATIO = 3
LENGTH_EXTRA = 10
_BATCH_HYPOTHESES = 1024
_BATCH_SOURCE_TOKENS = 3072


@dataclass(frozen=True)
class Hypothesis:
    ids: tuple[int, ...]
    """Without the stop token."""
    log_probability: float
    score: float
    stopped: bool
    """False if it was cut at the length limit."""


def length_ratio(growth_percent: int) -> int:
    """The steps to allow for each source token: over twice what the usual translation takes."""
    return max(LENGTH_RATIO, growth_percent * 2 // 125 + 1)


def beam_search(
    model: Stepper,
    sources: Sequence[Sequence[int]],
    settings: DecodingSettings,
    writes_unknown: bool = False,
    ratio: int = LENGTH_RATIO,
) -> list[list[Hypothesis]]:
    """The best hypotheses for each source, best first. Sources carry no stop token."""
    banned = [PAD, START] if writes_unknown else [PAD, START, UNK]

    def search(batch: list[int], unwanted: Event) -> list[list[Hypothesis]]:
        stopped = [[*sources[index], STOP] for index in batch]
        return _search_batch(model, stopped, settings, banned, ratio, unwanted)

    batches = list(_batches([len(source) + 1 for source in sources], settings.beam))
    results = chain.from_iterable(on_each_core(search, batches))
    found = dict(zip(chain.from_iterable(batches), results, strict=True))
    return [found[index] for index in range(len(sources))]


def _batches(lengths: list[int], beam: int) -> Iterator[list[int]]:
    """Of like length, and the longest first, so that the cores finish together."""
    by_length, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(by_length):
        fit = min(_BATCH_HYPOTHESES // beam, _BATCH_SOURCE_TOKENS // lengths[by_length[start]])
        yield by_length[start : (start := start + max(1, fit))]


@dataclass
class _Beams:
    """The hypotheses of unfinished sentences. Arrays begin with (sentences, width)."""

    ids: NDArray[np.int32]
    totals: NDArray[np.float64]
    scores: NDArray[np.float64]
    stopped: NDArray[np.bool_]

    @classmethod
    def start(cls, sentences: int) -> "_Beams":
        shape = (sentences, 1)
        ids = np.full((*shape, 1), START, np.int32)
        return cls(ids, np.zeros(shape), np.zeros(shape), np.zeros(shape, bool))

    def select(self, keep: NDArray[np.bool_]) -> "_Beams":
        return _Beams(self.ids[keep], self.totals[keep], self.scores[keep], self.stopped[keep])

    def hypotheses(self, sentence: int) -> list[Hypothesis]:
        columns = (self.ids[:, :, 1:], self.totals, self.scores, self.stopped)
        slots = zip(*(column[sentence].tolist() for column in columns), strict=True)
        return [
            Hypothesis(
                tuple([each for each in ids if each not in (PAD, STOP)]), total, score, ended
            )
            for ids, total, score, ended in slots
            if score > -np.inf
        ]


def _search_batch(
    model: Stepper,
    sources: list[list[int]],
    settings: DecodingSettings,
    banned: list[int],
    ratio: int,
    unwanted: Event,
) -> list[list[Hypothesis]]:
    source_ids = np.full((len(sources), max(map(len, sources))), PAD, np.int32)
    for row, source in zip(source_ids, sources, strict=True):
        row[: len(source)] = source
    limits = np.minimum(model.max_length, [ratio * len(each) + LENGTH_EXTRA for each in sources])
    memory, state = model.encode(source_ids)
    beams = _Beams.start(len(sources))
    active = np.arange(len(sources))
    results: list[list[Hypothesis]] = [[] for _ in sources]

    for position in range(limits.max()):
        logits, state, _ = model.step(beams.ids[:, :, -1].ravel(), position, state, memory)
        beams, parent_rows = _advance(
            beams, logits, log_totals(model, logits), position + 1, settings, banned
        )
        done = beams.stopped.all(axis=1) | (limits[active] == position + 1)
        for sentence in np.flatnonzero(done).tolist():
            results[active[sentence]] = beams.hypotheses(sentence)
        if done.all() or unwanted.is_set():
            break
        state = _take(state, parent_rows[~done].ravel())
        if done.any():
            beams, active, memory = beams.select(~done), active[~done], _take(memory, ~done)
    return results


def _advance(
    beams: _Beams,
    logits: NDArray[np.float32],
    log_total: NDArray[np.float64],
    length: int,
    settings: DecodingSettings,
    banned: list[int],
) -> tuple[_Beams, NDArray[np.intp]]:
    """The next beams, and for each hypothesis the row of `logits` that it came from."""
    sentences, width = beams.totals.shape
    banned = banned if length > 1 else [*banned, STOP]
    tokens, their_logits = _best_tokens(logits, settings.beam, banned)
    log_probabilities = their_logits - log_total[:, None]
    choices = tokens.shape[1]
    tokens = tokens.reshape(sentences, width, choices)
    totals = beams.totals[..., None] + log_probabilities.reshape(tokens.shape)
    scores = totals / length**settings.alpha

    # A stopped hypothesis is one candidate: itself.
    tokens[beams.stopped] = PAD
    scores[beams.stopped] = -np.inf
    scores[beams.stopped, 0] = beams.scores[beams.stopped]
    totals[beams.stopped, 0] = beams.totals[beams.stopped]

    best = np.argsort(-scores.reshape(sentences, -1), axis=1, kind="stable")[:, : settings.beam]
    sentence = np.arange(sentences)[:, None]
    parent, choice = np.divmod(best, choices)
    picked = (sentence, parent, choice)
    ids = np.concatenate([beams.ids[sentence, parent], tokens[picked][..., None]], axis=2)
    stopped = np.isin(tokens[picked], (PAD, STOP)) | (scores[picked] == -np.inf)
    return _Beams(ids, totals[picked], scores[picked], stopped), sentence * width + parent


def _best_tokens(
    logits: NDArray[np.float32], count: int, banned: list[int]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Each row's `count` likeliest allowed tokens, best first, with their logits."""
    left = logits.copy()
    left[:, banned] = -np.inf
    rows = np.arange(len(left))
    tokens = np.empty((len(left), min(count, left.shape[1])), np.int32)
    their_logits = np.empty(tokens.shape)
    # Repeated argmax beats a partition at usual widths, and breaks float16's many ties by id.
    for rank in range(tokens.shape[1]):
        best = tokens[:, rank] = left.argmax(axis=1)
        their_logits[:, rank] = left[rows, best]
        left[rows, best] = -np.inf
    return tokens, their_logits


def _take(tensors: Tensors, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Tensors:
    return {name: tensor[rows] for name, tensor in tensors.items()}
