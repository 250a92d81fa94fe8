"""Reading the training rows in batches, and the bounded sample that a vocabulary is learned on."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

BATCH_ROWS = 25_000
SAMPLE_CHARACTERS = 12_000_000
SHARD_ROWS = 400_000
"""About how many rows a job encodes: enough to be worth starting a process for."""

_SEED = 0


class Sample(NamedTuple):
    """Some training rows, and the size of the whole set."""

    rows: pd.DataFrame
    """`weight` is how many rows of the whole set each one stands for."""
    total_rows: int
    total_characters: int


def read_batches(train: Path, group: int) -> Iterator[pd.DataFrame]:
    """Yield one row group in batches, with the columns `id`, `source`, `target` and `corpus`."""
    with pq.ParquetFile(train) as file:
        for batch in file.iter_batches(BATCH_ROWS, [group], ["id", "source", "target", "corpus"]):
            yield pa.Table.from_batches([batch]).to_pandas()


def shards(train: Path) -> list[list[int]]:
    """Divide the row groups into runs of about `SHARD_ROWS` rows."""
    footer = pq.read_metadata(train)
    count = min(footer.num_row_groups, -(-footer.num_rows // SHARD_ROWS))
    return [run.tolist() for run in np.array_split(range(footer.num_row_groups), max(1, count))]


def sample_text(train: Path, characters: int = SAMPLE_CHARACTERS) -> Sample:
    """Sample about that many characters, or take every row if there are no more.

    Each corpus gets a share by the square root of its size, so that a large one drowns no other.
    """
    totals = [
        _characters(rows).groupby(rows.corpus).agg(["sum", "size"]) for rows in _all_batches(train)
    ]
    sizes = pd.concat(totals).groupby(level=0).sum()
    rates = pd.Series(_sampling_rates(sizes["sum"].tolist(), characters), sizes.index)
    random, chosen = np.random.default_rng(_SEED), []
    for rows in _all_batches(train):
        rate = rows.corpus.map(rates).to_numpy()
        chosen.append(rows.assign(weight=1 / rate)[random.random(len(rows)) < rate])
    sample = pd.concat(chosen, ignore_index=True)
    return Sample(sample, int(sizes["size"].sum()), int(sizes["sum"].sum()))


def _all_batches(train: Path) -> Iterator[pd.DataFrame]:
    for group in range(pq.read_metadata(train).num_row_groups):
        yield from read_batches(train, group)


def _characters(rows: pd.DataFrame) -> pd.Series:
    return rows.source.str.len() + rows.target.str.len()


def _sampling_rates(sizes: Sequence[int], budget: float) -> list[float]:
    """Share out `budget`, smallest corpus first, so that what one cannot use goes to the rest."""
    rates, roots = [1.0] * len(sizes), sum(size**0.5 for size in sizes)
    for at in np.argsort(sizes, kind="stable"):
        taken = min(sizes[at], budget * sizes[at] ** 0.5 / roots)
        rates[at] = taken / sizes[at]
        budget, roots = budget - taken, roots - sizes[at] ** 0.5
    return rates
