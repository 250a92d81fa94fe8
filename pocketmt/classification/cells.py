"""Reading the text and label of every row of a CSV, TSV, xlsx, JSON Lines or Parquet file."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers import delimited, jsonl, xlsx
from pocketmt.corpus.readers.registry import find_format
from pocketmt.corpus.readers.table import SAMPLE_ROWS, Record
from pocketmt.corpus.rows import WARNING, Unreadable
from pocketmt.errors import InputError

_TITLE_ROWS = 20


class Columns(NamedTuple):
    """The columns to read, each given by name or by number from 1."""

    text: str
    label: str


class Labelled(NamedTuple):
    """A text and its label. `file` is set for a worksheet."""

    line: int
    text: str
    label: str
    file: str | None = None


Rows = Iterator[Labelled | Unreadable]


def read_cells(
    document: Document, columns: Columns, settings: CorpusSettings, notes: list[str]
) -> Rows:
    """Yield the document's rows, and add what was detected about the file to `notes`."""
    match find_format(document, settings):
        case "csv" | "tsv":
            records = delimited.read_records(document, settings, notes)
            return _read_grid(document.name, records, columns, notes, cells_can_shift=True)
        case "xlsx":
            return _read_workbook(document, columns, settings, notes)
        case "jsonl":
            return _read_objects(document, columns, settings, notes)
        case "parquet":
            return _read_parquet(document, columns)
    raise InputError(
        f"{document.name} is not CSV, TSV, JSON Lines, Parquet or xlsx. Export it as one of "
        "those, or pass --format."
    )


def _read_grid(
    name: str, records: Iterator[Record], columns: Columns, notes: list[str], cells_can_shift: bool
) -> Rows:
    filled = (record for record in records if "".join(record[1]).strip())
    top = list(islice(filled, SAMPLE_ROWS))
    if not top:
        raise InputError(f"{name} is empty. Export or download it again.")
    at = _header_row(name, [cells for _, cells in top], columns)
    header, body = ([], top) if at is None else (_fold(top[at][1]), top[at + 1 :])
    if all(each.isdecimal() for each in _fold(columns)):
        notes.append("There is no header." if at is None else f"Line {top[at][0]} is the header.")
    for line, cells in top[: at or 0]:
        yield Unreadable(line, "above the header", "\t".join(cells))

    lengths = [len(cells) for _, cells in body]
    width = max(len(header), max(set(lengths), key=lengths.count, default=0))
    text, label = _column_indices(name, header + [""] * (width - len(header)), columns)
    for line, cells in chain(body, filled):
        if cells_can_shift and len(cells) <= max(text, label):
            yield Unreadable(line, "too few fields", "\t".join(cells))
        elif cells_can_shift and "".join(cells[width:]).strip():
            yield Unreadable(line, "too many fields", "\t".join(cells))
        elif header and _fold(cells) == header:
            yield Unreadable(line, "the header again", "\t".join(cells))
        else:
            cells = [*cells, *[""] * width]
            if xlsx.NotText in (type(cells[text]), type(cells[label])):
                yield Unreadable(line, "a cell holds a date or an error", "\t".join(cells).strip())
            else:
                yield Labelled(line, cells[text], cells[label])


def _header_row(name: str, rows: Sequence[Sequence[str]], columns: Columns) -> int | None:
    """Find the header, which may be below title rows. Numbered columns do not need one."""
    names = {each for each in _fold(columns) if not each.isdecimal()}
    if not names:
        # If the first row is data, its label occurs again.
        labels = ["".join(cells[int(columns.label) - 1 :][:1]).strip() for cells in rows]
        first = next((at for at, label in enumerate(labels) if label), None)
        return first if first is not None and labels.count(labels[first]) == 1 else None
    for at, cells in enumerate(rows[:_TITLE_ROWS]):
        if names <= set(_fold(cells)):
            return at
    likeliest = max(rows[:_TITLE_ROWS], key=lambda cells: sum(map(bool, cells)))
    raise _no_such_column(name, likeliest, columns)


def _read_workbook(
    document: Document, columns: Columns, settings: CorpusSettings, notes: list[str]
) -> Rows:
    errors, any_read = [], False
    with xlsx.damage_explained(document):
        for sheet in xlsx.open_sheets(document, settings, notes):
            file, records = f"{document.name}[{sheet.title}]", xlsx.sheet_records(sheet)
            try:
                for row in _read_grid(file, records, columns, notes, cells_can_shift=False):
                    any_read = True
                    yield row._replace(file=file)
            except InputError as error:
                errors.append(error)
    if errors and not any_read:
        raise errors[0]
    notes.extend(f"{WARNING}a sheet is skipped. {error}" for error in errors)


def _read_objects(
    document: Document, columns: Columns, settings: CorpusSettings, notes: list[str]
) -> Rows:
    records = jsonl.read_objects(document, settings, notes)
    top = list(islice(records, SAMPLE_ROWS))
    keys = list(dict.fromkeys(key for _, fields, _ in top for key in fields or ()))
    if not keys:
        raise InputError(f"{document.name} holds no JSON objects. Put one on each line.")
    wanted = [keys[index] for index in _column_indices(document.name, keys, columns)]
    for line, fields, raw in chain(top, records):
        if fields is None:
            yield Unreadable(line, "not a JSON object", raw)
        else:
            yield _make_row(line, *map(fields.get, wanted))


def _read_parquet(document: Document, columns: Columns) -> Rows:
    try:
        table = pq.read_table(pa.BufferReader(document.load())).flatten()
        indices = _column_indices(document.name, table.column_names, columns)
        values = [table[index].to_pylist() for index in indices]
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{document.name} cannot be read as Parquet ({error}). Export it again."
        ) from None
    for line, (text, label) in enumerate(zip(*values, strict=True), start=1):
        yield _make_row(line, text, label)


def _make_row(line: int, text: Any, label: Any) -> Labelled | Unreadable:
    if isinstance(text, list | dict) or isinstance(label, list | dict):
        return Unreadable(line, "a field holds several values", f"{text}\t{label}")
    return Labelled(line, _as_text(text), _as_text(label))


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)


def _column_indices(name: str, header: Sequence[str], columns: Columns) -> tuple[int, int]:
    text, label = (_column_index(header, wanted) for wanted in _fold(columns))
    if text is None or label is None:
        raise _no_such_column(name, header, columns)
    if text == label:
        raise InputError("--text-column and --label-column are one column. Give two.")
    for wanted in _fold(columns):
        if not wanted.isdecimal() and _fold(header).count(wanted) > 1:
            raise InputError(f"{name} has two columns called {wanted!r}. Give its number instead.")
    return text, label


def _column_index(header: Sequence[str], wanted: str) -> int | None:
    if wanted.isdecimal():
        return int(wanted) - 1 if 0 < int(wanted) <= len(header) else None
    names = _fold(header)
    return names.index(wanted) if wanted in names else None


def _no_such_column(name: str, header: Sequence[str], columns: Columns) -> InputError:
    flags = zip(("--text-column", "--label-column"), columns, _fold(columns), strict=True)
    flag, given = next((f, g) for f, g, wanted in flags if _column_index(header, wanted) is None)
    found = ", ".join(repr(cell.strip()[:30]) for cell in header[:20] if cell.strip())
    return InputError(
        f"{name} has no column {given!r}. Give {flag} {f'one of {found}, or ' if found else ''}"
        f"a number from 1 to {len(header)}."
    )


def _fold(cells: Sequence[str]) -> list[str]:
    return [" ".join(unicodedata.normalize("NFC", cell).casefold().split()) for cell in cells]
