"""Character-level rewrites of source text, stored in the contract so that Swift applies them."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pocketmt.text.normalise import CharacterMap, character_map

_ACCENTS = range(0x300, 0x370)
_QUOTES = dict.fromkeys("“”„‟«»「」『』＂", '"') | dict.fromkeys("‘’‚‛‹›＇", "'")


@dataclass(frozen=True)
class Rewrite:
    """A cleaning step that maps each character independently."""

    description: str
    change: Callable[[str], str]
    """Maps one character of normalised text to its replacement."""

    @cached_property
    def table(self) -> CharacterMap:
        """The rewrite as a lookup table for the contract."""
        return character_map(self.change)


def _strip_accents(character: str) -> str:
    # Other combining marks, such as Indic vowels and kana voicing, are part of the letter.
    parts = unicodedata.normalize("NFD", character)
    kept = "".join(part for part in parts if ord(part) not in _ACCENTS)
    return character if kept == parts else kept


def _strip_punctuation(character: str) -> str:
    return " " if unicodedata.category(character).startswith("P") else character


REWRITES = {
    "normalise_quotes": Rewrite(
        "Make quotes straight, and spaces plain and single.", lambda each: _QUOTES.get(each, each)
    ),
    "lowercase": Rewrite("Turn capitals into small letters.", str.lower),
    "strip_accents": Rewrite("Remove accents, so that é is e and ñ is n.", _strip_accents),
    "strip_punctuation": Rewrite("Turn punctuation into spaces.", _strip_punctuation),
}
