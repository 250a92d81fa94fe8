"""Where every sentence that a project has accepted was placed: train, dev or test."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.corpus.twins import Digests
from pocketmt.storage.files import read_table, write_table

_SCHEMA = pa.schema([("digest", pa.uint64()), ("place", pa.int8())])


class Split(IntEnum):
    """The set that a sentence belongs to. The numbers are stored, so they must not change."""

    NOWHERE = 0
    TRAIN = 1
    DEV = 2
    TEST = 3


Splits = NDArray[np.int8]


@dataclass(frozen=True)
class Placements:
    """Digests of sentences, and of whole held-out pairs. It only grows: a first place is final."""

    digests: Digests = field(default_factory=lambda: np.empty(0, np.uint64))
    places: Splits = field(default_factory=lambda: np.empty(0, np.int8))

    def place_of(self, digests: Digests) -> Splits:
        """The split of each digest, or NOWHERE if it is new."""
        positions = pd.Index(self.digests).get_indexer(digests)  # -1 where unknown
        return np.append(self.places, np.int8(Split.NOWHERE))[positions]

    def including(self, digests: Digests, places: Splits) -> Placements:
        """A copy with these digests added. Those that it has already keep their split."""
        merged, first = np.unique(np.concatenate([self.digests, digests]), return_index=True)
        return Placements(merged, np.concatenate([self.places, places])[first])

    def write(self, path: Path) -> None:
        """Save as a Parquet table."""
        write_table(path, {"digest": self.digests, "place": self.places}, _SCHEMA)

    @classmethod
    def read(cls, path: Path) -> Placements:
        """Load a table that `write` saved."""
        table = read_table(path)
        return cls(table["digest"].to_numpy(), table["place"].to_numpy())
