"""Batched beam search. The Swift runtime follows the same rules; change both or neither.

At each step a sentence's candidates are its stopped hypotheses and every one-token extension of
the others. The `beam` best stay, by log probability / length ** alpha, where the length counts the
stop token. Ties go to the earlier hypothesis, then to the lower token id. Search ends when all
have stopped, or at the length limit.

Each mark of the source is written exactly once. A hypothesis that still owes one cannot stop. If
stopping is its likeliest step, or it has no step to spare, it may only write a mark.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from threading import Event

import numpy as np
from numpy.typing import NDArray

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.stepper import Stepper, Tensors, log_normalisers
from pocketmt.decoding.threads import map_in_threads
from pocketmt.tokenizers.special import PAD, START, STOP, UNK

LENGTH_RATIO = 3
LENGTH_EXTRA = 10
_BATCH_HYPOTHESES = 1024
_BATCH_SOURCE_TOKENS = 3072
_BATCH_STATE_VALUES = 2**24
"""A wide Transformer's cache takes megabytes a hypothesis, and is copied at every step."""


@dataclass(frozen=True)
class Hypothesis:
    """One output of beam search. `score` is its length-normalised log probability."""

    ids: tuple[int, ...]
    """Without the stop token."""
    log_probability: float
    score: float
    stopped: bool
    """False if it was cut at the length limit."""
    lowest: float = 0.0
    """The log probability of its least likely token."""
    forced: bool = False
    """It wrote a mark only because it had to."""


