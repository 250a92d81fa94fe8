"""The ingest stage: read corpus files into Parquet tables."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.reading import Reading, no_pairs, read_files
from pocketmt.corpus.results import FileResult, IngestResult
from pocketmt.corpus.rows import WARNING, Pair, Unreadable
from pocketmt.corpus.sources import CorpusFiles, resolve
from pocketmt.corpus.tables import ORIGINS, PAIRS, UNREADABLE
from pocketmt.errors import InputError
from pocketmt.storage.files import read_table

log = logging.getLogger(__name__)

_BATCH_ROWS = 2_000
_GROUP_ROWS = 100_000


def ingest(files: CorpusFiles, settings: CorpusSettings, out: Path) -> IngestResult:
    """Read the files, and write pairs.parquet, origins.parquet and unreadable.parquet to `out`."""
    entries: list[FileResult] = []
    notes: list[str] = []
    with _Tables(out) as tables:
        for role, paths in (("corpus", files.corpus), ("dev", files.dev), ("test", files.test)):
            if not paths:
                continue
            before, set_aside = tables.pairs.count, tables.unreadable.count
            tables.first_unreadable = None
            for reading in read_files(paths, settings):
                entry = tables.add(reading, role)
                if reading.format:
                    entries.append(entry)
                for note in reading.notes:
                    notes.append(f"{Path(reading.name).name}: {note}")
                    log.log(logging.WARNING if WARNING in note else logging.INFO, "%s", notes[-1])
            if tables.pairs.count == before:
                names = ", ".join(map(str, paths))
                raise no_pairs(names, tables.unreadable.count - set_aside, tables.first_unreadable)
    pairs, unreadable = tables.pairs.count, tables.unreadable.count
    log.info("Read %s pairs; %s rows were unreadable.", f"{pairs:,}", f"{unreadable:,}")
    return {
        "rows_read": pairs + unreadable,
        "pairs": pairs,
        "unreadable": unreadable,
        "reasons": dict(tables.reasons.most_common()),
        "files": entries,
        "notes": notes,
        "warnings": [note for note in notes if WARNING in note],
    }


class _Writer:
    """Writes row groups of a fixed size, so that the bytes depend only on the rows."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.count = 0
        self._buffer = schema.empty_table()
        self._file = pq.ParquetWriter(path, schema, compression="zstd")

    def add(self, *columns: Sequence[Any]) -> None:
        rows = pa.table(list(columns), schema=self._buffer.schema)
        self._buffer = pa.concat_tables([self._buffer, rows])
        self.count += len(rows)
        if len(self._buffer) >= _GROUP_ROWS:
            self._write_group()

    def close(self) -> None:
        if len(self._buffer):
            self._write_group()
        self._file.close()

    def _write_group(self) -> None:
        self._file.write_table(self._buffer[:_GROUP_ROWS].combine_chunks())
        self._buffer = self._buffer[_GROUP_ROWS:]


class _Tables(ExitStack):
    def __init__(self, out: Path) -> None:
        super().__init__()
        self.pairs = _Writer(out / "pairs.parquet", PAIRS)
        self.origins = _Writer(out / "origins.parquet", ORIGINS)
        self.unreadable = _Writer(out / "unreadable.parquet", UNREADABLE)
        self.reasons: Counter[str] = Counter()
        self.first_unreadable: Unreadable | None = None

    def __enter__(self) -> Self:
        for writer in (self.pairs, self.origins, self.unreadable):
            self.callback(writer.close)
        return self

    def add(self, reading: Reading, role: str) -> FileResult:
        pairs, unreadable = self.pairs.count, self.unreadable.count
        while batch := list(islice(reading.rows, _BATCH_ROWS)):
            if kept := [row for row in batch if isinstance(row, Pair)]:
                lines, sources, targets, files = zip(*kept, strict=True)
                ids = range(self.pairs.count, self.pairs.count + len(kept))
                self.pairs.add(ids, sources, targets, [role] * len(kept))
                self.origins.add(ids, [file or reading.name for file in files], lines)
            if aside := [row for row in batch if isinstance(row, Unreadable)]:
                lines, reasons, texts, files = zip(*aside, strict=True)
                self.unreadable.add([file or reading.name for file in files], lines, reasons, texts)
                self.reasons.update(reasons)
                self.first_unreadable = self.first_unreadable or aside[0]
        pairs, unreadable = self.pairs.count - pairs, self.unreadable.count - unreadable
        if unreadable > pairs:
            reading.notes.append(f"{WARNING}{unreadable:,} rows are set aside, and {pairs:,} kept.")
        return {
            "name": reading.name,
            "role": role,
            "format": reading.format,
            "rows_read": pairs + unreadable,
            "pairs": pairs,
            "unreadable": unreadable,
        }


def read_pairs(settings: CorpusSettings, raw_folder: Path) -> tuple[pd.DataFrame, int]:
    """Read a small corpus into memory, such as a test set.

    Returns the pairs with text on both sides, and the number of rows left out.
    """
    with TemporaryDirectory() as folder:
        summary = ingest(resolve(settings, raw_folder), settings, Path(folder))
        rows = read_table(Path(folder) / "pairs.parquet")
    pairs = rows[(rows.source.str.strip() != "") & (rows.target.str.strip() != "")]
    if pairs.empty:
        name = summary["files"][0]["name"]
        raise InputError(f"No row of {name} has text on both sides. See `pocketmt preview`.")
    return pairs, summary["rows_read"] - len(pairs)
