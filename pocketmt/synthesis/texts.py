"""The texts of a monolingual file: its lines, or one column of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice

import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.readers import delimited, jsonl, xlsx
from pocketmt.corpus.readers.registry import find_format
from pocketmt.corpus.readers.table import SAMPLE_ROWS, Record
from pocketmt.errors import InputError

Texts = Iterator[tuple[int, str]]
"""Each text's line, and the text."""
_Fields = tuple[int, Mapping[str, object]]

_LONGEST_HEADING = 3


def read_texts(document: Document, settings: CorpusSettings, notes: list[str]) -> Texts:
    """Yield the texts, and add what was detected about the file to `notes`."""
    kind = find_format(document, settings)
    if kind == "aligned" or (
        kind == "tsv" and not (settings.format or naming.format_of(document.name))
    ):
        return enumerate(Text(document, settings, notes).lines(), 1)
    if kind in ("csv", "tsv"):
        rows = _under_header(_records(document, settings, notes))
    elif kind == "xlsx":
        rows = _workbook_rows(document, settings, notes)
    elif kind == "jsonl":
        rows = ((line, x or {}) for line, x, _ in jsonl.read_objects(document, settings, notes))
    elif kind == "parquet":
        rows = _parquet_rows(document)
    else:
        raise InputError(
            f"{document.name} is {kind}, and --monolingual takes lines of text, or a table in CSV, "
            "TSV, xlsx, JSON Lines or Parquet. If it holds pairs, give it as --corpus or --domain."
        )
    return _one_column(document.name, rows, settings.text_column, notes)


def _records(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Record]:
    """The first line tells the delimiter. In one column, commas are a part of the text."""
    first = next(filter(str.strip, Text(document, settings, []).lines()), "")
    is_tsv = naming.format_of(document.name) == "tsv"
    delimiter = settings.delimiter or ("\t" if is_tsv else max(",;\t|", key=first.count))
    records = delimited.read_records(
        document, settings.model_copy(update={"delimiter": delimiter}), notes
    )
    top = list(islice(records, SAMPLE_ROWS))
    widths = [len(cells) for _, cells in top if "".join(cells).strip()]
    is_one_column = widths and (widths[0] == 1 or widths.count(widths[0]) <= len(widths) / 2)
    for line, cells in chain(top, records):
        yield line, [delimiter.join(cells)] if is_one_column else cells


def _under_header(records: Iterator[Record]) -> Iterator[_Fields]:
    """A first row of a few words a cell, none ending as a sentence does, names the columns."""
    filled = (record for record in records if "".join(record[1]).strip())
    line, first = next(filled, (0, []))
    is_header = all(
        len(cell.split()) <= _LONGEST_HEADING and not cell.rstrip().endswith(tuple(".!?。"))
        for cell in first
    )
    names = dict(enumerate(map(str.strip, first))) if is_header else {}
    for number, cells in filled if is_header else chain([(line, first)], filled):
        yield number, {names.get(at) or str(at + 1): cell for at, cell in enumerate(cells)}


def _workbook_rows(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[_Fields]:
    with xlsx.damage_explained(document):
        for sheet in xlsx.open_sheets(document, settings, notes):
            yield from _under_header(xlsx.sheet_records(sheet))


def _parquet_rows(document: Document) -> Iterator[_Fields]:
    try:
        batches = pq.ParquetFile(pa.BufferReader(document.load())).iter_batches()
        yield from enumerate(chain.from_iterable(each.to_pylist() for each in batches), 1)
    except (pa.ArrowException, OSError):
        raise InputError(f"{document.name} cannot be read as Parquet. Export it again.") from None


def _one_column(name: str, rows: Iterator[_Fields], wanted: str | None, notes: list[str]) -> Texts:
    top, sizes = list(islice(rows, SAMPLE_ROWS)), Counter[str]()
    for _, fields in top:
        sizes.update({key: _amount(x) for key, x in fields.items() if isinstance(x, str)})
    if not sizes:
        return
    names = {key.casefold(): key for key in sizes}
    if wanted and wanted.casefold() not in names:
        listed = ", ".join(repr(key[:30]) for key in islice(sizes, 20))
        raise InputError(
            f"{name} has no column {wanted!r}. Set corpus.text_column to one of {listed}."
        )
    column = names[wanted.casefold()] if wanted else sizes.most_common(1)[0][0]
    notes.append(f"The text is in the column {column[:30]!r}; corpus.text_column overrides this.")
    for line, fields in chain(top, rows):
        yield line, text if isinstance(text := fields.get(column), str) else ""


def _amount(text: str) -> int:
    """An address or an id can be longer than a review, but has no spaces and is plain ASCII."""
    return len(text) if " " in text or not text.isascii() else min(1, len(text))
