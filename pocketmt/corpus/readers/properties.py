"""Parsers for files with a key and its text on each line."""

from collections.abc import Iterator

import javaproperties

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.readers.keyed import Entry
from pocketmt.corpus.readers.plurals import parse_icu
from pocketmt.errors import InputError

# The library takes quadratic time over one value's lines.
_MAX_CONTINUED_LINES = 1000


def parse(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Entry]:
    """Yield the entries of a Java properties file."""
    text, continued = Text(document, settings, notes), 0
    for number, raw in enumerate(text.lines(), start=1):
        if (continued := continued + 1 if raw.endswith("\\") else 0) > _MAX_CONTINUED_LINES:
            raise InputError(
                f"{document.name}, line {number}, continues a value over the limit of "
                f"{_MAX_CONTINUED_LINES:,} lines. Split the value."
            )
    line = 1
    try:
        for item in javaproperties.parse(text.read()):
            if isinstance(item, javaproperties.KeyValue):
                # MessageFormat doubles apostrophes, and is used only where there are arguments.
                value = item.value.replace("''", "'") if "{0" in item.value else item.value
                yield Entry(line, item.key, parse_icu(value), item.key)
            line += item.source.count("\n")
    except javaproperties.InvalidUEscapeError as error:
        raise InputError(
            f"{document.name}, line {line}, has the invalid escape {error.escape}. "
            "Write a backslash as \\\\."
        ) from None


def parse_tabbed(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Entry]:
    """Yield each line's id, and the text after its tab."""
    for number, line in enumerate(Text(document, settings, notes).lines(), start=1):
        key, tab, text = line.partition("\t")
        if line.strip():
            yield Entry(number, key.strip(), text) if tab else Entry(number, f"\t{line}", line)
