"""Excel workbooks. A row's number is its line, and its file is named with its sheet."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document, check_zip
from pocketmt.corpus.readers.table import Record, read_grid
from pocketmt.corpus.rows import WARNING, NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

# openpyxl passes on whatever its zip and XML parsers raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, OSError)


class NotText(str):
    """A date or an error. What was typed into such a cell cannot be recovered."""


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    with damage_explained(document):
        yield from _read_sheets(document.name, open_sheets(document, settings), settings, notes)


@contextmanager
def damage_explained(document: Document) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{document.name} cannot be read as a workbook ({error}). "
            "Save it again as .xlsx, with no password."
        ) from None


def open_sheets(document: Document, settings: CorpusSettings) -> list[Any]:
    import openpyxl

    data = document.load()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_zip(archive, document.name, len(data))
    with warnings.catch_warnings(action="ignore"):  # About styles and other things not read.
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    if settings.sheet is None:
        return list(sheets)
    chosen = [sheet for sheet in sheets if sheet.title.casefold() == settings.sheet.casefold()]
    if not chosen:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise InputError(
            f"{document.name} has no sheet {settings.sheet!r}. Pass --sheet with one of {titles}."
        )
    return chosen


def _read_sheets(
    name: str, sheets: list[Any], settings: CorpusSettings, notes: list[str]
) -> Iterator[Row]:
    refusals: list[InputError] = []
    any_read = False
    for sheet in sheets:
        if sheet.sheet_state != "visible" and settings.sheet is None:
            notes.append(f"The hidden sheet {sheet.title!r} is skipped; --sheet reads it.")
            continue
        file = f"{name}[{sheet.title}]"
        decided: list[str] = []
        try:
            records = sheet_records(sheet)
            for row in read_grid(file, records, settings, decided, cells_can_shift=False):
                notes.extend(f"Sheet {sheet.title!r}: {note}" for note in decided)
                decided.clear()
                any_read = True
                if isinstance(row, Pair) and NotText in (type(row.source), type(row.target)):
                    text = f"{row.source}\t{row.target}"
                    yield Unreadable(row.line, "a cell holds a date or an error", text, file)
                else:
                    yield row._replace(file=file)
        except InputError as refusal:
            refusals.append(refusal)
    doubts = [refusal for refusal in refusals if not isinstance(refusal, NothingToRead)]
    if not any_read:
        raise (doubts or refusals or [NothingToRead(f"{name} has no visible sheet.")])[0]
    notes.extend(f"{WARNING}a sheet is skipped. {doubt}" for doubt in doubts)
    notes.extend(f"A sheet is skipped. {other}" for other in refusals if other not in doubts)


def sheet_records(sheet: Any) -> Iterator[Record]:
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        value = cell.value
        if value is None:
            return ""
        if cell.data_type in ("e", "d"):
            return NotText(value)
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int) and not cell.number_format.strip("0"):
            return str(value).zfill(len(cell.number_format))
        return str(unescape(str(value)))

    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    for line, cells in enumerate(sheet.iter_rows(), start=1):
        yield line, [text(cell) for cell in cells]
