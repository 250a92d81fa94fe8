"""The record that each run keeps of itself, from its start."""

from datetime import datetime
from pathlib import Path
from typing import NotRequired

from pydantic import TypeAdapter, with_config
from typing_extensions import TypedDict

from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import damage_explained, read_versioned
from pocketmt.storage.locks import is_locked

FORMAT_VERSION = 1
RECORD = "run.json"
ALIVE_LOCK = ".alive.lock"


@with_config(extra="allow")
class _StageEntry(TypedDict):
    status: str


@with_config(extra="allow")
class PastRun(TypedDict):
    """The part of run.json that is the same for every flow and version."""

    flow: str
    flow_run: str | None
    """Its id on the Prefect server."""
    project: str | None
    """None if it failed before it knew its project."""
    status: str
    started: str
    stages: dict[str, _StageEntry]
    cache: list[str]
    """The cached stages that it used, as `stage/key`."""
    config: NotRequired[str]
    """The config file that it was given, unless pocketmt.yaml lists its project."""
    finished: NotRequired[str]
    error: NotRequired[str]
    report: NotRequired[str]


_CHECK = TypeAdapter(PastRun)


def read_runs(workspace: Workspace) -> list[PastRun]:
    """Oldest first. A run that says it is running, and is not, has crashed."""
    records = [_read(path) for path in workspace.runs.glob(f"*/{RECORD}")]
    return sorted(records, key=lambda record: record["started"])


def _read(path: Path) -> PastRun:
    alive = is_locked(path.with_name(ALIVE_LOCK))
    cure = f"It only records a past run: delete {path.parent}, or restore it from a backup."
    with damage_explained(path, cure):
        record = _CHECK.validate_python(read_versioned(path, FORMAT_VERSION, cure))
        datetime.fromisoformat(record["started"])
    if record["status"] == "running" and not alive:
        record.update({"status": "crashed", "error": "The run was killed before it could finish."})
    return record
