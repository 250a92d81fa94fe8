"""The ingest stage: corpus files in, three tables out."""

import logging
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.corpus import CorpusSettings
from pocketmt.corpus.reading import Reading, no_pairs, read_files
from pocketmt.corpus.rows import WARNING, Pair, Unreadable
from pocketmt.corpus.sources import CorpusFiles
from pocketmt.corpus.tables import ORIGINS, PAIRS, UNREADABLE
from pocketmt.store import Summary

log = logging.getLogger(__name__)

_BATCH_ROWS = 50_000


def ingest(files: CorpusFiles, settings: CorpusSettings, out: Path) -> Summary:
    """Write pairs.parquet, origins.parquet and unreadable.parquet."""
    entries: list[Summary] = []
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
    log.info("Read %s pairs; %s rows were set aside.", f"{pairs:,}", f"{unreadable:,}")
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
    """Writes in batches of one size, so that the bytes depend on the rows alone."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.count = 0
        self._rows: list[tuple[Any, ...]] = []
        self._schema = schema
        self._file = pq.ParquetWriter(path, schema, compression="zstd")

    def add(self, *row: Any) -> None:
        self._rows.append(row)
        self.count += 1
        if len(self._rows) == _BATCH_ROWS:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._file.close()

    def _flush(self) -> None:
        if self._rows:
            columns = [[row[index] for row in self._rows] for index in range(len(self._schema))]
            self._file.write_table(pa.table(columns, schema=self._schema))
            self._rows.clear()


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

    def add(self, reading: Reading, role: str) -> Summary:
        pairs, unreadable = self.pairs.count, self.unreadable.count
        for row in reading.rows:
            file = row.file or reading.name
            if isinstance(row, Pair):
                self.origins.add(self.pairs.count, file, row.line)
                self.pairs.add(self.pairs.count, row.source, row.target, role)
            else:
                self.unreadable.add(file, row.line, row.reason, row.text)
                self.reasons[row.reason] += 1
                self.first_unreadable = self.first_unreadable or row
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
