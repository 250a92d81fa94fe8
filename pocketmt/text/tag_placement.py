"""Puts a sentence's tags around the words of its translation that match their own text.

The model translates the sentence without tags, so they cannot change its words. The text inside
each pair is translated too, and is looked for in the sentence's translation.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from pocketmt.text.capitals import Capitals, is_nonletter
from pocketmt.text.frames import Span

_STEM = 4
_LENGTH_SLACK = 3
_LEAST_OVERLAP = 0.5


class TagPlacer:
    """`is_wide` tells the characters that are words by themselves, as in Chinese."""

    def __init__(self, capitals: Capitals, is_wide: Callable[[str], bool]) -> None:
        self._lower, self._is_wide = capitals.lower, is_wide

    def place(
        self, output: Sequence[str], spans: Sequence[Span], translations: Sequence[str]
    ) -> tuple[str, bool]:
        """Insert the tags into `output`, which is characters and whole items.

        `translations` are those of the spans' texts. Also tells whether every span was found.
        """
        words = self._words(output)
        stems = [self._stems("".join(output[start:end])) for start, end in words]
        before, after = [""] * (len(output) + 1), [""] * (len(output) + 1)
        owners: list[int | None] = [None] * len(words)
        all_found = True
        for index, (span, translation) in enumerate(zip(spans, translations, strict=True)):
            free = [owner == span.parent for owner in owners]
            overlap, first, last = _best_range(stems, free, self._stems(translation), span.middle)
            all_found &= overlap >= _LEAST_OVERLAP
            if first == last:  # No word is left for it.
                before[-1] += span.open + span.close
                continue
            owners[first:last] = [index] * (last - first)
            before[words[first][0]] += span.open
            after[words[last - 1][1]] = span.close + after[words[last - 1][1]]
        return "".join(map("".join, zip(after, before, [*output, ""], strict=True))), all_found

    def _words(self, output: Sequence[str]) -> list[tuple[int, int]]:
        words: list[tuple[int, int]] = []
        joins = False
        for at, text in enumerate(output):
            is_whole = len(text) != 1 or self._is_wide(text)
            if is_whole or not is_nonletter(ord(text)) or "0" <= text <= "9":
                words.append((words.pop()[0] if joins and not is_whole else at, at + 1))
                joins = not is_whole
            else:
                joins = joins and text in "'’"
        return words

    def _stems(self, text: str) -> list[str]:
        lower = self._lower(text)
        return [lower[start:end][:_STEM] for start, end in self._words(lower)]


def _best_range(
    stems: list[list[str]], free: list[bool], wanted: list[str], middle: float
) -> tuple[float, int, int]:
    """The free words most like `wanted`, by Dice's coefficient, and then nearest to `middle`."""
    best, best_key, counts = (0.0, 0, 0), None, Counter(wanted)
    for first in range(len(stems)):
        left, same, size = counts.copy(), 0, 0
        for last in range(first, min(len(stems), first + len(wanted) + _LENGTH_SLACK)):
            if not free[last]:
                break
            for stem in stems[last]:
                same, size = same + (left[stem] > 0), size + 1
                left[stem] -= 1
            overlap = 2 * same / max(1, size + len(wanted))
            distance = abs((first + last + 1) / (2 * len(stems)) - middle)
            key = (overlap, -abs(size - len(wanted)), -distance)
            if best_key is None or key > best_key:
                best, best_key = (overlap, first, last + 1), key
    return best
