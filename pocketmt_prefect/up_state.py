"""The state file and lock through which other commands find a running `pocketmt up`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, field_validator

from pocketmt.errors import InputError, PocketMTError
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import read_versioned, write_json
from pocketmt.storage.locks import is_locked, locked
from pocketmt_prefect.home import STATE_FILE, UP_LOCK

FORMAT_VERSION = 1


class ScheduledRun(BaseModel):
    """One run of a deployment, with the time it was scheduled for in ISO 8601."""

    deployment: str
    time: str
    project: str | None = None
    """Known only if the deployment names it."""

    @field_validator("time")
    @classmethod
    def _check_time(cls, time: str) -> str:
        datetime.fromisoformat(time)
        return time


class SettingsFault(BaseModel):
    """Why a project cannot run as pocketmt.yaml says."""

    project: str | None
    """None if the fault is the whole file's."""
    message: str


class UpState(BaseModel):
    """What `up` last saw, stored in `.prefect/up.json`.

    The file outlives `up`, so that `pocketmt status` can report that schedules are not running.
    """

    format_version: int = FORMAT_VERSION
    api: str
    dashboard: str
    uses_secret: bool = False
    """Whether the password is the workspace's secret, which must be sent to no other server."""
    answering: bool = False
    """Whether the last poll of the server succeeded."""
    worker: bool = False
    """Whether the worker process is running."""
    next: list[ScheduledRun] = []
    """Each deployment's next run, soonest first."""
    late: list[ScheduledRun] = []
    """Runs that are overdue and have not started."""
    crashed: list[ScheduledRun] = []
    """Deployments whose latest run died before it could leave a record in the workspace."""
    faults: list[SettingsFault] = []
    """Some, such as a schedule that Prefect rejects, cannot be told from the file alone."""

    def save(self, workspace: Workspace) -> None:
        """Write the state file, unless it already holds this state."""
        if self != read_up_state(workspace):
            write_json(_state_file(workspace), self.model_dump())


def read_up_state(workspace: Workspace) -> UpState | None:
    """Read the state file. Returns None if `up` never ran here, and an empty state if damaged."""
    if not _state_file(workspace).exists():
        return None
    try:
        return UpState.model_validate(read_versioned(_state_file(workspace), FORMAT_VERSION))
    except (OSError, ValueError, PocketMTError):
        return UpState(api="", dashboard="")


def is_up(workspace: Workspace) -> bool:
    """Whether `pocketmt up` is running in this workspace."""
    return workspace.prefect_home.is_dir() and is_locked(_lock_file(workspace))


@contextmanager
def up_lock(workspace: Workspace) -> Iterator[None]:
    """Hold the lock that allows one `pocketmt up` per workspace. Raises if another holds it."""
    if is_up(workspace):
        state = read_up_state(workspace)
        where = f", at {state.dashboard}" if state and state.dashboard else ""
        raise InputError(f"`pocketmt up` is already running in {workspace.root}{where}.")
    with locked(_lock_file(workspace), "the other `pocketmt up` to end"):
        _state_file(workspace).unlink(missing_ok=True)
        yield


def _state_file(workspace: Workspace) -> Path:
    return workspace.prefect_home / STATE_FILE


def _lock_file(workspace: Workspace) -> Path:
    return workspace.prefect_home / UP_LOCK
