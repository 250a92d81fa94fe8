"""Parsers for Apple's .strings and .stringsdict files."""

import re
from collections.abc import Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text, unescape
from pocketmt.corpus.readers.keyed import Entry
from pocketmt.corpus.readers.plurals import Choice, Message, fill_slots
from pocketmt.corpus.readers.xmlfile import Element, elements, restore_controls
from pocketmt.errors import InputError

FORMAT_KEY = "NSStringLocalizedFormatKey"

_GAP = r"(?:[\s\ufeff]++|//[^\n]*+|/\*.*?\*/)*+"
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_WORD = rf"{_QUOTED}|'(?:[^'\\]|\\.)*+'|(?:[\w.$:-]|/(?!\*))++"
_ENTRY = re.compile(rf"({_WORD}){_GAP}(?:={_GAP}({_WORD}){_GAP})?;+", re.DOTALL)
_SKIP = re.compile(_GAP, re.DOTALL)
# Xcode notes a storyboard's own text above each translation.
_STORYBOARD_NOTE = re.compile(rf'Class = "\w+"; [^\s=]+ = ({_QUOTED}); ObjectID', re.DOTALL)


def parse_strings(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[Entry]:
    """Yield each `"key" = "text";`. The file may also be a property list in XML."""
    text = Text(document, settings, notes).read()
    if text.lstrip().startswith("<"):
        yield from parse_stringsdict(document, settings, [])
        return
    counter, end = LineCounter(text), 0
    while (gap := _SKIP.match(text, end)) and (start := gap.end()) < len(text):
        if not (entry := _ENTRY.match(text, start)):
            raise InputError(
                f'{document.name}, line {counter.at(start)}, is not of the form "key" = "text";. '
                "Fix it; `plutil -lint` helps."
            )
        end, key = entry.end(), _unquote(entry[1])
        note = _STORYBOARD_NOTE.search(gap[0])
        original = _unquote(note[1]) if note else ""
        yield Entry(counter.at(start), key, _unquote(entry[2] or entry[1]), key, original)


def parse_stringsdict(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[Entry]:
    """Yield each key of a property list, with its plural rules put into their sentence."""
    for root in elements(document, ("plist",), settings, notes):
        for key, value in _items(root.find("dict")):
            if value.tag in ("string", "dict"):
                yield Entry(value.getprevious().sourceline, key, _message(value), key)


def _unquote(word: str) -> str:
    return unescape(word[1:-1]) if word[0] in "\"'" else word


def _items(dictionary: Element | None) -> Iterator[tuple[str, Element]]:
    for key in () if dictionary is None else dictionary.iterfind("key"):
        if (value := key.getnext()) is not None:
            yield restore_controls(key.text or ""), value


def _message(value: Element) -> Message:
    if value.tag != "dict":
        return restore_controls(value.text or "")
    items = dict(_items(value))
    if FORMAT_KEY in items:
        template = _message(items.pop(FORMAT_KEY))
        slots = {name: _choice(name, rule) for name, rule in items.items()}
        return fill_slots(template, lambda slot: slots.get(slot[2]))
    # The whole string varies, by device or by width.
    return next((_choice(name, rule) for name, rule in items.items()), "")


def _choice(name: str, rule: Element) -> Choice:
    cases = {case: x for case, x in _items(rule) if not case.startswith("NSString")}
    return Choice(name, {case: _message(each) for case, each in cases.items()})
