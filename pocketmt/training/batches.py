"""Length-bucketed batches, in an order that depends only on the seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pocketmt.tokenizers.special import PAD, STOP

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class RaggedIds:
    """Sentences' token ids concatenated without padding, to keep a large corpus small in memory."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]

    @classmethod
    def from_arrow(cls, column: pa.ChunkedArray) -> "RaggedIds":
        """Wrap a column of lists of ids."""
        lists = column.combine_chunks()
        return cls(lists.values.to_numpy(), lists.offsets.to_numpy())

    def lengths(self) -> NDArray[np.int32]:
        """Return each sentence's length, counting the stop token: (sentences,)."""
        return np.diff(self.offsets) + 1

    def pad(self, rows: Rows) -> NDArray[np.int32]:
        """Return (rows, longest + 1) ids: each sentence, its stop token, then padding."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        columns = np.arange(lengths.max() + 1)
        batch = np.full((len(rows), len(columns)), PAD, np.int32)
        real = columns < lengths[:, None]
        batch[real] = self.ids[(starts[:, None] + columns)[real]]
        batch[np.arange(len(rows)), lengths] = STOP
        return batch


class Batcher:
    """Groups pairs of similar length into batches of at most `batch_tokens` padded tokens a side.

    In each epoch, one round of augmented variants replaces the rows that they were made from.
    """

    def __init__(self, token_ids: Path, batch_tokens: int, variants: Path | None = None) -> None:
        table = pq.read_table(token_ids, columns=["id", "source", "target"])
        self._rounds = [np.arange(len(table))]
        if variants and len(others := pq.read_table(variants)):
            self._rounds = _rounds(table, others)
            table = pa.concat_tables([table, others.select(table.column_names)])
        self._source = RaggedIds.from_arrow(table["source"])
        self._target = RaggedIds.from_arrow(table["target"])
        self._longer_side = np.maximum(self._source.lengths(), self._target.lengths())
        self._boundaries = [
            _boundaries(np.sort(self._longer_side[rows]), batch_tokens) for rows in self._rounds
        ]

    def __len__(self) -> int:
        """Batches in the first epoch. Variants can make another's differ a little."""
        return len(self._boundaries[0]) + 1

    def epoch(self, seed: int, number: int) -> list[Rows]:
        """Return one epoch's batches of row indices, shuffled."""
        random = np.random.default_rng([seed, number])
        turn = number % len(self._rounds)
        shuffled = random.permutation(self._rounds[turn])
        by_length = shuffled[np.argsort(self._longer_side[shuffled], kind="stable")]
        batches = np.split(by_length, self._boundaries[turn])
        return [batches[index] for index in random.permutation(len(batches))]

    def stream(self, seed: int, skip: int) -> Iterator[Rows]:
        """Yield batches endlessly, epoch after epoch, leaving out the first `skip`."""
        for number in count():
            size = len(self._boundaries[number % len(self._rounds)]) + 1
            if skip < size:
                yield from self.epoch(seed, number)[skip:]
            skip = max(0, skip - size)

    def arrays(self, rows: Rows) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return source (batch, source length) and target (batch, target length) ids.

        Each sentence ends in the stop token, followed by padding.
        """
        return self._source.pad(rows), self._target.pad(rows)


def _rounds(table: pa.Table, variants: pa.Table) -> list[Rows]:
    """Each round's rows, with the variants numbered on from the table's last row."""
    replaced = pc.index_in(variants["id"], table["id"]).to_numpy()
    round_of = variants["round"].to_numpy()
    rounds = []
    for number in range(round_of.max() + 1):
        rows, own = np.arange(len(table)), np.flatnonzero(round_of == number)
        rows[replaced[own]] = len(table) + own
        rounds.append(rows)
    return rounds


def _boundaries(sorted_lengths: NDArray[np.int32], batch_tokens: int) -> list[int]:
    cuts, start = [], 0
    for index, length in enumerate(sorted_lengths.tolist()):
        if index > start and (index - start + 1) * length > batch_tokens:
            cuts.append(start := index)
    return cuts
