"""Splits a pair of paragraphs into pairs of sentences, wherever the alignment is clear.

The model is Gale and Church's (1993): a sentence and its translation have about the same length.
Instead of following the best alignment, this cuts only where nearly all alignments agree.
"""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pocketmt.contract.splitting import Splitter
from pocketmt.contract.text_contract import TextContract

Pair = tuple[str, str]
_Cut = tuple[int, int]
"""How many source and target sentences come before a cut."""

# How often that many source sentences match that many target sentences.
_PRIORS = {
    (1, 1): 0.89,
    (2, 1): 0.045,
    (1, 2): 0.045,
    (2, 2): 0.011,
    (3, 1): 0.005,
    (1, 3): 0.005,
    (1, 0): 0.002,
    (0, 1): 0.002,
}
_VARIANCE_PER_CHARACTER = 6.8
_MIN_POSTERIOR = 0.95
_MAX_DEVIATIONS = 2.5
_CROSSED_ANCHOR = math.log(0.2)
_MAX_SENTENCES = 200  # The work grows with the square.
_ANCHOR = re.compile(r"\w{4,}|\d+")
_LETTER = re.compile(r"[^\W\d_]")


class ParagraphSplitter:
    """Cuts both sides of a row at the line and sentence ends that translation would cut at."""

    def __init__(self, contract: TextContract, length_ratio: float) -> None:
        """`length_ratio` is the corpus's target characters per source character."""
        self._normalise = contract.normalise
        self._line_break = re.compile(f"[{re.escape(contract.rules.sentences.line_breaks)}]")
        self.sentences = Splitter(contract, max_length=0).sentences
        # The variance is that of an alphabet, so count in the characters of the longer side.
        self._scales = max(1, length_ratio), max(1, 1 / length_ratio)

    def split(self, source: str, target: str) -> list[Pair]:
        """Return the row's parts in order: just the row itself if it has no clear cut."""
        sources, targets = (
            list(filter(self._normalise, self._line_break.split(side))) for side in (source, target)
        )
        lines = list(zip(sources, targets, strict=False))
        # Text that was wrapped to a width can have as many lines by chance.
        if 1 < len(sources) == len(targets) and all(map(self._is_own_line, lines)):
            return [part for line in lines for part in self._split_line(*line)]
        return self._split_line(source, target)

    def _is_own_line(self, line: Pair) -> bool:
        lengths = (len(side) * scale for side, scale in zip(line, self._scales, strict=True))
        goes_on = any(side.lstrip()[:1].islower() for side in line)
        return not goes_on and _deviations(*lengths) <= _MAX_DEVIATIONS

    def _split_line(self, source: str, target: str) -> list[Pair]:
        whole = [(source, target)]
        source, target = self._normalise(source), self._normalise(target)
        source_ends = self._boundaries(source)
        if not 2 < len(source_ends) <= _MAX_SENTENCES:
            return whole
        target_ends = self._boundaries(target)
        if not 2 < len(target_ends) <= _MAX_SENTENCES:
            return whole

        left = [end * self._scales[0] for end in source_ends]
        right = [end * self._scales[1] for end in target_ends]
        crossed = _crossed_anchors(source, source_ends, target, target_ends)
        cuts = [(0, 0), *_clear_cuts(left, right, crossed), (len(left) - 1, len(right) - 1)]
        parts = []
        for (i, j), (k, m) in pairwise(cuts):
            deviations = _deviations(left[k] - left[i], right[m] - right[j])
            if i == k or j == m or deviations > _MAX_DEVIATIONS:
                return whole  # One side says something that the other does not.
            parts.append(
                (
                    source[source_ends[i] : source_ends[k]].strip(" "),
                    target[target_ends[j] : target_ends[m]].strip(" "),
                )
            )
        return parts

    def _boundaries(self, text: str) -> list[int]:
        """Return 0, each later sentence's offset, and the length of the normalised `text`."""
        starts, at, is_cased = [0], 0, not text.islower()
        for sentence in self.sentences(text):
            at = text.index(sentence, at)
            # Not after a list's number, or after an abbreviation that the rules do not know.
            goes_on = is_cased and sentence[0].islower()
            if not goes_on and _LETTER.search(text, starts[-1], at) and _LETTER.search(sentence):
                starts.append(at)
            at += len(sentence)
        return [*starts, len(text)]


def _crossed_anchors(
    source: str, source_ends: list[int], target: str, target_ends: list[int]
) -> list[list[int]]:
    """For each cut, count the shared names and numbers that it would put in different parts."""
    left, right = _anchors(source, source_ends), _anchors(target, target_ends)
    crossed = np.zeros((len(source_ends), len(target_ends)), int)
    for (i, j), count in Counter((left[word], right[word]) for word in left.keys() & right).items():
        crossed[i:, :j] += count
        crossed[:i, j:] += count
    return crossed.tolist()


def _anchors(text: str, ends: list[int]) -> dict[str, int]:
    """Map each long word or number that occurs once to its sentence, counted from 1."""
    found = [(match[0], match.start()) for match in _ANCHOR.finditer(text)]
    counts = Counter(word for word, _ in found)
    return {word: bisect_right(ends, at) for word, at in found if counts[word] == 1}


def _clear_cuts(left: list[float], right: list[float], crossed: list[list[int]]) -> list[_Cut]:
    """Find the cuts whose posterior is high, by the forward-backward algorithm."""
    first, last = (0, 0), (len(left) - 1, len(right) - 1)
    matches = list(_matches(left, right, crossed))
    forward, backward = {first: 0.0}, {last: 0.0}
    for start, end, score in matches:
        forward[end] = _log_add(forward.get(end), forward[start] + score)
    for start, end, score in reversed(matches):
        backward[start] = _log_add(backward.get(start), backward[end] + score)
    floor = forward[last] + math.log(_MIN_POSTERIOR)
    return [
        (i, j)
        for i, j in sorted(forward.keys() - {first, last})
        if forward[i, j] + backward[i, j] >= floor and not crossed[i][j]
    ]


def _matches(
    left: list[float], right: list[float], crossed: list[list[int]]
) -> Iterator[tuple[_Cut, _Cut, float]]:
    """Yield each possible match: the cuts before and after it, and its log probability."""
    for i in range(len(left)):
        for j in range(len(right)):
            for (sources, targets), prior in _PRIORS.items():
                k, m = i + sources, j + targets
                if k < len(left) and m < len(right):
                    score = math.log(prior) + _CROSSED_ANCHOR * crossed[k][m]
                    if sources and targets:
                        score -= _deviations(left[k] - left[i], right[m] - right[j]) ** 2 / 2
                    yield (i, j), (k, m), score


def _deviations(source_length: float, target_length: float) -> float:
    mean = (source_length + target_length) / 2
    return abs(source_length - target_length) / math.sqrt(_VARIANCE_PER_CHARACTER * mean)


def _log_add(first: float | None, second: float) -> float:
    if first is None:
        return second
    return max(first, second) + math.log1p(math.exp(-abs(first - second)))
