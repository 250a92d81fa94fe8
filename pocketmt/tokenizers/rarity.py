"""Keeps rare words out of a bundle's vocabulary, since one may be a customer's name."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

MIN_SENTENCES = 5

_NOT_LETTERS = re.compile(r"[\W_]+")
_NO_WORD = re.compile(r"[\W_]*[0-9]?[\W_]*")


def is_wordless(token: str) -> bool:
    """Whether `token` is only spaces, punctuation, symbols and at most one digit.

    Such a token reveals nothing about the corpus.
    """
    return _NO_WORD.fullmatch(token) is not None


class SentenceIndex:
    """An inverted index from each space-separated chunk to the sentences that contain it.

    Sentences that differ only in case, spacing and punctuation count as one.
    """

    def __init__(
        self,
        sentences: Iterable[Sequence[str]],
        origins: Sequence[int] | None = None,
        minimum: int = MIN_SENTENCES,
    ) -> None:
        """`origins[i]` is the sentence that sentence i is a variant of: i itself, or earlier."""
        self._minimum = minimum
        self._postings: dict[str, list[int]] = defaultdict(list)
        keys: list[int] = []
        for place, chunks in enumerate(sentences):
            keys.append(hash(_NOT_LETTERS.sub("", "".join(chunks).casefold())))
            key = keys[origins[place] if origins else place]
            for chunk in chunks:
                posting = self._postings[chunk]
                if len(posting) < minimum and key not in posting:
                    posting.append(key)

    def common_words(self, words_of: Callable[[str], Iterable[str]]) -> set[str]:
        """Return the words in at least `minimum` sentences. `words_of` splits a chunk."""
        sentence_keys: dict[str, set[int]] = defaultdict(set)
        for chunk, posting in self._postings.items():
            for word in words_of(chunk):
                if len(sentence_keys[word]) < self._minimum:
                    sentence_keys[word].update(posting)
        return {word for word, posting in sentence_keys.items() if len(posting) >= self._minimum}

    def common_parts(self, parts: Iterable[str], spell: Callable[[str], str] = str) -> set[str]:
        """Return the `parts` that are substrings of a chunk in at least `minimum` sentences.

        A leading space anchors a part to the chunk's start. `spell` transforms each chunk first.
        """
        chunks, posting = (
            [f" {spell(each)}" for each in self._postings],
            list(self._postings.values()),
        )
        text, ends = "".join(chunks), list(accumulate(map(len, chunks)))

        def is_common(part: str) -> bool:
            sentence_keys: set[int] = set()
            start = 0
            while len(sentence_keys) < self._minimum and 0 <= (at := text.find(part, start)) < len(
                text
            ):
                chunk = bisect_right(ends, at)
                sentence_keys.update(posting[chunk])
                start = ends[chunk]
            return len(sentence_keys) >= self._minimum

        return set(filter(is_common, parts))


def select_safe_parts(parts: Iterable[str], sides: Iterable[SentenceIndex]) -> set[str]:
    """Keep the subwords or characters that are wordless, or common on either side."""
    wanted = set(parts)
    kept = set(filter(is_wordless, wanted))
    for side in sides:
        kept |= side.common_parts(wanted - kept)
    return kept
