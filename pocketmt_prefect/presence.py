"""What `pocketmt up` leaves in the workspace, so that other commands find it without asking."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, field_validator

from pocketmt.errors import InputError, PocketMTError
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import read_versioned, write_json
from pocketmt.storage.locks import is_locked, locked
from pocketmt_prefect.home import PRESENCE_FILE, UP_LOCK

FORMAT_VERSION = 1


class Due(BaseModel):
    deployment: str
    time: str

    @field_validator("time")
    @classmethod
    def _is_a_time(cls, time: str) -> str:
        datetime.fromisoformat(time)
        return time


class Presence(BaseModel):
    """It stays after `up` has ended, to say that something was scheduled here."""

    format_version: int = FORMAT_VERSION
    api: str
    dashboard: str
    uses_secret: bool = False
    """Whether the server's password is the workspace's secret, which no other server may get."""
    answering: bool = False
    worker: bool = False
    next: list[Due] = []
    late: list[Due] = []
    crashed: list[Due] = []
    """Deployments whose latest run died before it could leave a record in the workspace."""

    def save(self, workspace: Workspace) -> None:
        if self != read_presence(workspace):
            write_json(_file(workspace), self.model_dump())


def read_presence(workspace: Workspace) -> Presence | None:
    """None if `up` never ran here. A damaged file still shows that it did, and `up` rewrites it."""
    if not _file(workspace).exists():
        return None
    try:
        return Presence.model_validate(read_versioned(_file(workspace), FORMAT_VERSION))
    except (OSError, ValueError, PocketMTError):
        return Presence(api="", dashboard="")


def is_up(workspace: Workspace) -> bool:
    return workspace.prefect_home.is_dir() and is_locked(_lock(workspace))


@contextmanager
def the_only_up(workspace: Workspace) -> Iterator[None]:
    if is_up(workspace):
        presence = read_presence(workspace)
        where = f", at {presence.dashboard}" if presence and presence.dashboard else ""
        raise InputError(f"`pocketmt up` is already running in {workspace.root}{where}.")
    with locked(_lock(workspace), "the other `pocketmt up` to end"):
        _file(workspace).unlink(missing_ok=True)
        yield


def _file(workspace: Workspace) -> Path:
    return workspace.prefect_home / PRESENCE_FILE


def _lock(workspace: Workspace) -> Path:
    return workspace.prefect_home / UP_LOCK
