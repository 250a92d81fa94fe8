"""Cases for the behaviour checks: dev sentences with something planted in them.

An item replaces a name or a number that the source and its reference share, so the sentence stays
natural in any language, and the reference says where the item belongs. Nothing here uses the text
contract, which is what the cases test.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random
from typing import NamedTuple

import pandas as pd
from babel.numbers import format_decimal

from pocketmt.text.quantities import locale_of

_NAMES = ("Amaru", "Kenjiro", "Ingvild", "Farid Okafor", "Zsofia", "McIlroy", "iZettle")
_EMOJI = ("🙂", "🎉", "❤️", "👍🏽", "🇵🇪", "👩‍💻")
_PLACEHOLDERS = ("%@", "%1$@", "%s", "{name}", "{0}", "{{user}}")
_TAGS = (("<b>", "</b>"), ("**", "**"), ('<a href="/a?b=1">', "</a>"), ("[", "](/a)"))
_FRAMES = (("• ", ""), ("2) ", ""), ("<li>", "</li>"), ("→ ", " ★"), ("# ", ""), ("«", "»"))
_WHOLE_NUMBER = re.compile(r"(?<![\w.,:$€£\-])\d+(?![.,:\-]?\w| ?[$€£%]| \d)")
_NAME = re.compile(r"(?<![\w'’])[^\W\d_]{3,}(?![\w'’])")
_TOKEN = re.compile(r"\0|[^\W\u3040-\u9fff]+|\w")


class Slot(NamedTuple):
    """A name or number of a source, which the reference and the model's translation may share."""

    source: str
    start: int
    word: str
    translations: tuple[str, str]

    def filled(self, item: str) -> str:
        """The source, with `item` in place of the word."""
        return self.source[: self.start] + item + self.source[self.start + len(self.word) :]

    def holds(self, translation: str, item: str) -> bool:
        """Whether `item` stands once, next to a word that the slot's word is next to."""
        if not (found := _neighbours(translation, item)):
            return False
        expected = filter(None, (_neighbours(each, self.word) for each in self.translations))
        # The end is no evidence, since that is where a dropped item is put.
        return any(found[0] == left or (right and found[1] == right) for left, right in expected)


def _neighbours(text: str, item: str) -> tuple[str, str] | None:
    alone = rf"(?<![0-9A-Za-z])(?<![0-9][.,]){re.escape(item)}(?![0-9A-Za-z]|[.,][0-9])"
    marked, count = re.subn(alone, " \0 ", text)
    if count != 1:
        return None
    tokens = ["", *_TOKEN.findall(marked.casefold()), ""]
    at = tokens.index("\0")
    return tokens[at - 1], tokens[at + 1]


@dataclass(frozen=True)
class Planted:
    """A source, and the test of its translation."""

    source: str
    passes: Callable[[str], bool]
    glossary: dict[str, str] = field(default_factory=dict)


