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
from pocketmt.corpus.rows import WARNING, NotACorpus, NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

# openpyxl passes on whatever its zip and XML parsers raise.
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    ValueError,
    TypeError,
    SyntaxError,
    OSError,
)


class NotText(str):
    """A date or an error. What was typed into such a cell cannot be recovered."""


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read the pairs of every visible sheet, or of the one that --sheet names."""
    with damage_explained(document):
        yield from _read_sheets(
            document.name, open_sheets(document, settings, notes), settings, notes
        )


@contextmanager
def damage_explained(document: Document) -> Iterator[None]:
    """Turn the many errors that a corrupt workbook raises into one `InputError`."""
    try:
        yield
    except _CORRUPTION_ERRORS as error:
        raise InputError(
            f"{document.name} cannot be read as a workbook ({error}). "
            "Save it again as .xlsx, with no password."
        ) from None


def open_sheets(document: Document, settings: CorpusSettings, notes: list[str]) -> list[Any]:
    """Return the visible openpyxl worksheets, or the one that --sheet names."""
    import openpyxl

    data = document.load()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_zip(archive, document.name, len(data))
    with warnings.catch_warnings(action="ignore"):  # About styles and other things not read.
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    if settings.sheet is None:
        hidden = [sheet for sheet in sheets if sheet.sheet_state != "visible"]
        notes += [f"The hidden sheet {s.title!r} is skipped; --sheet reads it." for s in hidden]
        return [sheet for sheet in sheets if sheet not in hidden]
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
    errors: list[InputError] = []
    any_read = False
    for sheet in sheets:
        file = f"{name}[{sheet.title}]"
        sheet_notes: list[str] = []
        try:
            records = sheet_records(sheet)
            for row in read_grid(file, records, settings, sheet_notes, cells_can_shift=False):
                notes.extend(f"Sheet {sheet.title!r}: {note}" for note in sheet_notes)
                sheet_notes.clear()
                any_read = True
                if isinstance(row, Pair) and NotText in (type(row.source), type(row.target)):
                    text = f"{row.source}\t{row.target}"
                    yield Unreadable(row.line, "a cell holds a date or an error", text, file)
                else:
                    yield row._replace(file=file)
        except InputError as error:
            errors.append(error)
    problems = [error for error in errors if not isinstance(error, NothingToRead)]
    errors.sort(key=lambda error: not isinstance(error, NotACorpus))
    if not any_read:
        raise (problems or errors or [NothingToRead(f"{name} has no visible sheet.")])[0]
    notes.extend(f"{WARNING}a sheet is skipped. {problem}" for problem in problems)
    notes.extend(f"A sheet is skipped. {other}" for other in errors if other not in problems)


def sheet_records(sheet: Any) -> Iterator[Record]:
    """Yield a sheet's rows as text, keeping the leading zeros that Excel shows."""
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
