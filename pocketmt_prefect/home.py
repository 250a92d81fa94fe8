"""The workspace's `.prefect/` folder, which is private to its owner, and the secret in it."""

import logging
import os
import re
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import atomic_file, full_disk_explained
from pocketmt_prefect.client import PASSWORD_VARIABLE

log = logging.getLogger("pocketmt.up")

PRESENCE_FILE = "up.json"
UP_LOCK = ".up.lock"
_SECRET_FILE = "secret"
_SECRET = re.compile(r"admin:[0-9a-f]{48}")
_OTHERS = 0o077


def make_home(workspace: Workspace) -> None:
    """Other users can read only what `pocketmt status` needs, so that monitoring may run it."""
    home = workspace.prefect_home
    try:
        with full_disk_explained(workspace.root):
            home.mkdir(0o711, parents=True, exist_ok=True)
            home.chmod(0o711)
            with tempfile.TemporaryFile(dir=home, buffering=0) as probe:
                probe.write(b"room")
            for path in home.iterdir():
                # A secret that others could read is replaced, so its mode must stay as evidence.
                if not path.name.endswith((PRESENCE_FILE, UP_LOCK, _SECRET_FILE)):
                    _close_to_others(path)
    except OSError as error:
        raise InputError(
            f"{home} cannot be written: {error.strerror}. Make it a folder that you own, or name "
            "another place with --workspace."
        ) from error


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that creates the file with mode 600."""
    return os.open(path, flags, 0o600)


def new_secret() -> str:
    """A random password, in the user:password form that Prefect expects."""
    return f"admin:{secrets.token_hex(24)}"


def secret_file(workspace: Workspace) -> Path:
    """Where `up` keeps its server's password."""
    return workspace.prefect_home / _SECRET_FILE


def read_secret(workspace: Workspace) -> str | None:
    """None unless the file is whole, and closed to other users."""
    path = secret_file(workspace)
    with suppress(OSError, ValueError):
        mode = path.lstat().st_mode
        if stat.S_ISREG(mode) and not mode & _OTHERS:
            secret = path.read_text("ascii").strip()
            return secret if _SECRET.fullmatch(secret) else None
    return None


def stored_secret(workspace: Workspace) -> str:
    """The secret of the last `up`, so that browsers stay logged in, or else a new one."""
    if secret := read_secret(workspace):
        return secret
    path, secret = secret_file(workspace), new_secret()
    if path.exists():
        log.warning("%s was damaged or open to other users, so it has a new password.", path)
    with full_disk_explained(workspace.root):
        _write(path, secret)
    if read_secret(workspace) != secret:
        path.unlink()
        raise InputError(
            f"The file system of {path} cannot keep it from other users. Set a password of your "
            f"own in {PASSWORD_VARIABLE}."
        )
    return secret


def restore_secret(workspace: Workspace, secret: str) -> None:
    """A running server cannot change its password, so the file is put back as it was."""
    if read_secret(workspace) != secret:
        path = secret_file(workspace)
        _write(path, secret)
        log.warning(
            "%s was changed, and has been restored. If another user may have read it, stop "
            "`pocketmt up`, delete the file, and start again.",
            path,
        )


def _write(path: Path, secret: str) -> None:
    path.with_name(".gitignore").write_text("*\n")
    with atomic_file(path) as scratch, open(scratch, "x", opener=owner_only) as file:
        file.write(f"{secret}\n")


def _close_to_others(path: Path) -> None:
    with suppress(FileNotFoundError):  # SQLite's side files come and go.
        mode = path.lstat().st_mode
        if mode & _OTHERS and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
