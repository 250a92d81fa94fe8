"""The training set's token ids, kept on disk and read one batch at a time."""

import os
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pocketmt.tokenizers.special import PAD, STOP

Rows = NDArray[np.integer]
Ids = NDArray[np.int32]

_SIDES = ("source", "target")
_READ_ROWS = 20_000
_ID_BYTES = 4


class IdTables(NamedTuple):
    """The vocabulary stage's table of encoded rows, and that of their augmented variants."""

    ids: Path
    variants: Path | None = None


class TokenStore:
    """Random access to encoded pairs. Only their offsets and lengths are held in memory.

    Parquet cannot be read row by row, so the ids are unpacked into an unnamed file in `scratch`.
    Rows are numbered across the tables, each table's variants after its own rows.
    """

    def __init__(self, *tables: IdTables, scratch: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._parts: list[tuple[NDArray[np.int64], NDArray[np.int16]]] = []
        self._count = 0
        self.corpora: dict[str, Rows] = {}
        """Each corpus's rows, without the variants."""
        self.names: list[list[str]] = []
        """Each table's corpora. No two tables may share one."""
        self._variants: dict[str, list[tuple[Rows, Rows]]] = {}
        for each in tables:
            self._add(each)
        self._file.flush()
        self._offsets, self.lengths = map(np.concatenate, zip(*self._parts, strict=True))
        """(rows, 2): the source's and the target's length, counting the stop token."""
        self._parts.clear()

    def tokens(self, corpus: str) -> int:
        """Count a corpus's tokens as batches do: on each pair's longer side."""
        return int(self.lengths[self.corpora[corpus]].max(axis=1).sum(dtype=np.int64))

    def rows(self, corpus: str, epoch: int) -> Rows:
        """Return a corpus's rows, with that epoch's round of variants in their originals' place."""
        rows, rounds = self.corpora[corpus].copy(), self._variants[corpus]
        if rounds:
            places, variants = rounds[epoch % len(rounds)]
            rows[places] = variants
        return rows

    def arrays(self, rows: Rows) -> tuple[Ids, Ids]:
        """Return source (batch, source length) and target (batch, target length) ids.

        Each sentence ends in the stop token, followed by padding.
        """
        source, target = (self._read(rows, side) for side in range(len(_SIDES)))
        return source, target

    def _read(self, rows: Rows, side: int) -> Ids:
        lengths, offsets = self.lengths[rows, side].tolist(), self._offsets[rows, side].tolist()
        batch = np.full((len(rows), max(lengths)), PAD, np.int32)
        for row, length, offset in zip(batch, lengths, offsets, strict=True):
            data = os.pread(self._file.fileno(), (length - 1) * _ID_BYTES, offset)
            row[: length - 1], row[length - 1] = np.frombuffer(data, np.int32), STOP
        return batch

    def _add(self, tables: IdTables) -> None:
        first, ids = self._count, []
        members: dict[str, list[Rows]] = defaultdict(list)
        for rows, batch in self._unpack(tables.ids):
            ids.append(batch["id"].to_numpy())
            for name, places in _by_corpus(batch):
                members[name].append(rows[places])
        corpora = {name: np.concatenate(parts) for name, parts in members.items()}
        self.corpora |= corpora
        self.names.append(list(corpora))
        self._variants |= {name: [] for name in corpora}

        every_id = np.concatenate(ids)
        by_id = np.argsort(every_id, kind="stable")
        rounds: dict[int, list[tuple[Rows, Rows]]] = defaultdict(list)
        for rows, batch in self._unpack(tables.variants) if tables.variants else ():
            originals = first + by_id[np.searchsorted(every_id, batch["id"], sorter=by_id)]
            round_of = batch["round"].to_numpy()
            for number in np.unique(round_of).tolist():
                rounds[number].append((originals[round_of == number], rows[round_of == number]))
        for number in sorted(rounds):
            originals, variants = map(np.concatenate, zip(*rounds[number], strict=True))
            for name, rows in corpora.items():
                places = np.searchsorted(rows, originals).clip(max=len(rows) - 1)
                own = rows[places] == originals
                self._variants[name].append((places[own], variants[own]))

    def _unpack(self, path: Path) -> Iterator[tuple[Rows, pa.RecordBatch]]:
        """Append a table's ids to the file, and yield each batch with its rows' numbers."""
        with pq.ParquetFile(path) as table:
            for batch in table.iter_batches(_READ_ROWS):
                offsets, lengths = zip(*(self._write(batch[side]) for side in _SIDES), strict=True)
                self._parts.append((np.stack(offsets, 1), np.stack(lengths, 1).astype(np.int16)))
                self._count += len(batch)
                yield np.arange(self._count - len(batch), self._count, dtype=np.int32), batch

    def _write(self, column: pa.ListArray) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        bounds = column.offsets.to_numpy().astype(np.int64)
        offsets = self._file.tell() + (bounds[:-1] - bounds[0]) * _ID_BYTES
        self._file.write(column.flatten().to_numpy().astype(np.int32).data)
        return offsets, np.diff(bounds) + 1


def _by_corpus(batch: pa.RecordBatch) -> Iterator[tuple[str, Rows]]:
    """Group a batch's rows by corpus. A table that names none, as in format 1, is one corpus."""
    if "corpus" not in batch.schema.names:
        yield "", np.arange(len(batch))
        return
    coded = batch["corpus"].dictionary_encode()
    for code, name in enumerate(coded.dictionary.to_pylist()):
        yield name, np.flatnonzero(coded.indices.to_numpy() == code)
