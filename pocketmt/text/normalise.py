"""Unicode normalisation: NFC, plain spaces and no control characters.

The Unicode tables are stored in the contract when it is learned, so a phone or a Python with
another Unicode version normalises every string the same way.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from pydantic import BaseModel

CharacterMap = list[list[int]]
"""Rows of code points: a character, then whatever replaces it."""

_INVISIBLE = "\u00ad\u200b\ufeff"  # soft hyphen, zero-width space, byte-order mark
_SURROGATES = range(0xD800, 0xE000)

# Hangul is composed by arithmetic, not by table.
_LEADS, _VOWELS, _TAILS = range(0x1100, 0x1113), range(0x1161, 0x1176), range(0x11A8, 0x11C3)
_SYLLABLES = range(0xAC00, 0xD7A4)


class Normalisation(BaseModel):
    """The Unicode tables that normalisation needs, as stored in text.json."""

    unicode_version: str
    replacements: CharacterMap
    decompositions: CharacterMap
    combining_classes: list[tuple[int, int]]
    compositions: list[tuple[int, int, int]]
    """First, second, and the character that they make."""


@cache
def assigned_characters() -> str:
    """Every character that has properties of its own in this Python's Unicode version."""
    every = map(chr, range(sys.maxunicode + 1))
    return "".join(each for each in every if unicodedata.category(each) not in ("Cn", "Co", "Cs"))


def character_map(change: Callable[[str], str]) -> CharacterMap:
    """Tabulate a function of one character, keeping only the characters that it changes."""
    changes = ((each, change(each)) for each in assigned_characters())
    return [[ord(old), *map(ord, new)] for old, new in changes if new != old]


@cache
def standard_normalisation() -> Normalisation:
    """Build the normalisation tables from this Python's Unicode data."""
    classes = ((ord(each), unicodedata.combining(each)) for each in assigned_characters())
    decompositions = character_map(_decompose_character)
    return Normalisation(
        unicode_version=unicodedata.unidata_version,
        replacements=character_map(_simplify),
        decompositions=decompositions,
        combining_classes=[(point, rank) for point, rank in classes if rank],
        compositions=list(_compositions(chr(row[0]) for row in decompositions)),
    )


def _simplify(character: str) -> str:
    if character in _INVISIBLE:
        return ""
    return " " if unicodedata.category(character) in ("Cc", "Zs", "Zl", "Zp") else character


def _decompose_character(character: str) -> str:
    return character if ord(character) in _SYLLABLES else unicodedata.normalize("NFD", character)


def _compositions(decomposable: Iterable[str]) -> Iterator[tuple[int, int, int]]:
    for character in decomposable:
        if unicodedata.is_normalized("NFC", character):
            first, second = (int(part, 16) for part in unicodedata.decomposition(character).split())
            yield first, second, ord(character)


def any_of(points: Iterable[int]) -> str:
    """A regular expression for one of these code points. Ranges keep it fast."""
    ranges: list[list[int]] = []
    for point in sorted(set(points)):
        if ranges and ranges[-1][1] == point - 1:
            ranges[-1][1] = point
        else:
            ranges.append([point, point])
    inside = "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in ranges)
    return f"[{inside}]"


class Replacer:
    """Applies a character map."""

    def __init__(self, rows: CharacterMap) -> None:
        self.table = {row[0]: "".join(map(chr, row[1:])) for row in rows}

    def __call__(self, text: str) -> str:
        """Replace each character of `text` that the map lists."""
        return text.translate(self.table)


def split_words(text: str) -> list[str]:
    """Split on U+0020 only, unlike `str.split`, and drop empty strings."""
    return list(filter(None, text.split(" ")))


class Normaliser:
    """Normalises text by stored tables instead of `unicodedata`."""

    def __init__(self, rules: Normalisation) -> None:
        # A Python string can hold half a surrogate pair, and a Swift string cannot.
        replacements = rules.replacements + [[point, 0xFFFD] for point in _SURROGATES]
        self._replace = Replacer(replacements)
        self._decompose = Replacer(rules.decompositions)
        self._classes = dict(rules.combining_classes)
        self._compositions = {(first, second): both for first, second, both in rules.compositions}

        never_kept = self._decompose.table.keys() - self._compositions.values()
        seconds = (second for _, second in self._compositions)
        unstable = [*self._classes, *never_kept, *seconds, *_VOWELS, *_TAILS]
        self._cluster = re.compile(f".?{any_of(unstable)}+")
        self._compose_cluster = lru_cache(maxsize=1 << 16)(self._nfc)
        # Fast path: one search shows that most rows are already normal. `re` is slow with large
        # classes above U+FFFF, so any such character takes the slow path.
        suspects = any_of(point for point in (*unstable, *self._replace.table) if point <= 0xFFFF)
        self._suspect = re.compile(suspects.removesuffix("]") + r"\U00010000-\U0010ffff]")

    def words(self, text: str) -> list[str]:
        """Normalise `text` and split it at spaces."""
        if self._suspect.search(text):
            text = self._replace(text)
            text = self._cluster.sub(lambda match: self._compose_cluster(match[0]), text)
        return split_words(text)

    def _nfc(self, text: str) -> str:
        result: list[int] = []
        starter, last_class = None, -1
        for point in self._order_marks(self._decompose(text)):
            rank = self._classes.get(point, 0)
            if starter is not None and last_class < rank:
                both = self._composite(result[starter], point)
                if both is not None:
                    result[starter] = both
                    continue
            starter, last_class = (starter, rank) if rank else (len(result), -1)
            result.append(point)
        return "".join(map(chr, result))

    def _order_marks(self, text: str) -> list[int]:
        """Sort each run of combining marks by combining class."""
        keyed, starters = [], 0
        for index, point in enumerate(map(ord, text)):
            rank = self._classes.get(point, 0)
            starters += rank == 0
            keyed.append((starters, rank, index, point))
        return [key[-1] for key in sorted(keyed)]

    def _composite(self, first: int, second: int) -> int | None:
        endings = len(_TAILS) + 1
        if first in _LEADS and second in _VOWELS:
            return _SYLLABLES[
                (_LEADS.index(first) * len(_VOWELS) + _VOWELS.index(second)) * endings
            ]
        if first in _SYLLABLES[::endings] and second in _TAILS:
            return first + 1 + _TAILS.index(second)
        return self._compositions.get((first, second))
