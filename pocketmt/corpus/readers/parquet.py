"""Parquet, flat or with a struct column such as `translation`. A row's number is its line."""

from collections.abc import Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import CHUNK_BYTES, Document
from pocketmt.corpus.readers.table import SAMPLE_ROWS, select_columns
from pocketmt.corpus.rows import NothingToRead, Pair, Row
from pocketmt.errors import InputError


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read the pairs in batches, choosing the columns from the first batch."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def texts(column: pa.ChunkedArray) -> list[str]:
        if pa.types.is_nested(column.type):
            return [""] * len(column)
        return [_text(value) for value in column.to_pylist()]

    try:
        source = document.name if _is_plain_file(document) else pa.BufferReader(document.load())
        file = pq.ParquetFile(source, buffer_size=CHUNK_BYTES, pre_buffer=False)
        line, choice = 0, None
        for batch in file.iter_batches(SAMPLE_ROWS):
            table = pa.Table.from_batches([batch]).flatten()
            if choice is None:
                sample = list(zip(*map(texts, table.columns), strict=True))
                choice = select_columns(document.name, table.column_names, sample, settings, notes)
            for source, target in zip(*(texts(table[index]) for index in choice), strict=True):
                line += 1
                yield Pair(line, source, target)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{document.name} cannot be read as Parquet ({error}). Export it again, "
            "or check --format."
        ) from None
    if not line:
        raise NothingToRead(f"{document.name} has no rows. Export it again.")


def _is_plain_file(document: Document) -> bool:
    """Parquet is read out of order, which compression and archives do not allow."""
    with document.open() as stored:
        return not document.in_archive and stored.read(4) == b"PAR1"


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    return "" if value is None else str(value)
