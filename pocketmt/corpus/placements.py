"""Where every sentence that a project has accepted was placed: train, dev or test."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.corpus.twins import Digests
from pocketmt.storage.files import read_table, write_table

_SCHEMA = pa.schema([("digest", pa.uint64()), ("place", pa.int8())])
_BLOCK = 2_000_000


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
    """In ascending order."""
    places: Splits = field(default_factory=lambda: np.empty(0, np.int8))

    def place_of(self, digests: Digests) -> Splits:
        """The split of each digest, or NOWHERE if it is new."""
        places = np.zeros(len(digests), np.int8)
        for start in range(0, len(digests) if len(self.digests) else 0, _BLOCK):
            # Searching in ascending order is several times faster, as it stays in the cache.
            order = start + np.argsort(digests[start : start + _BLOCK])
            at = np.searchsorted(self.digests, digests[order]).clip(max=len(self.digests) - 1)
            places[order] = self.places[at] * (self.digests[at] == digests[order])
        return places

    def including(self, digests: Digests, places: Splits) -> Placements:
        """A copy with these digests added. Those that it has already keep their split."""
        new = (places != Split.NOWHERE) & (self.place_of(digests) == Split.NOWHERE)
        if not new.any():
            return self
        added, first = np.unique(digests[new], return_index=True)
        at = np.searchsorted(self.digests, added)
        return Placements(
            np.insert(self.digests, at, added), np.insert(self.places, at, places[new][first])
        )

    def write(self, path: Path) -> None:
        """Save as a Parquet table."""
        write_table(path, {"digest": self.digests, "place": self.places}, _SCHEMA)

    @classmethod
    def read(cls, path: Path) -> Placements:
        """Load a table that `write` saved."""
        table = read_table(path)
        return cls(table["digest"].to_numpy(), table["place"].to_numpy())
