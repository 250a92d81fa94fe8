"""What a project stores about the corpora that it accepted: digests, and no text."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from pocketmt.corpus.placements import Placements
from pocketmt.errors import InputError
from pocketmt.quality.drift import SIDES, Profile
from pocketmt.storage.files import read_json, read_table, require_format, write_json, write_table

# It covers the twin keys and their digests too: change those, and held-out sentences are lost.
FORMAT = 1

_PAIRS = pa.schema([("digest", pa.uint64())])
_WORDS = pa.schema([("digest", pa.uint64()), ("count", pa.int64())])


@dataclass(frozen=True)
class Snapshot:
    """The split that each sentence went to, and the profile of the last accepted corpus."""

    placements: Placements = field(default_factory=Placements)
    baseline: Profile | None = None

    def write(self, folder: Path) -> None:
        """Create `folder`, and write the snapshot into it."""
        folder.mkdir()
        self.placements.write(folder / "placements.parquet")
        if self.baseline:
            write_table(folder / "pairs.parquet", {"digest": self.baseline.pairs}, _PAIRS)
            for side, words in self.baseline.words.items():
                columns = {"digest": words.index, "count": words}
                write_table(folder / f"{side}_words.parquet", columns, _WORDS)
        stats = self.baseline.stats if self.baseline else None
        write_json(folder / "memory.json", {"format_version": FORMAT, "baseline": stats})

    @classmethod
    def read(cls, folder: Path) -> Snapshot:
        """Load a snapshot. Raise `InputError` if it is damaged, and do not reset it."""
        try:
            stored = read_json(folder / "memory.json")
            require_format(folder / "memory.json", stored.get("format_version"), FORMAT)
            placements = Placements.read(folder / "placements.parquet")
            if stored["baseline"] is None:
                return cls(placements)
            pairs = read_table(folder / "pairs.parquet")["digest"].to_numpy()
            words = {
                side: read_table(folder / f"{side}_words.parquet").set_index("digest")["count"]
                for side in SIDES
            }
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"The project's record of held-out sentences, {folder}, is damaged ({error}). "
                "Restore it from a backup, or start again with another --project."
            ) from error
        return cls(placements, Profile(stored["baseline"], pairs, words))
