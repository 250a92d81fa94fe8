"""A glossary: terms and sentences whose translations are given."""

import copy
from collections.abc import Iterable, Sequence

from pocketmt.text.capitals import CapitalRules
from pocketmt.text.items import Match

# Hebrew to Sinhala, which have no case but put spaces between words.
_CASELESS = range(0x0590, 0x0E00)


class Glossary:
    """Finds terms as whole words, whatever their case. Of two that overlap, the longer wins."""

    def __init__(self, entries: Iterable[tuple[str, str]], capitals: CapitalRules) -> None:
        """Sources must be normalised. A later entry replaces an earlier one."""
        # To one character each, so that offsets stay.
        self._small = {row[0]: row[1] for row in capitals.to_small}
        self._cased = {row[0] for row in (*capitals.to_small, *capitals.to_capital)}
        self._targets = {
            self._lower(source): target for source, target in entries if _can_match(source)
        }
        self._kept: dict[str, str] = {}
        self._lengths = set(map(len, self._targets))

    def keeping(self, names: Iterable[tuple[str, str]]) -> "Glossary":
        """Return a glossary with names too, which match only in their case, and before any term."""
        other = copy.copy(self)
        other._kept = {source: target for source, target in names if _can_match(source)}
        other._lengths = self._lengths.union(map(len, other._kept))
        return other

    def look_up(self, text: str) -> str | None:
        """The translation of exactly this text."""
        return self._kept.get(text) or self._targets.get(self._lower(text))

    def entries_in(self, text: str) -> dict[str, str]:
        """The entries whose source, given in small letters, is anywhere in `text`."""
        lower = self._lower(text)
        return {key: target for key, target in self._targets.items() if target and key in lower}

    def find(self, text: str, items: Sequence[Match]) -> list[Match]:
        """Find the terms of `text`, in order. One may hold whole `items`, but not part of one."""
        if not self._lengths:
            return []
        joins = list(map(self._is_in_word, text))
        edges = {at for at in range(len(text) + 1) if not all(joins[max(0, at - 1) : at + 1])}
        edges |= {0, len(text)}
        edges -= {at for item in items for at in range(item.start + 1, item.end)}
        candidates = [
            Match(start, end, "term", target)
            for start in edges
            for length in self._lengths
            if (end := start + length) in edges and (target := self.look_up(text[start:end]))
        ]
        found, taken = [], set[int]()
        for each in sorted(candidates, key=lambda each: (each.start - each.end, each.start)):
            if taken.isdisjoint(range(each.start, each.end)):
                taken.update(range(each.start, each.end))
                found.append(each)
        return sorted(found)

    def _lower(self, text: str) -> str:
        return text.translate(self._small)

    def _is_in_word(self, character: str) -> bool:
        point = ord(character)
        return point in self._cased or point in _CASELESS or "0" <= character <= "9"


def _can_match(source: str) -> bool:
    return bool(source) and not any("\ufdd0" <= each <= "\ufdef" for each in source)
