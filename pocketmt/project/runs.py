"""The record that each run keeps of itself, from its start."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import Summary, damage_explained, read_versioned
from pocketmt.storage.locks import is_locked

FORMAT_VERSION = 1
RECORD = "run.json"
ALIVE_LOCK = ".alive.lock"


class _Stage(BaseModel):
    status: str


class _Record(BaseModel):
    """What every run records from its start."""

    flow: str
    project: str | None
    status: str
    started: datetime
    stages: dict[str, _Stage]
    cache: list[str]


def read_runs(workspace: Workspace) -> list[Summary]:
    """Oldest first. A run that says it is running, and is not, has crashed."""
    records = [_read(path) for path in workspace.runs.glob(f"*/{RECORD}")]
    return sorted(records, key=lambda record: record["started"])


def _read(path: Path) -> Summary:
    alive = is_locked(path.with_name(ALIVE_LOCK))
    cure = f"It only records a past run: delete {path.parent}, or restore it from a backup."
    record = read_versioned(path, FORMAT_VERSION, cure)
    with damage_explained(path, cure):
        _Record.model_validate(record)
    if record["status"] == "running" and not alive:
        record |= {"status": "crashed", "error": "The run was killed before it could finish."}
    return record
