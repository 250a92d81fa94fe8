"""Parsers for files with a key and its text on each line."""

import re
from collections.abc import Iterator

import javaproperties

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.keys import KEY_HEADINGS
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.readers.catalogue import marked
from pocketmt.corpus.readers.delimited import read_records
from pocketmt.corpus.readers.keyed import Entry
from pocketmt.corpus.readers.plurals import parse_icu
from pocketmt.corpus.readers.sniffing import keyed_header, top
from pocketmt.errors import InputError

# The library takes quadratic time over one value's lines.
_MAX_CONTINUED_LINES = 1000
_DELIMITER = re.compile(r'^"?[\w.:#/-]++"?([\t,;|])', re.MULTILINE)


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
                has_arguments = re.search(r"\{\d", item.value)
                value = item.value.replace("''", "'") if has_arguments else item.value
                yield Entry(line, item.key, parse_icu(value), item.key)
            line += item.source.count("\n")
    except javaproperties.InvalidUEscapeError as error:
        raise InputError(
            f"{document.name}, line {line}, has the invalid escape {error.escape}. "
            "Write a backslash as \\\\."
        ) from None


def parse_table(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Entry]:
    """Yield the rows of a table whose first column is ids, and whose second is their texts."""
    found, header = _DELIMITER.search(top(document)), keyed_header(document)
    delimiter = settings.delimiter or (header[0] if header else found[1] if found else "\t")
    records = read_records(document, settings.model_copy(update={"delimiter": delimiter}), notes)
    filled = (record for record in records if "".join(record[1]).strip())
    width = 0
    for index, (line, cells) in enumerate(filled):
        key, *rest = cells
        width = width or len(cells)
        if header and (width > 2 or header[1]):
            # In a row of another width, the text cannot be told from the notes.
            is_whole = max(header[1:]) < len(cells) <= width
            key, rest = (
                (cells[header[1]], [cells[header[2]]]) if is_whole else (" ".join(cells), [])
            )
        if not rest:
            yield Entry(
                line, f"\0{line}", marked(key, f"too {'many' if cells[width:] else 'few'} fields")
            )
        elif index or key.strip().casefold() not in KEY_HEADINGS:
            yield Entry(line, key.strip(), delimiter.join(rest))
