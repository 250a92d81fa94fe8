"""The first stage: read texts and labels, and set aside every other row with a reason."""

import logging
import re
import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.classification.cells import Columns, Labelled, read_cells
from pocketmt.classification.folds import FOLDS
from pocketmt.classification.results import LabelledFileResult
from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.detection import could_be, likeliest_language
from pocketmt.corpus.documents import Document, unpack
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.corpus.rows import SURROGATE, WARNING, Unreadable
from pocketmt.corpus.tables import UNREADABLE
from pocketmt.errors import InputError
from pocketmt.storage.files import write_table

log = logging.getLogger(__name__)

LABELLED = pa.schema([("text", pa.large_string()), ("label", pa.string())])
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def read_labelled(
    path: Path, columns: Columns, language: str | None, settings: CorpusSettings, out: Path
) -> LabelledFileResult:
    """Write labelled.parquet and set_aside.parquet. Detect the language unless it is given."""
    document, notes = _only_document(path), list[str]()
    rows = [_normalize_row(row) for row in read_cells(document, columns, settings, notes)]
    kept = pd.DataFrame(
        [row for row in rows if isinstance(row, Labelled)], columns=Labelled._fields
    )
    aside = pd.DataFrame(
        [
            row._replace(file=row.file or document.name)
            for row in rows
            if isinstance(row, Unreadable)
        ],
        columns=Unreadable._fields,
    )
    if kept.empty:
        why = f": line {aside.line[0]} was set aside as {aside.reason[0]!r}" if rows else ""
        raise InputError(
            f"{document.name} has no row with both a text and a label{why}. Check the file, "
            "--text-column and --label-column."
        )
    kept["label"] = _merge_label_variants(kept.label, notes)
    language = _choose_language(kept.text.tolist(), language, notes)
    if len(aside):
        first = f"line {aside.line[0]} as {aside.reason[0]!r}"
        notes.append(f"{WARNING}{len(aside):,} of {len(rows):,} rows are set aside, first {first}.")
    for note in notes:
        log.log(logging.WARNING if WARNING in note else logging.INFO, "%s", note)
    write_table(out / "labelled.parquet", kept, LABELLED)
    write_table(out / "set_aside.parquet", aside, UNREADABLE)
    return {
        "file": document.name,
        "language": language,
        "rows_read": len(rows),
        "rows": len(kept),
        "set_aside": dict(Counter(aside.reason).most_common()),
        "notes": notes,
    }


def _only_document(path: Path) -> Document:
    documents = [
        document
        for document in unpack(path)
        if not (document.in_archive and naming.is_paperwork(document.name.removeprefix(f"{path}/")))
    ]
    if len(documents) != 1:
        raise InputError(f"{path} holds {len(documents)} files. Unpack it, and pass one table.")
    return documents[0]


def _normalize_row(row: Labelled | Unreadable) -> Labelled | Unreadable:
    if isinstance(row, Unreadable):
        return row._replace(text=SURROGATE.sub("\ufffd", row.text))
    text, label = (unicodedata.normalize("NFC", cell.strip()) for cell in (row.text, row.label))
    if not (text + label).isascii() and SURROGATE.search(text + label):
        reason = "bytes that are not text"
    elif not text or not label:
        reason = "no label" if text else "no text"
    else:
        # A column of whole numbers with a gap in it is saved as 1.0 and 0.0.
        whole = _WHOLE_NUMBER.fullmatch(label)
        return row._replace(text=text, label=whole[1] if whole else " ".join(label.split()))
    return _normalize_row(Unreadable(row.line, reason, f"{text}\t{label}", row.file))


def _merge_label_variants(labels: pd.Series, notes: list[str]) -> pd.Series:
    """Merge labels that differ only by case, width or a full stop, under the commonest form."""
    usual: dict[str, str] = {}
    spelling = {
        label: usual.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        for label, _ in Counter(labels).most_common()
    }
    if merged := [f"{old[:40]!r} as {new[:40]!r}" for old, new in spelling.items() if old != new]:
        notes.append(f"Some labels are read as others: {_abbreviate(merged)}.")
    labels = labels.map(spelling)
    if rare := [repr(label[:40]) for label, rows in Counter(labels).items() if rows < FOLDS]:
        notes.append(
            f"{WARNING}labels with fewer than {FOLDS} rows lower macro F1, and may be typos: "
            f"{_abbreviate(rare)}."
        )
    return labels


def _abbreviate(items: list[str]) -> str:
    return ", ".join(items[:8]) + (f" and {len(items) - 8:,} more" if len(items) > 8 else "")


def _choose_language(texts: list[str], given: str | None, notes: list[str]) -> str:
    if given and could_be(texts, given):
        return base_code(given)
    found = likeliest_language(texts)
    if given:
        notes.append(f"{WARNING}the text looks like {language_name(found)}. Check --source.")
    else:
        notes.append(f"The text is read as {language_name(found)}; --source overrides this.")
    return base_code(given or found)
