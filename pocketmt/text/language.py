"""Tells a sentence in the source language from one in the target language, or in any other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pocketmt.text.normalise import split_words
from pocketmt.text.word_list import WordList

Language = Literal["source", "target", "other"]

# A word's evidence for the source language.
_FREQUENT, _KNOWN, _UNKNOWN, _SHORT_UNKNOWN, _ALIEN = 4, 2, 0, -2, -4
_FREQUENT_WORDS = 1000
_SPELLING_WORDS = 8000
_SHORT = 4


class LanguageRules(BaseModel):
    """The detector's data, as stored in text.json. It also uses the source's word list."""

    target_words: str
    """Common in targets and rare in sources. Folded, with spaces."""
    shared_words: str
    """Common in both, so no evidence for either."""
    threshold: int | None
    """Evidence this low means another language. None if too few words are known to tell."""


class Evidence(NamedTuple):
    """Above 0 speaks for the language. The numbers of different models can be compared."""

    source: int
    target: int


class LanguageDetector:
    """Weighs each word of a sentence. In doubt, the sentence is in the source language."""

    def __init__(self, rules: LanguageRules, words: WordList) -> None:
        self._words, self._threshold = words, rules.threshold
        self._target = frozenset(split_words(rules.target_words))
        self._shared = frozenset(split_words(rules.shared_words))

    def detect(self, words: list[str], guessed: list[str], has_foreign: bool) -> Language:
        """Judge a sentence by its folded words, and whether it has text in another script.

        `guessed` may be names, so they count only if the target language has them, or if the other
        words are in doubt.
        """
        in_doubt = self.evidence(words) < 0
        words = words + [word for word in guessed if in_doubt or word in self._target]
        if not words:
            return "other" if has_foreign and not guessed else "source"
        in_target = sum(word in self._target for word in words)
        in_source = sum(weight > 0 for weight in map(self._weight, words))
        if 3 * in_target >= len(words) and in_target > 2 * in_source:
            return "target"
        if self._threshold is not None and self.evidence(words) <= self._threshold:
            return "target" if 2 * in_target >= len(words) else "other"
        return "source"

    def evidence(self, words: list[str]) -> int:
        """How much the words speak for the source language."""
        return sum(map(self._weight, words))

    def weigh(self, words: list[str]) -> Evidence:
        """How much the words speak for the source language, and for the target language."""
        is_target = self.detect(words, [], False) == "target"
        return Evidence(self.evidence(words), is_target * sum(map(self._target_weight, words)))

    def _target_weight(self, word: str) -> int:
        if word in self._target:
            return _FREQUENT
        return _SHORT_UNKNOWN if len(word) <= _SHORT and word not in self._shared else _UNKNOWN

    def _weight(self, word: str) -> int:
        if word in self._target:
            return _ALIEN
        if word in self._shared:
            return _UNKNOWN
        if (rank := self._words.ranks.get(word)) is not None:
            return _FREQUENT if rank < _FREQUENT_WORDS else _KNOWN * (len(word) > _SHORT)
        if not self._trigrams.issuperset(_trigrams(word)):
            return _ALIEN
        return _SHORT_UNKNOWN if len(word) <= _SHORT else _UNKNOWN

    @cached_property
    def _trigrams(self) -> frozenset[str]:
        words = (x for x in islice(self._words.ranks, _SPELLING_WORDS) if x not in self._target)
        return frozenset(trigram for word in words for trigram in _trigrams(word))


def _trigrams(word: str) -> Iterator[str]:
    padded = f" {word} "
    return (padded[at : at + 3] for at in range(len(word)))
