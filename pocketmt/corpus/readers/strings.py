"""Apple's .strings files, one per language, joined by key."""

import re
from collections.abc import Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text, unescape
from pocketmt.corpus.readers.aligned import no_partner
from pocketmt.corpus.readers.catalogue import UNTRANSLATED
from pocketmt.corpus.rows import NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

_GAP = r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+"
_WORD = r'"(?:[^"\\]|\\.)*+"|[\w.$:-]++'
_ENTRY = re.compile(rf"({_WORD}){_GAP}(?:={_GAP}({_WORD}){_GAP})?;", re.DOTALL)
_SKIP = re.compile(_GAP, re.DOTALL)


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Pair the values that have the same key in the document and its partner."""
    if (partner := document.partner) is None:
        # Apps often leave a table untranslated, which should not stop the others being read.
        raise NothingToRead(no_partner(document, settings))
    sides: list[dict[str, tuple[int, str]]] = []
    for side in (document, partner):
        entries: dict[str, tuple[int, str]] = {}
        for line, key, value in _entries(side, settings, notes):
            if key in entries:
                earlier_line, earlier = entries[key]
                yield Unreadable(earlier_line, "its key is set again later", earlier, side.name)
            entries[key] = line, value
        sides.append(entries)
    sources, targets = sides
    notes.append(f"Paired by key with {partner.name}.")
    for key, (line, value) in sources.items():
        if key in targets:
            yield Pair(line, value, targets.pop(key)[1])
        else:
            yield Unreadable(line, UNTRANSLATED, value)
    for line, value in targets.values():
        yield Unreadable(line, UNTRANSLATED, value, partner.name)


def _entries(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[tuple[int, str, str]]:
    text = Text(document, settings, notes).read()
    counter, end = LineCounter(text), 0
    while (gap := _SKIP.match(text, end)) and (start := gap.end()) < len(text):
        if not (entry := _ENTRY.match(text, start)):
            raise InputError(
                f'{document.name}, line {counter.at(start)}, is not of the form "key" = "text";. '
                "Fix it. A compiled file must first be converted with `plutil`."
            )
        end = entry.end()
        yield counter.at(start), _unquote(entry[1]), _unquote(entry[2] or entry[1])


def _unquote(word: str) -> str:
    return unescape(word[1:-1]) if word.startswith('"') else word
