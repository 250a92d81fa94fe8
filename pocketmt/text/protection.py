"""Protected items, such as URLs, quantities and names, which the model must not translate.

The model sees a placeholder, called a mark, and the item is restored afterwards. Marks are Unicode
noncharacters; one typed by a user is protected like any other item.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel, Field

from pocketmt.text import patterns
from pocketmt.text.glossary import Glossary
from pocketmt.text.items import NUMERIC, Kind, Match
from pocketmt.text.names import NameFinder
from pocketmt.text.quantities import quantity_formats
from pocketmt.text.shared_items import shared_items

WORD_MARKS = "".join(map(chr, range(0xFDD0, 0xFDD8)))
NUMBER_MARKS = "".join(map(chr, range(0xFDD8, 0xFDE0)))
MARKS = WORD_MARKS + NUMBER_MARKS


class ProtectionRules(BaseModel):
    """How items are found and written, as stored in text.json. Format 1 has the first two."""

    pattern: str
    marks: list[int] = Field(min_length=1)
    """Code points. They are assigned to a sentence's items in order, and reused cyclically."""
    number_marks: list[int] = []
    """The same for numbers. With these, search writes each mark exactly once."""
    kinds: list[Kind] = []
    """What each group of the pattern matches."""
    quantity_rewrites: list[tuple[str, str]] = []
    """Patterns and their replacements, applied in order to a quantity. `$1` is a group."""
    quotes: str = ""
    """The model sees a straight quotation mark for each of these."""


def standard_protection(source: str, target: str, foreign: str = "") -> ProtectionRules:
    """The rules for two languages. `foreign` matches a letter of a script that sources lack."""
    formats = quantity_formats(source, target)
    # The first that matches wins.
    groups: list[tuple[Kind, str]] = [
        ("word", patterns.ADDRESS),
        ("symbol", f"{patterns.EMOJI}|{patterns.EMOTICON}"),
        ("number", patterns.NUMBER_PLACEHOLDER),
        ("word", f"{patterns.PLACEHOLDER}|{patterns.VERSION}|{patterns.IDENTIFIER}"),
        ("symbol", formats.link),
        ("number", formats.verbatim),
        ("quantity", formats.quantity),
        ("number", formats.number),
        ("word", rf"{patterns.CODE}|[\ufdd0-\ufdec]"),
        ("markup", r"\ufdef"),
        ("symbol", patterns.symbols()),
    ]
    if foreign:
        groups.append(("foreign", rf"{foreign}+(?: {foreign}+)*"))
    return ProtectionRules(
        pattern="|".join(f"({pattern})" for _, pattern in groups),
        marks=list(map(ord, WORD_MARKS)),
        number_marks=list(map(ord, NUMBER_MARKS)),
        kinds=[kind for kind, _ in groups],
        quantity_rewrites=formats.rewrites,
        quotes="«»“”„",
    )


class Protector:
    """Finds a sentence's items, and gives each a mark."""

    def __init__(self, rules: ProtectionRules, names: NameFinder | None = None) -> None:
        self._pattern, self._kinds, self._names = re.compile(rules.pattern), rules.kinds, names
        self._rewrites = [
            (re.compile(pattern), re.sub(r"\$([0-9])", r"\\g<\1>", replacement))
            for pattern, replacement in rules.quantity_rewrites
        ]
        self._word_marks = "".join(map(chr, rules.marks))
        self._number_marks = "".join(map(chr, rules.number_marks))
        self._quotes = dict.fromkeys(map(ord, rules.quotes), '"')
        self.marks = self._word_marks + self._number_marks

    def find(self, text: str, glossary: Glossary | None = None) -> list[Match]:
        """Find every item of a normalised sentence, in order."""
        return self.add_names(text, self.find_spelled(text, glossary))

    def find_spelled(self, text: str, glossary: Glossary | None = None) -> list[Match]:
        """Find the items that their spelling gives away, which is all but names."""
        found: list[Match] = []
        for match in self._pattern.finditer(text):
            kind = self._kinds[match.lastindex - 1] if match.lastindex else "word"
            new = Match(*match.span(), kind, self._localise(match[0], kind))
            if self._kinds and found and _are_joined(last := found[-1], new):
                kind = new.kind if last.kind == "symbol" else last.kind
                new = Match(found.pop().start, new.end, kind, last.written + new.written)
            found.append(new)
        if glossary and (terms := glossary.find(text, found)):
            taken = {at for term in terms for at in range(term.start, term.end)}
            found = sorted(terms + [each for each in found if each.start not in taken])
        return found

    def add_names(self, text: str, found: list[Match]) -> list[Match]:
        """Add the names that stand outside the items `found`."""
        return sorted(found + self._names.find(text, found)) if self._names else found

    def _localise(self, text: str, kind: Kind) -> str:
        for pattern, replacement in self._rewrites if kind == "quantity" else ():
            text = pattern.sub(replacement, text)
        return text

    def assign_marks(self, kinds: Iterable[Kind], first: int = 0) -> Iterator[str]:
        """The mark of each item. Numbers and other items each count from mark number `first`."""
        used: defaultdict[str, int] = defaultdict(lambda: first)
        for kind in kinds:
            marks = (kind in NUMERIC and self._number_marks) or self._word_marks
            yield marks[used[marks] % len(marks)]
            used[marks] += 1

    def plain_quotes(self, text: str) -> str:
        """Write quotation marks as the model sees them."""
        return text.translate(self._quotes)

    def hide(self, text: str) -> str:
        """Return the text with a mark for each item."""
        found = self.find(text)
        marks = self.assign_marks(each.kind for each in found)
        return _replace(text, zip(found, marks, strict=True))

    def hide_pair(
        self, source: str, target: str, found: Sequence[Match] | None = None, rotate: bool = False
    ) -> tuple[str, str]:
        """Give each item that both sides of a training pair have the same mark.

        `found` are the source's items, if known. With `rotate`, the first mark varies from pair
        to pair, so that the model learns the last marks as well as the first.
        """
        found = self.find(source) if found is None else found
        shared = shared_items(source, found, target) if found else []
        if not shared:
            return self.plain_quotes(source), target
        first = zlib.crc32(source.encode()) if rotate else 0
        marks = list(self.assign_marks((each.kind for each, _ in shared), first))
        sources, targets = (zip(side, marks, strict=True) for side in zip(*shared, strict=True))
        return self.plain_quotes(_replace(source, sources)), _replace(target, sorted(targets))


def _are_joined(first: Match, second: Match) -> bool:
    """Items that touch, like `%d%%`, are one, so that nothing can come between them."""
    return first.end == second.start and "markup" not in (first.kind, second.kind)


def _replace(text: str, marks: Iterable[tuple[Match, str]]) -> str:
    pieces, at = [], 0
    for match, mark in marks:
        pieces += [text[at : match.start], mark]
        at = match.end
    return "".join([*pieces, text[at:]])
