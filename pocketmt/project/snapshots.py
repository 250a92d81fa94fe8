"""What a project keeps of the corpora that it accepted: held-out sentences and the drift baseline.

Snapshots never change and are named by their content, so each run's input stays on record. Each
release has a copy of its own, from which a lost one is recovered.
"""

import logging
import shutil
from pathlib import Path

from pydantic import BaseModel

from pocketmt.errors import Damaged
from pocketmt.project.workspace import Project
from pocketmt.storage.files import (
    atomic_folder,
    folder_digests,
    read_record,
    value_digest,
    write_json,
)

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_FOLDER = "memory"
_SNAPSHOTS = "[0-9a-f]" * 16


class _Pointer(BaseModel):
    format_version: int = FORMAT_VERSION
    validation: str
    before: str | None
    after: str


class SnapshotStore:
    """A project's `memory/` folder: its snapshots, and a pointer to the latest."""

    def __init__(self, project: Project) -> None:
        self._folder = project.folder / _FOLDER
        self._pointer = self._folder / "memory.json"
        self._releases = sorted(project.folder.glob("releases/[0-9]*/"))
        self._cure = (
            "Without it, held-out sentences could be trained on. Restore "
            f"{self._folder} from a backup, or start a new project with --project."
        )

    def snapshot_for(self, validation: str) -> Path | None:
        """The snapshot to validate against. `validation` is a digest of all its other inputs.

        Repeating the last validation gets the snapshot that it had, not the one that it made.
        The result is the same either way, and this way it comes from the cache.
        """
        try:
            pointer = self.check()
        except Damaged:
            if not (recovered := self._recover()):
                raise
            log.warning("%s is lost or damaged, so %s takes its place.", self._folder, recovered)
            return recovered
        if pointer is None or (pointer.validation == validation and pointer.before is None):
            return None
        before = self._folder / (pointer.before or pointer.after)
        repeated = pointer.validation == validation and _is_whole(before)
        return before if repeated else self._folder / pointer.after

    def check(self) -> _Pointer | None:
        """Raises `Damaged` unless the latest snapshot is whole, or the project is new."""
        if not (self._releases or self._pointer.exists() or any(self._folder.glob(_SNAPSHOTS))):
            return None
        pointer = read_record(self._pointer, _Pointer, FORMAT_VERSION, self._cure)
        if not _is_whole(latest := self._folder / pointer.after):
            raise Damaged(f"{latest} is missing or damaged. {self._cure}")
        if any(_size(copy) > _size(latest) for copy in self._copies()):
            raise Damaged(f"{self._folder} is older than the newest release. {self._cure}")
        return pointer

    def remember(self, validation: str, before: Path | None, after: Path) -> None:
        """Store the snapshot `after` as the latest. The caller holds the project's lock."""
        name = _name(after)
        if not _is_whole(self._folder / name):
            with atomic_folder(self._folder / name) as scratch:
                shutil.copytree(after, scratch, dirs_exist_ok=True)
        pointer = _Pointer(validation=validation, before=before and before.name, after=name)
        write_json(self._pointer, pointer.model_dump())

    def _recover(self) -> Path | None:
        """A snapshot that knows all that any release was trained and scored on."""
        own = list(self._folder.glob(_SNAPSHOTS))
        # The project's own snapshots will do only if none has been lost, which might be the latest.
        if self._pointer_is_readable() or not all(map(_is_whole, own)):
            own = []
        return max([*self._copies(), *own], key=_size, default=None)

    def _copies(self) -> list[Path]:
        """The newest release's copy, if it has a whole one."""
        copies = (each for last in self._releases[-1:] for each in last.glob(f"{_FOLDER}/*"))
        return list(filter(_is_whole, copies))

    def _pointer_is_readable(self) -> bool:
        try:
            read_record(self._pointer, _Pointer, FORMAT_VERSION)
        except Damaged:
            return False
        return True


def copy_snapshot(snapshot: Path, release: Path) -> None:
    """Keep a copy in a release's folder."""
    shutil.copytree(snapshot, release / _FOLDER / _name(snapshot))


def _name(snapshot: Path) -> str:
    return value_digest(folder_digests(snapshot))[:16]


def _size(snapshot: Path) -> int:
    """Placements only grow, so a later snapshot never has fewer."""
    import pyarrow.parquet as pq

    return sum(pq.read_metadata(path).num_rows for path in snapshot.glob("*placements.parquet"))


def _is_whole(snapshot: Path) -> bool:
    return _name(snapshot) == snapshot.name
