"""A finished stage on disk: its files, and a manifest of their digests."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pocketmt.storage.files import (
    atomic_folder,
    folder_digests,
    read_json,
    value_digest,
    write_json,
)

FORMAT_VERSION = 1
MANIFEST = "stage.json"


@dataclass(frozen=True)
class StageManifest:
    """A stage's file digests, the row counts of its tables, its result and its duration."""

    digests: dict[str, str]
    rows: dict[str, int]
    summary: dict[str, Any]
    seconds: float
    format_version: int = FORMAT_VERSION


def write_stage(folder: Path, compute: Callable[[Path], Mapping[str, Any]]) -> None:
    """Compute into a scratch folder, write the manifest last, and rename."""
    import pyarrow.parquet as pq

    started = time.monotonic()
    with atomic_folder(folder) as scratch:
        summary = dict(compute(scratch))
        rows = {path.name: pq.read_metadata(path).num_rows for path in scratch.glob("*.parquet")}
        seconds = round(time.monotonic() - started, 1)
        manifest = StageManifest(folder_digests(scratch), rows, summary, seconds)
        content = asdict(manifest)
        write_json(scratch / MANIFEST, content | {"digest": value_digest(content)})


def read_stage(folder: Path) -> StageManifest | None:
    """The manifest, if the stage is finished and none of its files is missing or altered."""
    try:
        content = read_json(folder / MANIFEST)
        if content.pop("digest") != value_digest(content):
            return None
        manifest = StageManifest(**content)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    found = folder_digests(folder)
    intact = all(found.get(name) == digest for name, digest in manifest.digests.items())
    return manifest if intact and manifest.format_version == FORMAT_VERSION else None
