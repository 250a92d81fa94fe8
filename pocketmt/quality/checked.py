"""What the row checks found, without the text: about 55 bytes a row, so it all fits in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from typing_extensions import TypedDict

from pocketmt.corpus.splits import DIGESTS
from pocketmt.quality.batches import ROLES, Shard
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.drift import SIDES, Profile, add_counts, distinct
from pocketmt.quality.results import CorpusStats, LineShiftResult
from pocketmt.quality.rules import find_duplicates
from pocketmt.storage.files import read_json, read_table
from pocketmt.storage.tables import count_rows

# One row for each pair with text on both sides. `flags` has a bit for each check.
ROWS = pa.schema(
    [(name, pa.uint64()) for name in (*DIGESTS, "pair")]
    + [(f"{side}_characters", pa.int32()) for side in SIDES]
    + [("flags", pa.uint32()), ("listed", pa.bool_()), ("position", pa.int32())]
)
WORDS = pa.schema([("digest", pa.uint64()), ("count", pa.int64())])
FLAG_BITS = {name: np.uint32(1 << number) for number, name in enumerate(CHECKS)}


class FileNotes(TypedDict):
    """One file's rows in a shard: where they end, and how many are not ASCII or are garbled."""

    last_line: int
    accented: int
    garbled: int


class ShardNotes(TypedDict):
    """What the checks found in a shard, beside the flags."""

    limits: dict[str, str]
    shifts: list[LineShiftResult]
    files: dict[str, FileNotes]


@dataclass(frozen=True)
class CheckedShard:
    """A shard, and where its findings are."""

    shard: Shard
    folder: Path
    notes: ShardNotes
    span: slice
    """Its usable rows, in the table of its role."""


def pack_flags(flags: pd.DataFrame) -> np.ndarray:
    """One number for each row, from a boolean column for each check."""
    return flags[list(FLAG_BITS)].to_numpy(np.uint32) @ np.array(list(FLAG_BITS.values()))


class CheckedRows:
    """The usable rows of every role. Duplicates are found here, since they span shards."""

    def __init__(self, shards: Sequence[Shard], folders: Sequence[Path]) -> None:
        self.shards: list[CheckedShard] = []
        sizes = dict.fromkeys(ROLES, 0)
        for shard, folder in zip(shards, folders, strict=True):
            start = sizes[shard.role]
            sizes[shard.role] += count_rows(folder / "rows.parquet")
            notes, span = read_json(folder / "notes.json"), slice(start, sizes[shard.role])
            self.shards.append(CheckedShard(shard, folder, notes, span))
        self.tables = {role: self._load(role, size) for role, size in sizes.items()}
        """By role: the columns of `ROWS`, with `flagged`, `faulty` and `repeat`."""

    def values(self, shard: CheckedShard, column: str) -> np.ndarray:
        """A column, for the usable rows of one shard."""
        return self.tables[shard.shard.role][column].to_numpy()[shard.span]

    def flag_counts(self, shards: Sequence[CheckedShard]) -> dict[str, int]:
        """How many rows of these shards each check flagged."""
        return {
            name: sum(int(np.count_nonzero(self.values(x, "flags") & bit)) for x in shards)
            for name, bit in FLAG_BITS.items()
        }

    def total(self, shards: Sequence[CheckedShard], column: str) -> int:
        """The sum of a column over these shards."""
        return sum(int(self.values(shard, column).sum()) for shard in shards)

    def profile(self, shards: Sequence[CheckedShard]) -> Profile | None:
        """The profile of these shards, if they have a usable row."""
        if not (rows := sum(each.span.stop - each.span.start for each in shards)):
            return None
        stats: CorpusStats = {
            "rows": rows,
            "lengths": {side: self.total(shards, f"{side}_characters") / rows for side in SIDES},
            "flag_rates": {name: count / rows for name, count in self.flag_counts(shards).items()},
        }
        words = {
            side: add_counts(
                read_table(x.folder / f"{side}_words.parquet").set_index("digest")["count"]
                for x in shards
            )
            for side in SIDES
        }
        return Profile(stats, distinct([self.values(each, "pair") for each in shards]), words)

    def _load(self, role: str, size: int) -> pd.DataFrame:
        columns = {field.name: np.empty(size, field.type.to_pandas_dtype()) for field in ROWS}
        for each in self.shards:
            if each.shard.role == role:
                table = pq.read_table(each.folder / "rows.parquet")
                for name, values in columns.items():
                    values[each.span] = table[name].to_numpy()
        repeat, variant = find_duplicates(pd.DataFrame(columns, copy=False))
        flags = columns["flags"]
        for name, raised in (("duplicate", repeat), ("near_duplicate", variant)):
            flags &= ~FLAG_BITS[name]
            flags[raised] |= FLAG_BITS[name]
        faults = np.uint32(sum(FLAG_BITS[name] for name in CHECKS if CHECKS[name].is_fault))
        found = {"repeat": repeat, "flagged": flags != 0, "faulty": flags & faults != 0}
        return pd.DataFrame(columns | found, copy=False)
