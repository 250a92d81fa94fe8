"""The texts of a monolingual file: its lines, or one column of a table."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from pocketmt.corpus.rows import Unreadable
from pocketmt.errors import InputError

Texts = Iterator[tuple[int, str] | Unreadable]
"""Each text with its line, and the rows that have none."""
_Fields = tuple[int, Mapping[str, object]] | Unreadable

_LONGEST_HEADING = 6


def read_texts(document: Document, settings: CorpusSettings, notes: list[str]) -> Texts:
    """Yield the texts, and add what was detected about the file to `notes`."""
    kind = find_format(document, settings)
    if kind == "aligned" or (
        kind == "tsv" and not (settings.format or naming.format_of(document.name))
    ):
        return enumerate(Text(document, settings, notes).lines(), 1)
    if kind in ("csv", "tsv"):
        rows = _under_header(_records(document, settings, notes), settings, notes)
    elif kind == "xlsx":
        rows = _workbook_rows(document, settings, notes)
    elif kind == "jsonl":
        objects = jsonl.read_objects(document, settings, notes)
        rows = ((n, x) if x else Unreadable(n, "not a JSON object", raw) for n, x, raw in objects)
    elif kind == "parquet":
        rows = _parquet_rows(document)
    else:
        raise InputError(
            f"{document.name} is {kind}, and --monolingual takes lines of text, or a table in CSV, "
            "TSV, xlsx, JSON Lines or Parquet. If it holds pairs, give it as --corpus or --domain."
        )
    return _one_column(document.name, rows, settings.text_column, notes)


def _records(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Record]:
    """A first line with no delimiter means one column. A comma before a space is text."""
    first = next(filter(str.strip, Text(document, settings, []).lines()), "")
    allowed = "\t" if naming.format_of(document.name) == "tsv" else ",;\t|"
    found = Counter(re.findall(f"[{allowed}](?! )", first))
    delimiter = settings.delimiter or max(allowed, key=found.__getitem__)
    own = settings.model_copy(update={"delimiter": delimiter})
    for line, cells in delimited.read_records(document, own, notes):
        yield line, cells if found or settings.delimiter else [delimiter.join(cells)]


def _under_header(
    records: Iterator[Record], settings: CorpusSettings, notes: list[str], can_shift: bool = True
) -> Iterator[_Fields]:
    """Name each row's cells. If cells `can_shift`, a row with too many is set aside."""
    filled = (record for record in records if "".join(record[1]).strip())
    line, first = next(filled, (0, []))
    names = [cell.strip() for cell in first] if _is_header(first, settings.text_column) else []
    notes.append(f"Line {line} is the header." if names else "There is no header.")
    for number, cells in filled if names else chain([(line, first)], filled):
        if can_shift and "".join(cells[len(first) :]).strip():
            yield Unreadable(number, "too many fields", "\t".join(cells))
        else:
            yield (
                number,
                {"".join(names[at : at + 1]) or str(at + 1): x for at, x in enumerate(cells)},
            )


def _is_header(cells: Sequence[str], wanted: str | None) -> bool:
    """Headings are short, and are no sentences or numbers. A lone one is a single word."""
    if wanted and wanted.casefold() in (cell.strip().casefold() for cell in cells):
        return True
    longest = _LONGEST_HEADING if len(cells) > 1 else 1
    return not any(len(x.split()) > longest or re.search(r"^\s*\d|[.!?。]\s*$", x) for x in cells)


def _workbook_rows(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[_Fields]:
    with xlsx.damage_explained(document):
        for sheet in xlsx.open_sheets(document, settings, notes):
            yield from _under_header(xlsx.sheet_records(sheet), settings, notes, can_shift=False)


def _parquet_rows(document: Document) -> Iterator[_Fields]:
    try:
        batches = pq.ParquetFile(pa.BufferReader(document.load())).iter_batches()
        yield from enumerate(chain.from_iterable(each.to_pylist() for each in batches), 1)
    except (pa.ArrowException, OSError):
        raise InputError(f"{document.name} cannot be read as Parquet. Export it again.") from None


def _one_column(name: str, rows: Iterator[_Fields], wanted: str | None, notes: list[str]) -> Texts:
    top, sizes = list(islice(rows, SAMPLE_ROWS)), Counter[str]()
    for _, fields in (row for row in top if not isinstance(row, Unreadable)):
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
    for row in chain(top, rows):
        if isinstance(row, Unreadable):
            yield row
        elif isinstance(text := row[1].get(column), str) and text.strip():
            yield row[0], text
        else:
            yield Unreadable(row[0], "no text in the column", "\t".join(map(str, row[1].values())))


def _amount(text: str) -> int:
    """An address or an id can be longer than a review, but has no spaces and is plain ASCII."""
    return len(text) if " " in text or not text.isascii() else min(1, len(text))
