"""Which words enough sentences hold to go into a bundle. A rare one may be a customer's name."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

MIN_SENTENCES = 5

_NOT_LETTERS = re.compile(r"[\W_]+")
_NO_WORD = re.compile(r"[\W_]*[0-9]?[\W_]*")


def is_wordless(token: str) -> bool:
    """Spaces, punctuation, symbols and one digit at most, which tell nothing of a corpus."""
    return _NO_WORD.fullmatch(token) is not None


class SentenceIndex:
    """The sentences of one side of a corpus that hold each chunk, a chunk being what stands
    between spaces. Sentences that differ only in case, spacing and punctuation count as one."""

    def __init__(
        self,
        sentences: Iterable[Sequence[str]],
        origins: Sequence[int] | None = None,
        minimum: int = MIN_SENTENCES,
    ) -> None:
        """A sentence counts as the one at its place in `origins`, which is itself or earlier."""
        self._minimum = minimum
        self._holders: dict[str, list[int]] = defaultdict(list)
        keys: list[int] = []
        for place, chunks in enumerate(sentences):
            keys.append(hash(_NOT_LETTERS.sub("", "".join(chunks).casefold())))
            key = keys[origins[place] if origins else place]
            for chunk in chunks:
                held = self._holders[chunk]
                if len(held) < minimum and key not in held:
                    held.append(key)

    def common_words(self, words_of: Callable[[str], Iterable[str]]) -> set[str]:
        """Those that enough sentences hold. `words_of` gives the words of one chunk."""
        holders: dict[str, set[int]] = defaultdict(set)
        for chunk, held in self._holders.items():
            for word in words_of(chunk):
                if len(holders[word]) < self._minimum:
                    holders[word].update(held)
        return {word for word, held in holders.items() if len(held) >= self._minimum}

    def common_parts(self, parts: Iterable[str], spell: Callable[[str], str] = str) -> set[str]:
        """The `parts` that enough sentences hold in a chunk. A leading space marks its start."""
        chunks, held = [f" {spell(each)}" for each in self._holders], list(self._holders.values())
        text, ends = "".join(chunks), list(accumulate(map(len, chunks)))

        def is_common(part: str) -> bool:
            holders: set[int] = set()
            start = 0
            while len(holders) < self._minimum and 0 <= (at := text.find(part, start)) < len(text):
                chunk = bisect_right(ends, at)
                holders.update(held[chunk])
                start = ends[chunk]
            return len(holders) >= self._minimum

        return set(filter(is_common, parts))


def shippable_parts(parts: Iterable[str], sides: Iterable[SentenceIndex]) -> set[str]:
    """The subwords or characters that are wordless, or common on either side."""
    wanted = set(parts)
    kept = set(filter(is_wordless, wanted))
    for side in sides:
        kept |= side.common_parts(wanted - kept)
    return kept
