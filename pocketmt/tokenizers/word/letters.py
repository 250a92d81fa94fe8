"""The Unicode character classes that the word tokenizer uses, stored in the contract."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel

from pocketmt.text.capitals import Capitals, standard_capitals
from pocketmt.text.normalise import CharacterMap, Replacer, assigned_characters, character_map

Ranges = list[tuple[int, int]]
"""The first and last code point of each, in order."""

APOSTROPHES = "'’"
DIGITS = frozenset("0123456789")
ITEM_MARKS = [(0xFDD0, 0xFDEF)]
"""The code points of protected items' placeholders. Each is a word of its own."""

# Thai and Lao, Burmese, Khmer, kana, and the blocks of Chinese characters.
_UNSPACED = [
    (0xE00, 0xEFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
]
_ACCENTS = range(0x300, 0x370)
_EMOJI_STYLE = "\ufe0f"
_NON_JOINER = "\u200c"  # part of many Persian words


class LetterRules(BaseModel):
    """Character classes and accent folding, as stored in text.json."""

    letters: Ranges
    """What words are made of, digits included."""
    unspaced: Ranges
    """Scripts that put no space between words, where each character counts as a word."""
    punctuation: Ranges
    unaccented: CharacterMap
    """For lowercase letters only."""


class Letters:
    """Tests and case changes on words, by a contract's stored Unicode data."""

    def __init__(self, rules: LetterRules, capitals: Capitals) -> None:
        self.rules = rules
        self.lower, self._upper = capitals.lower, capitals.upper
        self._unaccented = Replacer(rules.unaccented)
        self._letters = re.compile(f"[{character_class(rules.letters)}{APOSTROPHES}]+")
        starts = character_class(rules.letters + rules.unspaced + ITEM_MARKS)
        self._word_start = re.compile(f"[{starts}]")

    def fold(self, word: str) -> str:
        """Lowercase, strip accents and straighten apostrophes."""
        return self._unaccented(self.lower(word))

    def is_word(self, token: str) -> bool:
        """Whether `token` is a word, number or placeholder, and not punctuation or a symbol."""
        return self._word_start.match(token) is not None

    def is_plain(self, word: str) -> bool:
        """Whether `word` is all lowercase letters, and so neither a name nor a number."""
        is_letters = self._letters.fullmatch(word) is not None
        return is_letters and DIGITS.isdisjoint(word) and self.lower(word) == word

    def has_capital(self, word: str) -> bool:
        """Whether the first character is uppercase."""
        return word != self.uncapitalised(word)

    def capitalised(self, word: str) -> str:
        """Return `word` with its first character in uppercase."""
        return self._upper(word[:1]) + word[1:]

    def uncapitalised(self, word: str) -> str:
        """Return `word` with its first character in lowercase."""
        return self.lower(word[:1]) + word[1:]


def character_class(ranges: Ranges) -> str:
    """Format ranges as the inside of a regular expression's `[...]`."""
    return "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in ranges)


@cache
def standard_letters() -> Letters:
    """Build the character classes from this Python's Unicode data."""
    unspaced = re.compile(f"[{character_class(_UNSPACED)}]")
    spaced = [each for each in assigned_characters() if not unspaced.match(each)]
    rules = LetterRules(
        letters=_ranges(filter(_is_letter, spaced)),
        unspaced=_UNSPACED,
        punctuation=_ranges(each for each in spaced if unicodedata.category(each)[0] == "P"),
        unaccented=character_map(_unaccented),
    )
    return Letters(rules, Capitals(standard_capitals()))


def _is_letter(character: str) -> bool:
    category = unicodedata.category(character)
    is_mark = category in ("Mn", "Mc") and character != _EMOJI_STYLE
    return category[0] in "LN" or is_mark or character == _NON_JOINER


def _unaccented(character: str) -> str:
    if character in APOSTROPHES:
        return "'"
    if ord(character) in _ACCENTS:
        return ""
    first, *marks = list(unicodedata.normalize("NFD", character))
    is_accented = marks and all(ord(mark) in _ACCENTS for mark in marks)
    return first if is_accented and character.islower() else character


def _ranges(characters: Iterable[str]) -> Ranges:
    ranges: Ranges = []
    for point in map(ord, characters):
        if ranges and ranges[-1][1] == point - 1:
            ranges[-1] = (ranges[-1][0], point)
        else:
            ranges.append((point, point))
    return ranges
