"""JSON Lines, flat or nested as in Hugging Face's datasets; also a JSON array of such objects."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.columns import fold
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text, line_at
from pocketmt.corpus.readers.table import SAMPLE_ROWS, select_columns
from pocketmt.corpus.rows import NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

# Numbers stay as they were written, so that 1.50 is not turned into 1.5.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_Record = tuple[int, dict[str, Any] | None, str]


def read_objects(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[_Record]:
    """Yield each record's line, its fields (None if it is not an object), and its raw text."""
    text = Text(document, settings, notes)
    multiline = re.match(r"\s*(\[\s*\{|\{ *\n)", "".join(islice(text, 2)))
    return _objects(text.read(), document.name) if multiline else _lines(text)


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read pairs from JSON objects, choosing the two fields as for a table's columns."""
    name = document.name
    records = read_objects(document, settings, notes)
    sample = list(islice(records, SAMPLE_ROWS))
    objects = [fields for _, fields, _ in sample if fields]
    if not objects:
        raise NothingToRead(
            f"{name} holds no JSON objects. Each line should look like "
            f'{{"{settings.source}": "…", "{settings.target}": "…"}}; or check --format.'
        )
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    cells = [[_text(fields.get(key)) or "" for key in keys] for fields in objects]
    source, target = (keys[index] for index in select_columns(name, keys, cells, settings, notes))
    for line, fields, raw in chain(sample, records):
        if fields is None:
            yield Unreadable(line, "not a JSON object", raw)
        elif source not in fields or target not in fields:
            yield Unreadable(line, "a field is missing", raw)
        elif (one := _text(fields[source])) is None or (other := _text(fields[target])) is None:
            yield Unreadable(line, "a field is not text", raw)
        else:
            yield Pair(line, one, other)


def _lines(text: Text) -> Iterator[_Record]:
    for line, raw in enumerate(text.lines(), start=1):
        if raw := raw.strip().lstrip("\ufeff"):
            try:
                yield line, _fields(_DECODER.decode(raw.removesuffix(","))), raw
            except (ValueError, RecursionError):
                yield line, None, raw


def _objects(text: str, name: str) -> Iterator[_Record]:
    counter, end = LineCounter(text), 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
            yield counter.at(start), _fields(value), text[start:end]
        except (ValueError, RecursionError) as error:
            line = line_at(text, getattr(error, "pos", start))
            raise InputError(
                f"{name} is not valid JSON at line {line}. Fix it, or export it again."
            ) from None


def _fields(value: Any, prefix: str = "") -> dict[str, Any] | None:
    """An object's values by dotted path, such as `translation.es`."""
    if not isinstance(value, dict):
        return None
    fields = {}
    for key, item in value.items():
        path = prefix + fold(unicodedata.normalize("NFC", key))
        if isinstance(item, dict):
            fields.update(_fields(item, f"{path}.") or {})
        else:
            fields[path] = item
    return fields


def _text(value: Any) -> str | None:
    if value is None:
        return ""
    return value if isinstance(value, str) else None