def length_ratio(growth_percent: int) -> int:
    """Return the decoding steps to allow per source token: over twice the usual need."""
    return max(LENGTH_RATIO, growth_percent * 2 // 125 + 1)


def beam_search(
    model: Stepper,
    sources: Sequence[Sequence[int]],
    settings: DecodingSettings,
    writes_unknown: bool = False,
    ratio: int = LENGTH_RATIO,
    marks: Mapping[int, int] = {},
) -> list[list[Hypothesis]]:
    """Return each source's hypotheses, best first. Sources carry no stop token.

    <UNK> is banned unless `writes_unknown`. An output is limited to `ratio` steps per source token
    plus LENGTH_EXTRA, and to the model's `max_length`. `marks` maps source ids to output ids.
    """
    banned = [PAD, START] if writes_unknown else [PAD, START, UNK]

    def search(batch: list[int], cancelled: Event) -> list[list[Hypothesis]]:
        stopped = [[*sources[index], STOP] for index in batch]
        return _search_batch(model, stopped, settings, banned, ratio, marks, cancelled)

    most = min(_BATCH_HYPOTHESES, _BATCH_STATE_VALUES // max(1, getattr(model, "state_size", 0)))
    batches = list(_batches([len(source) + 1 for source in sources], most // settings.beam))
    results = chain.from_iterable(map_in_threads(search, batches))
    found = dict(zip(chain.from_iterable(batches), results, strict=True))
    return [found[index] for index in range(len(sources))]


def _batches(lengths: list[int], most: int) -> Iterator[list[int]]:
    """Group indices by length, longest first, so that the threads finish together."""
    by_length, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(by_length):
        fit = min(most, _BATCH_SOURCE_TOKENS // lengths[by_length[start]])
        yield by_length[start : (start := start + max(1, fit))]


@dataclass
class _Beams:
    """The hypotheses of unfinished sentences.

    `ids` is (sentences, width, steps + 1), `owed` is (sentences, width, marks), and the other
    arrays are (sentences, width).
    """

    ids: NDArray[np.int32]
    totals: NDArray[np.float64]
    scores: NDArray[np.float64]
    stopped: NDArray[np.bool_]
    lowest: NDArray[np.float64]
    forced: NDArray[np.bool_]
    owed: NDArray[np.int64]

    @classmethod
    def start(cls, owed: NDArray[np.int64]) -> "_Beams":
        zeros, falses = np.zeros((len(owed), 1)), np.zeros((len(owed), 1), bool)
        ids = np.full((len(owed), 1, 1), START, np.int32)
        return cls(ids, zeros, zeros, falses, zeros, falses, owed[:, None])

    def select(self, keep: NDArray[np.bool_]) -> "_Beams":
        return _Beams(*(getattr(self, each.name)[keep] for each in fields(self)))

    def hypotheses(self, sentence: int) -> list[Hypothesis]:
        columns = (self.totals, self.scores, self.stopped, self.lowest, self.forced)
        slots = zip(*(column[sentence].tolist() for column in columns), strict=True)
        return [
            Hypothesis(tuple([each for each in ids if each not in (PAD, STOP)]), *values)
            for ids, values in zip(self.ids[sentence, :, 1:].tolist(), slots, strict=True)
            if values[1] > -np.inf
        ]


def _search_batch(
    model: Stepper,
    sources: list[list[int]],
    settings: DecodingSettings,
    banned: list[int],
    ratio: int,
    marks: Mapping[int, int],
    cancelled: Event,
) -> list[list[Hypothesis]]:
    source_ids = np.full((len(sources), max(map(len, sources))), PAD, np.int32)
    for row, source in zip(source_ids, sources, strict=True):
        row[: len(source)] = source
    limits = np.minimum(model.max_length, [ratio * len(each) + LENGTH_EXTRA for each in sources])
    encoded, state = model.encode(source_ids)
    beams = _Beams.start((source_ids[..., None] == list(marks)).sum(axis=1))
    mark_ids = np.array(list(marks.values()), np.int32)
    active = np.arange(len(sources))
    results: list[list[Hypothesis]] = [[] for _ in sources]

    for position in range(limits.max()):
        logits, state, _ = model.step(beams.ids[:, :, -1].ravel(), position, state, encoded)
        allowed = logits.copy()
        allowed[:, banned if position else [*banned, STOP]] = -np.inf
        forced = _require_marks(allowed, beams.owed, mark_ids, limits[active] - position)
        normalisers = log_normalisers(model, logits)
        beams, parent_rows = _advance(
            beams, allowed, normalisers, position + 1, settings, mark_ids, forced
        )
        done = beams.stopped.all(axis=1) | (limits[active] == position + 1)
        for sentence in np.flatnonzero(done).tolist():
            results[active[sentence]] = beams.hypotheses(sentence)
        if done.all() or cancelled.is_set():
            break
        state = _take(state, parent_rows[~done].ravel())
        if done.any():
            beams, active, encoded = beams.select(~done), active[~done], _take(encoded, ~done)
    return results


def _require_marks(
    logits: NDArray[np.float32],
    owed: NDArray[np.int64],
    mark_ids: NDArray[np.int32],
    steps_left: NDArray[np.int64],
) -> NDArray[np.bool_]:
    """Ban tokens in `logits`. Returns which hypotheses must write a mark: (sentences, width)."""
    each = owed.reshape(len(logits), len(mark_ids))
    logits[:, mark_ids] = of_marks = np.where(each > 0, logits[:, mark_ids], -np.inf)
    total, forced = each.sum(axis=1), np.zeros(len(logits), bool)
    owing = np.flatnonzero(total)
    is_late = total[owing] >= steps_left.repeat(owed.shape[1])[owing]
    forced[owing] = is_late | (logits[owing].argmax(axis=1) == STOP)
    logits[owing, STOP] = logits[forced] = -np.inf
    logits[:, mark_ids] = of_marks
    return forced.reshape(owed.shape[:2])


def _advance(
    beams: _Beams,
    logits: NDArray[np.float32],
    log_normaliser: NDArray[np.float64],
    length: int,
    settings: DecodingSettings,
    mark_ids: NDArray[np.int32],
    forced: NDArray[np.bool_],
) -> tuple[_Beams, NDArray[np.intp]]:
    """Extend the beams by one token, from (sentences * width, vocabulary) logits.

    Also returns each new hypothesis's parent row of `logits`: (sentences, new width).
    """
    sentences, width = beams.totals.shape
    tokens, top_logits = _best_tokens(logits, settings.beam)
    choices = tokens.shape[1]
    tokens = tokens.reshape(sentences, width, choices)
    log_probabilities = (top_logits - log_normaliser[:, None]).reshape(tokens.shape)
    log_probabilities[beams.stopped] = 0
    totals = beams.totals[..., None] + log_probabilities
    scores = totals / length**settings.alpha

    # A stopped hypothesis is one candidate: itself.
    tokens[beams.stopped] = PAD
    scores[beams.stopped] = -np.inf
    scores[beams.stopped, 0] = beams.scores[beams.stopped]

    best = np.argsort(-scores.reshape(sentences, -1), axis=1, kind="stable")[:, : settings.beam]
    sentence = np.arange(sentences)[:, None]
    parent, choice = np.divmod(best, choices)
    picked = (sentence, parent, choice)
    ids = np.concatenate([beams.ids[sentence, parent], tokens[picked][..., None]], axis=2)
    stopped = np.isin(tokens[picked], (PAD, STOP)) | (scores[picked] == -np.inf)
    return _Beams(
        ids,
        totals[picked],
        scores[picked],
        stopped,
        lowest=np.minimum(beams.lowest[sentence, parent], log_probabilities[picked]),
        forced=(beams.forced | forced)[sentence, parent],
        owed=beams.owed[sentence, parent] - (tokens[picked][..., None] == mark_ids),
    ), sentence * width + parent


def _best_tokens(
    left: NDArray[np.float32], count: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Return each row's top `count` tokens and their logits, both (rows, count). Alters `left`."""
    rows = np.arange(len(left))
    tokens = np.empty((len(left), min(count, left.shape[1])), np.int32)
    top_logits = np.empty(tokens.shape)
    # Repeated argmax beats a partition at usual widths, and breaks float16's many ties by id.
    for rank in range(tokens.shape[1]):
        best = tokens[:, rank] = left.argmax(axis=1)
        top_logits[:, rank] = left[rows, best]
        left[rows, best] = -np.inf
    return tokens, top_logits


def _take(tensors: Tensors, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Tensors:
    return {name: tensor[rows] for name, tensor in tensors.items()}
