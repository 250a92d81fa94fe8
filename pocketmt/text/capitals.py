"""All-caps sentences, which are lowercased for the model and uppercased again afterwards.

This spares a small vocabulary from holding every word in both cases.
"""

from functools import cache

from pydantic import BaseModel

from pocketmt.text.normalise import CharacterMap, Replacer, character_map

_MIN_CAPITALS = 2


class CapitalRules(BaseModel):
    """The case mappings, stored in the contract so that Swift applies the same ones."""

    to_small: CharacterMap
    to_capital: CharacterMap


@cache
def standard_capitals() -> CapitalRules:
    """Build the case mappings from this Python's Unicode data."""
    return CapitalRules(to_small=character_map(str.lower), to_capital=character_map(str.upper))


class Capitals:
    """Case conversion (`lower`, `upper`) by a contract's stored mappings."""

    def __init__(self, rules: CapitalRules) -> None:
        self.lower, self.upper = Replacer(rules.to_small), Replacer(rules.to_capital)

    def is_all_caps(self, text: str) -> bool:
        """Whether `text` has two or more capitals and no other letter.

        Caseless letters count as other letters, so Chinese with an acronym is not all caps.
        """
        others = [point for point in map(ord, text) if point not in self.lower.table]
        return len(text) - len(others) >= _MIN_CAPITALS and all(map(is_nonletter, others))


def is_nonletter(point: int) -> bool:
    """Whether a code point is a space, digit, punctuation mark, common symbol or placeholder."""
    if point < 0xC0:
        return not 0x61 <= point | 0x20 <= 0x7A
    return 0x2000 <= point <= 0x20CF or 0x3000 <= point <= 0x3004 or 0xFDD0 <= point <= 0xFDEF
