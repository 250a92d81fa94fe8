"""Marks for a model that has never seen one.

Each mark takes over the embeddings of a name or a number that the model copies well. That piece
leaves the vocabulary, so its text is spelled with smaller ones.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from keras import ops

from pocketmt.models.base import Seq2Seq
from pocketmt.models.tracing import trace
from pocketmt.pretrained.pieces import select, whole_words
from pocketmt.text.protection import MARKS, NUMBER_MARKS, WORD_MARKS
from pocketmt.tokenizers.bpe import WORD_START
from pocketmt.tokenizers.special import PAD, START, STOP
from pocketmt.tokenizers.unigram import UnigramRules, UnigramSide, UnigramTokenizer

Pair = tuple[str, str]

_MARK = re.compile(f"[{MARKS}]")
_CANDIDATES = 40
_CARRIERS = 6
_TOLERATED_NATS = 2.0
_LONGEST_CARRIER = 80


def choose_stand_ins(
    model: Seq2Seq, rules: UnigramRules, hidden: Sequence[Pair], counts: Counter[str]
) -> dict[str, str]:
    """Map the pieces of as many marks as possible to their stand-ins.

    `hidden` are pairs with marks, and `counts` says how often the user's text has each piece.
    """
    written = set(whole_words(rules.target))
    # Rarest first, since a stand-in is lost to ordinary text.
    shared = [word for word in reversed(whole_words(rules.source)) if word in written]
    shared.sort(key=lambda word: counts[WORD_START + word])
    names = [word for word in shared if word.isalpha() and word.istitle() and len(word) > 2]
    numbers = [word for word in shared if re.fullmatch("[2-9]|[1-9][0-9]{1,2}", word)]
    judge = _CopyJudge(model, rules)
    found: dict[str, str] = {}
    for marks, likely in ((WORD_MARKS, names), (NUMBER_MARKS, numbers)):
        words = [x for x in likely or shared if WORD_START + x not in found.values()][:_CANDIDATES]
        carriers = _carriers(hidden, marks)
        scores = {word: judge.log_probability(word, carriers) / len(carriers) for word in words}
        words.sort(key=lambda word: -scores[word])
        # Fewer marks, which are then reused, do less harm than one that the model mistranslates.
        words = [word for word in words if scores[word] >= scores[words[0]] - _TOLERATED_NATS]
        # A model with no piece in common gets one mark, which it reads as unknown.
        pieces = [WORD_START + word for word in words] or ["<unk>"]
        found |= {WORD_START + mark: x for mark, x in zip(marks, pieces, strict=False)}
    return found


def with_marks(rules: UnigramRules, stand_ins: Mapping[str, str]) -> UnigramRules:
    """The tokenizer with the marks in place of their stand-ins."""

    def change(side: UnigramSide) -> UnigramSide:
        rest = select(side, set(side.pieces) - set(stand_ins.values()))
        scores = [max(rest.scores)] * len(stand_ins) + rest.scores
        return rest.model_copy(update={"pieces": [*stand_ins, *rest.pieces], "scores": scores})

    return rules.model_copy(update={"source": change(rules.source), "target": change(rules.target)})


def _carriers(hidden: Sequence[Pair], marks: str) -> list[Pair]:
    """Short pairs whose only mark is one of `marks`, and the mark alone."""
    short = (pair for pair in hidden if max(map(len, pair)) <= _LONGEST_CARRIER)
    found = [x for x in short if len(own := _MARK.findall(x[0])) == 1 and own[0] in marks]
    return [*found[:: 1 + len(found) // _CARRIERS], (marks[0], marks[0])]


class _CopyJudge:
    """Scores a word by how likely the references are when it takes the mark's place."""

    def __init__(self, model: Seq2Seq, rules: UnigramRules) -> None:
        self._tokenizer, self._longest = UnigramTokenizer(rules), model.max_length - 1
        example = np.zeros((1, 1), np.int32)
        self._forward = trace(lambda *ids: ops.log_softmax(model(ids)), example, example)

    def log_probability(self, word: str, carriers: Sequence[Pair]) -> float:
        tokenizer = self._tokenizer
        sources, targets = (
            [_MARK.sub(f" {word}", x) for x in side] for side in zip(*carriers, strict=True)
        )
        source_ids = self._pad([tokenizer.prefix + tokenizer.encode([text]) for text in sources])
        wanted = self._pad([tokenizer.encode_target([text]) for text in targets])
        previous = np.insert(wanted[:, :-1], 0, START, axis=1)
        found = np.asarray(self._forward(source_ids, previous))
        return float(np.take_along_axis(found, wanted[..., None], 2)[wanted != PAD].sum())

    def _pad(self, rows: list[list[int]]) -> np.ndarray:
        rows = [[*row[: self._longest], STOP] for row in rows]
        width = max(map(len, rows))
        return np.array([row + [PAD] * (width - len(row)) for row in rows], np.int32)
