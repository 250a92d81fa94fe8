"""The record that each run keeps of itself, from its start."""

from pathlib import Path

from pocketmt.locks import is_locked
from pocketmt.store import Summary, read_versioned
from pocketmt.workspace import Workspace

FORMAT_VERSION = 1
RECORD = "run.json"
ALIVE_LOCK = ".alive.lock"


def read_runs(workspace: Workspace) -> list[Summary]:
    """Oldest first. A run that says it is running, and is not, has crashed."""
    records = [_read(path) for path in workspace.runs.glob(f"*/{RECORD}")]
    return sorted(records, key=lambda record: record["started"])


def _read(path: Path) -> Summary:
    alive = is_locked(path.with_name(ALIVE_LOCK))
    record = read_versioned(path, FORMAT_VERSION)
    if record["status"] == "running" and not alive:
        record |= {"status": "crashed", "error": "The run was killed before it could finish."}
    return record
