"""Removing cached stages that nothing needs. Releases hold their own copies of what they need."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pocketmt.project.runs import read_runs
from pocketmt.project.workspace import Workspace

_KEY = re.compile(r"(?:^|\.)([0-9a-f]{24})(?:$|\.)")


@dataclass(frozen=True)
class Cleaned:
    """How many cached stages were removed, and their size."""

    stages: int
    bytes: int


def clean(workspace: Workspace, everything: bool, dry_run: bool) -> Cleaned:
    """Remove the stages that no recent run used, or with `everything` the whole cache."""
    with workspace.using_cache(alone=True):
        needed = set() if everything else _needed(workspace)
        unneeded = [path for path, owner in _entries(workspace) if owner not in needed]
        cleaned = Cleaned(sum(map(Path.is_dir, unneeded)), sum(map(_size, unneeded)))
        for path in [] if dry_run else unneeded:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    return cleaned


def _needed(workspace: Workspace) -> set[str]:
    """What the last run, and the last that completed, used; for each project and flow."""
    latest = {}
    for record in read_runs(workspace):
        if record["cache"]:  # One that failed at once does not replace a killed training.
            latest[record["project"], record["flow"], "any"] = record
        if record["status"] == "completed":
            latest[record["project"], record["flow"], "completed"] = record
    return {entry for record in latest.values() for entry in record["cache"]}


def _entries(workspace: Workspace) -> Iterator[tuple[Path, str]]:
    """Each stage's folder, and its lock, checkpoint and scratch files, with `stage/key`."""
    for path in workspace.cache.glob("*/*"):
        if key := _KEY.search(path.name):
            yield path, f"{path.parent.name}/{key[1]}"


def _size(path: Path) -> int:
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())
