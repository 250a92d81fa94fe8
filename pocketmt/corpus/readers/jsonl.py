"""Rows in JSON: one to a line, as in Hugging Face's datasets, or in an array, which an object
may wrap.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.columns import fold, named_columns
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text
from pocketmt.corpus.readers import i18n
from pocketmt.corpus.readers.table import SAMPLE_ROWS, select_columns
from pocketmt.corpus.readers.trees import (
    DECODER,
    Path,
    invalid_json,
    json_values,
    plain_json,
    too_deep,
)
from pocketmt.corpus.rows import NotACorpus, NothingToRead, Pair, Row, Unreadable

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_Record = tuple[int, dict[str, Any] | None, str]


def read_objects(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[_Record]:
    """Yield each record's line, its fields (None if it is not an object), and its raw text."""
    text = Text(document, settings, notes)
    top = "".join(islice(text, 2)).strip()
    is_whole = re.match(r"\[\s*[{/]|\{[ \t]*[\n/]|/[/*][^{]*(?:\Z|\{\s*\n|\[\s*\{)", top) or (
        top.startswith("{") and _is_unended(top)
    )
    return _objects(text.read(), document.name, settings) if is_whole else _lines(text)


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read pairs from JSON objects, choosing the two fields as for a table's columns."""
    name = document.name
    records = read_objects(document, settings, notes)
    sample = list(islice(records, SAMPLE_ROWS))
    objects = [fields for _, fields, _ in sample if fields]
    if not objects:
        raise (NotACorpus if sample else NothingToRead)(
            f"{name} holds no JSON objects. Each line should look like "
            f'{{"{settings.source}": "…", "{settings.target}": "…"}}; or check --format.'
        )
    if len(sample) == 1 and _is_catalogue(name, objects[0], settings):
        yield from i18n.read_json(document, settings, [])
        return
    source, target = _choose_fields(name, objects, settings, notes)
    for line, fields, raw in chain(sample, records):
        if fields is None:
            yield Unreadable(line, "not a JSON object", raw)
        elif source not in fields or target not in fields:
            yield Unreadable(line, "a field is missing", raw)
        elif (one := _text(fields[source])) is None or (other := _text(fields[target])) is None:
            yield Unreadable(line, "a field is not text", raw)
        else:
            yield Pair(line, one, other)


def holds_pairs(document: Document, settings: CorpusSettings) -> bool:
    """Whether it is rows of pairs, and no catalogue. Raises if its rows' languages are unclear."""
    objects = [x for _, x, _ in islice(read_objects(document, settings, []), SAMPLE_ROWS) if x]
    return len(objects) > 1 and bool(_choose_fields(document.name, objects, settings, []))


def _choose_fields(
    name: str, objects: Sequence[dict[str, Any]], settings: CorpusSettings, notes: list[str]
) -> list[str]:
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    cells = [[_text(fields.get(key)) or "" for key in keys] for fields in objects]
    return [keys[index] for index in select_columns(name, keys, cells, settings, notes)]


def _is_catalogue(name: str, fields: dict[str, Any], settings: CorpusSettings) -> bool:
    """Whether a file's only object is keys and texts, rather than one row."""
    texts = [key for key, value in fields.items() if isinstance(value, str)]
    sides = named_columns(texts, settings)
    is_row = all(len(side) == 1 for side in sides) and not naming.sides(name, settings)
    return not (is_row or settings.columns or naming.format_of(name) == "jsonl")


def _is_unended(top: str) -> bool:
    """Whether the first line is the whole file, or opens something that goes on below."""
    first, _, rest = top.partition("\n")
    ending = first.rstrip()[-1]
    return not rest or ending == "[" or (ending in "{," and not rest.lstrip().startswith("{"))


def _lines(text: Text) -> Iterator[_Record]:
    for line, raw in enumerate(text.lines(), start=1):
        if raw := raw.strip().lstrip("\ufeff"):
            try:
                yield line, _fields(DECODER.decode(raw.removesuffix(","))), raw
            except (ValueError, RecursionError):
                yield line, None, raw


def _objects(text: str, name: str, settings: CorpusSettings) -> Iterator[_Record]:
    text = plain_json(text)
    counter, end = LineCounter(text), 0
    try:
        while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
            is_first = not end and "[" not in gap[0]
            value, end = DECODER.raw_decode(text, start)
            if is_first and not text[end:].strip() and (wrapped := _wrapped_rows(text, name)):
                for start in wrapped:
                    value, stop = DECODER.raw_decode(text, start)
                    row = dict(enumerate(value, 1)) if isinstance(value, list) else value
                    yield counter.at(start), _fields(row), text[start:stop]
            else:
                yield counter.at(start), _fields(value), text[start:end]
    except json.JSONDecodeError as error:
        # A tool's settings may be looser still, and are no reason to stop reading a folder.
        keys = list(set(re.findall(r'"([^"\n]{1,40})"\s*:', text[:10_000])))
        if text.lstrip().startswith("[") or all(named_columns(keys, settings)):
            raise invalid_json(name, error) from None
        raise NotACorpus(str(invalid_json(name, error))) from None
    except RecursionError:
        raise too_deep(name) from None


def _wrapped_rows(text: str, name: str) -> list[int]:
    """Where each item starts, if most of an object is rows, in one list or in several."""
    starts: dict[Path, list[int]] = {}
    sizes, total = Counter[Path](), 0
    for path, position, token in json_values(text, name):
        total += 1
        if at := next((at for at, step in enumerate(path) if isinstance(step, int)), 0):
            sizes[path[:at]] += 1
            if len(path) == at + 1 and (token in ("{", "[") or path[:at] in starts):
                starts.setdefault(path[:at], []).append(position)
    firsts = {path: DECODER.raw_decode(text, found[0])[0] for path, found in starts.items()}
    fields = {path: set(row) if isinstance(row, dict) else {""} for path, row in firsts.items()}
    longest = max(starts, key=sizes.__getitem__, default=())
    alike = [
        path
        for path in starts
        if len(fields[path] & fields[longest]) > 1 or fields[path] == fields[longest]
    ]
    is_most = sum(sizes[path] for path in alike) > total / 2
    return sorted(start for path in alike for start in starts[path]) if is_most else []


def _fields(value: Any, prefix: str = "") -> dict[str, Any] | None:
    """An object's values by dotted path, such as `translation.es`."""
    if not isinstance(value, dict):
        return None
    fields = {}
    for key, item in value.items():
        path = prefix + fold(unicodedata.normalize("NFC", str(key)))
        if isinstance(item, dict):
            fields.update(_fields(item, f"{path}.") or {})
        else:
            fields[path] = item
    return fields


def _text(value: Any) -> str | None:
    if value is None:
        return ""
    return value if isinstance(value, str) else None
