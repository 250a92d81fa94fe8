"""Parquet tables that are too large for memory, written and read one row group at a time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

GROUP_ROWS = 100_000


class TableWriter:
    """Writes row groups of a fixed size, so the bytes depend only on the rows, not on batching."""

    def __init__(self, path: Path, schema: pa.Schema, group_rows: int = GROUP_ROWS) -> None:
        self.count = 0
        """The rows added so far."""
        self._group_rows = group_rows
        self._buffer = schema.empty_table()
        self._file = pq.ParquetWriter(path, schema, compression="zstd")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add(self, columns: pa.Table | pd.DataFrame | Mapping[str, Any]) -> None:
        """Append rows. Columns that the schema lacks are ignored."""
        schema = self._buffer.schema
        rows = pa.table([_column(columns[each.name], each.type) for each in schema], schema=schema)
        self._buffer = pa.concat_tables([self._buffer, rows])
        self.count += len(rows)
        while len(self._buffer) >= self._group_rows:
            self._write_group()

    def close(self) -> None:
        """Write the last rows and the footer."""
        if len(self._buffer):
            self._write_group()
        self._file.close()

    def _write_group(self) -> None:
        self._file.write_table(self._buffer[: self._group_rows].combine_chunks())
        self._buffer = self._buffer[self._group_rows :]


def count_rows(path: Path) -> int:
    """The number of rows, from the file's footer."""
    return pq.read_metadata(path).num_rows


def read_groups(path: Path, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """Yield the file's row groups in order, with all columns or only these."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns)


def take_rows(path: Path, positions: np.ndarray, columns: Sequence[str] | None = None) -> pa.Table:
    """The rows at these ascending positions. Only the groups that hold one are read."""
    with pq.ParquetFile(path) as file:
        empty = file.schema_arrow.empty_table()
        parts, start = [empty if columns is None else empty.select(columns)], 0
        for group in range(file.num_row_groups):
            stop = start + file.metadata.row_group(group).num_rows
            first, after = np.searchsorted(positions, (start, stop))
            if after > first:
                rows = file.read_row_group(group, columns)
                parts.append(rows.take(positions[first:after] - start))
            start = stop
    return pa.concat_tables(parts).combine_chunks()


def sample_rows(
    path: Path, size: int, seed: int = 0, columns: Sequence[str] | None = None
) -> pa.Table:
    """A uniform sample of `size` rows in file order, or every row if there are no more."""
    total = count_rows(path)
    positions = np.random.default_rng(seed).choice(total, min(size, total), replace=False)
    return take_rows(path, np.sort(positions), columns)


def _column(values: Any, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.cast(kind)
    return pa.array(values, kind)
