"""Inserting items that a translation must copy, such as URLs, into held-out sentences.

An item replaces a name or number that the source and its reference share, so that the sentence
stays natural in any language. If there is none, it goes between two words.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

_NAMES = ("Amara", "Kenji", "Ingrid", "Farid", "Olga", "Mateus", "Priya", "Lindqvist", "Okafor")
_EMOJI = ("🙂", "🎉", "❤️", "👍🏽", "🇵🇪", "👩‍💻")
_PLACEHOLDERS = ("%@", "%d", "%1$@", "%lld", "%.2f", "{name}", "{0}", "{{count}}")
_WHOLE_NUMBER = re.compile(r"(?<![\d.,:])\d+(?![.,:]?\d)")
_WORD = re.compile(r"[^\W\d]{3,}")


@dataclass(frozen=True)
class Planted:
    """A source sentence, and the item that was inserted into it."""

    source: str
    item: str

    def survives_in(self, translation: str) -> bool:
        """Whether the item appears exactly once, unchanged, and not inside a longer word."""
        alone = rf"(?<![0-9A-Za-z]){re.escape(self.item)}(?![0-9A-Za-z])"
        return len(re.findall(alone, translation)) == 1


def _url(rng: random.Random) -> str:
    start = rng.choice(("https://example.com/a", "http://example.org/p?id=", "www.example.net/"))
    return f"{start}{rng.randrange(1000)}"


def _address(rng: random.Random) -> str:
    name = f"{rng.choice(_NAMES).lower()}{rng.randrange(100)}"
    return rng.choice((f"{name}@example.com", f"@{name}"))


def _number(rng: random.Random) -> str:
    """Draw two to nine digits. Avoid small and round numbers, which may be spelled out."""
    digits = rng.randint(2, 9)
    return str(rng.randrange(3 * 10 ** (digits - 1), 10**digits) | 1)


ITEMS: dict[str, Callable[[random.Random], str]] = {
    "numbers": _number,
    "names": lambda rng: rng.choice(_NAMES),
    "urls": _url,
    "addresses": _address,
    "emoji": lambda rng: rng.choice(_EMOJI),
    "placeholders": lambda rng: rng.choice(_PLACEHOLDERS),
}


def plant(kind: str, pairs: pd.DataFrame, count: int) -> list[Planted]:
    """Make up to `count` cases of a kind in `ITEMS`. The same pairs always give the same cases.

    A name only ever replaces another name, so that kind may have no cases.
    """
    rng = random.Random(kind)
    rows = list(zip(pairs.source, pairs.target, strict=True))
    rng.shuffle(rows)
    find_slot = _shared_number if kind == "numbers" else _shared_name
    carriers = [(source, find_slot(source, target)) for source, target in rows]
    natural = [each for each in carriers if each[1]]
    if kind == "names":
        carriers = natural
    elif kind == "numbers" and natural:
        carriers = natural * count  # Such sentences are rare, so reuse them.

    planted = []
    for source, slot in carriers[: min(count, len(rows))]:
        item = ITEMS[kind](rng)
        if slot:
            text = source[: slot.start()] + item + source[slot.end() :]
        else:
            words = source.split()
            words.insert(rng.randint(0, len(words)), item)
            text = " ".join(words)
        planted.append(Planted(text, item))
    return [each for each in planted if each.source.count(each.item) == 1]


def _shared_number(source: str, target: str) -> re.Match[str] | None:
    shared = _WHOLE_NUMBER.findall(target)
    return next((each for each in _WHOLE_NUMBER.finditer(source) if each[0] in shared), None)


def _shared_name(source: str, target: str) -> re.Match[str] | None:
    shared = [word for word in _WORD.findall(target) if word.istitle()]
    return next((each for each in _WORD.finditer(source) if each[0] in shared), None)
