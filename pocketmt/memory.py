"""What a project remembers of accepted corpora: held-out sentences and the drift baseline.

Snapshots never change and are named by their content, so each run's input stays on record.
"""

import shutil
from pathlib import Path

from pocketmt.errors import InputError
from pocketmt.store import atomic_folder, folder_digests, read_versioned, value_digest, write_json
from pocketmt.workspace import Project

FORMAT_VERSION = 1


class Memory:
    def __init__(self, project: Project) -> None:
        self._folder = project.folder / "memory"
        self._pointer = self._folder / "memory.json"

    def snapshot_for(self, validation: str) -> Path | None:
        """The snapshot to validate against. `validation` is a digest of all its other inputs.

        Repeating the last validation gets the snapshot that it had, not the one that it made.
        The result is the same either way, and this way it comes from the cache.
        """
        if not self._pointer.exists():
            return None
        state = read_versioned(self._pointer, FORMAT_VERSION)
        name = state["before"] if state["validation"] == validation else state["after"]
        if name is None:
            return None
        if _name(self._folder / name) != name:
            raise InputError(
                f"{self._folder / name}, the project's record of held-out sentences, is missing or "
                "was changed. Restore it from a backup, or start a new project with --project."
            )
        return self._folder / name

    def remember(self, validation: str, before: Path | None, after: Path) -> None:
        """The caller holds the project's lock."""
        name = _name(after)
        if _name(self._folder / name) != name:
            with atomic_folder(self._folder / name) as scratch:
                shutil.copytree(after, scratch, dirs_exist_ok=True)
        state = {"validation": validation, "before": before and before.name, "after": name}
        write_json(self._pointer, {"format_version": FORMAT_VERSION, **state})


def _name(snapshot: Path) -> str:
    return value_digest(folder_digests(snapshot))[:16]
