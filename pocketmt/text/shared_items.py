"""Finds where a reference translation has the items of its source."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from unicodedata import category

from pocketmt.text.items import Match
from pocketmt.text.patterns import WORD

_IN_WORD = re.compile(rf"[{WORD}][{WORD}]|[0-9][.,:][0-9]")
_ORDINAL_ENDING = re.compile(r"[a-z]{2}\b")
_MOST_ITEMS = 1000  # Each is looked for in the whole target.


def shared_items(source: str, found: Sequence[Match], target: str) -> list[tuple[Match, Match]]:
    """Pair each item with where the target has it: as a translation writes it, or as it came."""
    places: dict[str, deque[int]] = {}
    shared, taken = [], set[int]()
    for item in found[:_MOST_ITEMS]:
        plain = re.sub(r"\s", " ", item.written)
        spellings = (item.written, plain, source[item.start : item.end], plain.replace(" ", ""))
        for spelling in dict.fromkeys(spellings):
            if spelling not in places:
                places[spelling] = deque(_occurrences(spelling, target))
            free = places[spelling]
            while free and not taken.isdisjoint(range(free[0], free[0] + len(spelling))):
                free.popleft()
            if free:
                start, end = free[0], free.popleft() + len(spelling)
                # A model that learned to add "th" would add it to 1, 2 and 3.
                if spelling.isdigit() and (ending := _ORDINAL_ENDING.match(target, end)):
                    end = ending.end()
                taken.update(range(start, end))
                shared.append((item, Match(start, end, item.kind, spelling)))
                break
    return shared


def _occurrences(spelling: str, text: str) -> Iterator[int]:
    """Where `spelling` stands in `text`, not as a part of a longer word or number."""
    at = -1
    while (at := text.find(spelling, at + 1)) >= 0:
        end = at + len(spelling)
        is_ordinal = spelling.isdigit() and _ORDINAL_ENDING.match(text, end)
        # From "20 dólares" and "$20", a model would learn to put a dollar sign before any price.
        if any(category(each) == "Sc" for each in text[max(0, at - 1) : at] + text[end : end + 1]):
            continue
        if not _splits_word(text, at) and (is_ordinal or not _splits_word(text, end)):
            yield at


def _splits_word(text: str, at: int) -> bool:
    found = (_IN_WORD.match(text, start) for start in range(max(0, at - 2), at))
    return any(match and match.end() > at for match in found)
