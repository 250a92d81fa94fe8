"""The words that the training sources hold, which tell a rare word from a common one."""

import re
from bisect import bisect_left
from functools import cache, cached_property

from pydantic import BaseModel

from pocketmt.text.capitals import CapitalRules, standard_capitals
from pocketmt.text.normalise import Normalisation, split_words, standard_normalisation


class WordListRules(BaseModel):
    """The source's common words, as stored in text.json."""

    pattern: str
    """Matches a word in the source's scripts. A Chinese character counts as one."""
    known: str
    """Folded, separated by spaces, and the most frequent first."""


class Folder:
    """Folds case and accents, so that a word is found however it is typed."""

    def __init__(self, normalisation: Normalisation, capitals: CapitalRules) -> None:
        bases = {row[0]: row[1] for row in normalisation.decompositions}
        small = {row[0]: row[1] for row in capitals.to_small}
        self._table = bases | {old: bases.get(new, new) for old, new in small.items()}

    def __call__(self, text: str) -> str:
        """Fold each character to one other."""
        return text.translate(self._table)


@cache
def standard_folder() -> Folder:
    """The folder of every new contract."""
    return Folder(standard_normalisation(), standard_capitals())


class WordList:
    """Finds words, and looks them up."""

    def __init__(self, rules: WordListRules, fold: Folder) -> None:
        self.fold, self._pattern = fold, re.compile(rules.pattern)
        self.ranks = {word: rank for rank, word in enumerate(split_words(rules.known))}

    def words(self, text: str) -> list[str]:
        """The folded words of `text`."""
        return self._pattern.findall(self.fold(text))

    def longest_stem(self, word: str) -> int:
        """How many of a folded word's first letters also begin a known word."""
        at, longest = bisect_left(self._sorted, word), 0
        for other in self._sorted[max(0, at - 1) : at + 1]:
            same = [left == right for left, right in zip(word, other, strict=False)]
            longest = max(longest, [*same, False].index(False))
        return longest

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.ranks)