class Planter:
    """Makes cases from translated rows. The same rows always give the same cases."""

    def __init__(self, rows: pd.DataFrame, languages: Sequence[str]) -> None:
        self._locales = [locale_of(each) for each in languages]
        self._rows = list(rows.sample(frac=1, random_state=0).itertuples())
        self._names, self._numbers = (list(self._slots(each)) for each in (_NAME, _WHOLE_NUMBER))

    def cases(self, count: int) -> dict[str, list[Planted]]:
        """Up to `count` cases for each check."""
        makers: dict[str, tuple[Sequence, Callable]] = {
            "numbers": (self._numbers, self._quantity),
            "names": (self._names, lambda slot, rng: _copied(slot, rng.choice(_NAMES))),
            "urls": (self._names, lambda slot, rng: _copied(slot, _url(rng))),
            "addresses": (self._names, lambda slot, rng: _copied(slot, _address(rng))),
            "emoji": (self._names, lambda slot, rng: _copied(slot, rng.choice(_EMOJI))),
            "placeholders": (self._names, lambda x, rng: _copied(x, rng.choice(_PLACEHOLDERS))),
            "placement": (list(self._slot_pairs()), _two_items),
            "glossary": (self._names, _term),
            "markup": (self._names, _tagged),
            "frames": ([x for x in self._rows if x.source[:1].isalpha()], _framed),
        }
        return {
            name: [make(each, rng) for each in carriers[:count]]
            for name, (carriers, make) in makers.items()
            for rng in [Random(name)]
        }

    def _slots(self, pattern: re.Pattern[str]) -> Iterator[Slot]:
        for row in self._rows:
            yield from self._slots_of(row, pattern)[:1]

    def _slots_of(self, row: pd.Series, pattern: re.Pattern[str]) -> list[Slot]:
        slots = []
        for match in pattern.finditer(row.source):
            word, beside = match[0], _neighbours(row.source, match[0])
            is_alone = not re.search(rf"[A-Z]\w* {word}|{word} [A-Z]", row.source[1:])
            is_whole = word.isdigit() or (word.istitle() and is_alone)
            if is_whole and beside and any(beside) and _neighbours(row.target, word):
                slots.append(Slot(row.source, match.start(), word, (row.target, row.translation)))
        return slots

    def _slot_pairs(self) -> Iterator[list[Slot]]:
        for row in self._rows:
            slots = self._slots_of(row, _NAME) + self._slots_of(row, _WHOLE_NUMBER)
            if len(slots) > 1:
                yield sorted(slots, key=lambda slot: slot.start)[:2]

    def _quantity(self, slot: Slot, rng: Random) -> Planted:
        digits = rng.choice((rng.randrange(2, 10), rng.randrange(11, 10**7) | 1))
        value = Decimal(digits).scaleb(-rng.choice((0, 0, 2)))
        read, written = (format_decimal(value, locale=each) for each in self._locales)
        return Planted(slot.filled(read), lambda text: slot.holds(text, written))


def _copied(slot: Slot, item: str) -> Planted:
    return Planted(slot.filled(item), lambda text: slot.holds(text, item))


def _url(rng: Random) -> str:
    start = rng.choice(("https://example.com/a", "http://example.org/p?id=", "www.example.net/"))
    return f"{start}{rng.randrange(1000)}"


def _address(rng: Random) -> str:
    name = f"{rng.choice(_NAMES).split()[0].lower()}{rng.randrange(100)}"
    return rng.choice((f"{name}@example.com", f"@{name}"))


def _two_items(slots: list[Slot], rng: Random) -> Planted:
    """Two items, which must not change roles."""
    first, second = (
        str(rng.randrange(100 * at + 101, 100 * at + 200)) if slot.word.isdigit() else f"{{{at}}}"
        for at, slot in enumerate(slots)
    )
    source = slots[0]._replace(source=slots[1].filled(second)).filled(first)

    one, other = slots
    orders = {each.find(one.word) < each.find(other.word) for each in one.translations}

    def passes(text: str) -> bool:
        # Each is judged with the other's original word back in place.
        return (
            (text.find(first) < text.find(second)) in orders
            and one.holds(text.replace(second, other.word), first)
            and other.holds(text.replace(first, one.word), second)
        )

    return Planted(source, passes)


def _term(slot: Slot, rng: Random) -> Planted:
    number = rng.randrange(8)
    term, listed = f"zorvax {'kmpstvxz'[number]}elin", f"Quill {'BCDFGHJK'[number]}ond"
    return Planted(slot.filled(term), lambda text: slot.holds(text, listed), {term: listed})


def _tagged(slot: Slot, rng: Random) -> Planted:
    start, end = rng.choice(_TAGS)
    return _copied(slot, start + slot.word + end)


def _framed(row: pd.Series, rng: Random) -> Planted:
    """A bullet or the like must be kept, and change no word."""
    before, after = rng.choice(_FRAMES)
    return Planted(before + row.source + after, (before + row.translation + after).__eq__)
