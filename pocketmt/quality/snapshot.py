"""What a project stores about the corpora that it accepted: digests, and no text."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.corpus.placements import Placements
from pocketmt.errors import InputError
from pocketmt.quality.drift import SIDES, Profile, Profiles
from pocketmt.storage.files import read_json, require_format, write_json
from pocketmt.storage.tables import TableWriter

# It covers the twin keys and their digests too: change those, and held-out sentences are lost.
FORMAT = 2
UNNAMED = "the last accepted corpus"
"""The name of the one corpus of format 1. No corpus can be given it."""

# Each table has the rows of one corpus after another, and memory.json says how many.
_PAIRS = pa.schema([("digest", pa.uint64())])
_WORDS = pa.schema([("digest", pa.uint64()), ("count", pa.int64())])
_TABLES = {"pairs": _PAIRS} | {f"{side}_words": _WORDS for side in SIDES}


@dataclass(frozen=True)
class Snapshot:
    """The split that each sentence went to, and the profiles of the last accepted corpora."""

    placements: Placements = field(default_factory=Placements)
    """Of the general text."""
    domain_placements: Placements = field(default_factory=Placements)
    profiles: Profiles = field(default_factory=dict)

    @property
    def baseline(self) -> Profile | None:
        """The profile of all the general text."""
        general = [each for (role, _), each in self.profiles.items() if role == "corpus"]
        return Profile.merged(general) if general else None

    def write(self, folder: Path) -> None:
        """Create `folder`, and write the snapshot into it."""
        folder.mkdir()
        self.placements.write(folder / "placements.parquet")
        self.domain_placements.write(folder / "domain_placements.parquet")
        tables = [_tables(profile) for profile in self.profiles.values()]
        for name, schema in _TABLES.items():
            with TableWriter(folder / f"{name}.parquet", schema) as writer:
                for each in tables:
                    writer.add(each[name])
        corpora = [
            {
                "name": name,
                "role": role,
                "stats": profile.stats,
                "rows": {table: len(rows) for table, rows in each.items()},
            }
            for ((role, name), profile), each in zip(self.profiles.items(), tables, strict=True)
        ]
        write_json(folder / "memory.json", {"format_version": FORMAT, "corpora": corpora})

    @classmethod
    def read(cls, folder: Path) -> Snapshot:
        """Load a snapshot. Raise `InputError` if it is damaged, and do not reset it."""
        try:
            stored = read_json(folder / "memory.json")
            require_format(folder / "memory.json", stored.get("format_version"), FORMAT)
            placements = Placements.read(folder / "placements.parquet")
            if stored["format_version"] > 1:
                domain = Placements.read(folder / "domain_placements.parquet")
                return cls(placements, domain, _read_profiles(folder, stored["corpora"]))
            if stored["baseline"] is None:
                return cls(placements)
            rows = {x: pq.read_metadata(folder / f"{x}.parquet").num_rows for x in _TABLES}
            corpus = {"name": UNNAMED, "role": "corpus", "stats": stored["baseline"], "rows": rows}
            return cls(placements, profiles=_read_profiles(folder, [corpus]))
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"The project's record of held-out sentences, {folder}, is damaged ({error}). "
                "Restore it from a backup, or start again with another --project."
            ) from error


def _tables(profile: Profile) -> dict[str, pa.Table]:
    return {"pairs": pa.table({"digest": profile.pairs})} | {
        f"{side}_words": pa.table({"digest": words.index.to_numpy(), "count": words.to_numpy()})
        for side, words in profile.words.items()
    }


def _read_profiles(folder: Path, corpora: list[dict]) -> Profiles:
    def column(table: str, name: str) -> list[np.ndarray]:
        values = pq.read_table(folder / f"{table}.parquet", columns=[name])[name].to_numpy()
        return np.split(values, np.cumsum([each["rows"][table] for each in corpora], dtype=int))

    pairs = column("pairs", "digest")
    words = {
        side: list(map(pd.Series, *(column(f"{side}_words", x) for x in ("count", "digest"))))
        for side in SIDES
    }
    return {
        (each["role"], each["name"]): Profile(
            each["stats"], pairs[at], {side: words[side][at] for side in SIDES}
        )
        for at, each in enumerate(corpora)
    }
