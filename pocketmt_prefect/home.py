"""The workspace's `.prefect/` folder: its permissions, and the server password stored in it."""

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

STATE_FILE = "up.json"
UP_LOCK = ".up.lock"
_SECRET_FILE = "secret"
_SECRET = re.compile(r"admin:[0-9a-f]{48}")
_GROUP_AND_OTHER_BITS = 0o077


def make_home(workspace: Workspace) -> None:
    """Create the folder, check that it is writable, and make its files private.

    The files that `pocketmt status` reads stay readable, so that a monitoring user can run it.
    """
    home = workspace.prefect_home
    try:
        with full_disk_explained(workspace.root):
            home.mkdir(0o711, parents=True, exist_ok=True)
            home.chmod(0o711)
            with tempfile.TemporaryFile(dir=home, buffering=0) as probe:
                probe.write(b"room")
            for path in home.iterdir():
                # Leave the secret's mode alone: `read_secret` uses it to detect a possible leak.
                if not path.name.endswith((STATE_FILE, UP_LOCK, _SECRET_FILE)):
                    _make_private(path)
    except OSError as error:
        raise InputError(
            f"{home} cannot be written: {error.strerror}. Make it a folder that you own, or choose "
            "another folder with --workspace."
        ) from error


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that creates the file with mode 600."""
    return os.open(path, flags, 0o600)


def new_secret() -> str:
    """Generate a random password, in the user:password form that Prefect expects."""
    return f"admin:{secrets.token_hex(24)}"


def secret_file(workspace: Workspace) -> Path:
    """Where `up` keeps its server's password."""
    return workspace.prefect_home / _SECRET_FILE


def read_secret(workspace: Workspace) -> str | None:
    """The stored password, or None if the file is missing, damaged or readable by others."""
    path = secret_file(workspace)
    with suppress(OSError, ValueError):
        mode = path.lstat().st_mode
        if stat.S_ISREG(mode) and not mode & _GROUP_AND_OTHER_BITS:
            secret = path.read_text("ascii").strip()
            return secret if _SECRET.fullmatch(secret) else None
    return None


def load_or_create_secret(workspace: Workspace) -> str:
    """Read the stored password, or generate and store one. Reusing it keeps browsers logged in."""
    if secret := read_secret(workspace):
        return secret
    path, secret = secret_file(workspace), new_secret()
    if path.exists():
        log.warning("%s was damaged or readable by other users. Generated a new password.", path)
    with full_disk_explained(workspace.root):
        _write_secret(path, secret)
    if read_secret(workspace) != secret:
        path.unlink()
        raise InputError(
            f"Cannot make {path} private: its file system ignores permissions. Set your own "
            f"password in {PASSWORD_VARIABLE}."
        )
    return secret


def restore_secret(workspace: Workspace, secret: str) -> None:
    """Rewrite the password file if it changed, since a running server keeps its password."""
    if read_secret(workspace) != secret:
        path = secret_file(workspace)
        _write_secret(path, secret)
        log.warning(
            "%s was changed, and has been restored. If another user may have read it, stop "
            "`pocketmt up`, delete the file, and start again.",
            path,
        )


def _write_secret(path: Path, secret: str) -> None:
    path.with_name(".gitignore").write_text("*\n")
    with atomic_file(path) as scratch, open(scratch, "x", opener=owner_only) as file:
        file.write(f"{secret}\n")


def _make_private(path: Path) -> None:
    with suppress(FileNotFoundError):  # SQLite's side files come and go.
        mode = path.lstat().st_mode
        if mode & _GROUP_AND_OTHER_BITS and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) & ~_GROUP_AND_OTHER_BITS)
