"""Starting and stopping a Prefect server on the workspace's own database."""

import errno
import os
import socket
import tempfile
import time

from flows.serving.client import (
    CLIENT_PASSWORD_VARIABLE,
    PASSWORD_VARIABLE,
    is_loopback,
    point_at,
    require_server,
)
from flows.serving.processes import Service
from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.store import full_disk_explained
from pocketmt.workspace import Workspace

LOOPBACK = "127.0.0.1"
_START_SECONDS = 600
_STOP_SECONDS = 30

_DEFAULTS = {
    # Several commands may share one SQLite file.
    "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
    # Held in memory, a deployment's slot would stay taken for good after a restart in mid-run.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
        "prefect.server.concurrency.lease_storage.filesystem"
    ),
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_TEMPORARY = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


def make_home(workspace: Workspace) -> None:
    try:
        with full_disk_explained(workspace.root):
            workspace.prefect_home.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=workspace.prefect_home, buffering=0) as probe:
                probe.write(b"room")
    except OSError as error:
        raise InputError(
            f"{workspace.prefect_home} cannot be written: {error.strerror}. Make it a folder "
            "that you may write to, or name another place with --workspace."
        ) from error
    os.environ["PREFECT_HOME"] = str(workspace.prefect_home)


class LocalServer(Service):
    """It starts in the background, and this process is pointed at it. Port 0 is any free one."""

    def __init__(
        self, workspace: Workspace, host: str = LOOPBACK, port: int = 0, temporary: bool = False
    ) -> None:
        self._home = workspace.prefect_home
        _settle_password(host)
        with _listen(host, port) as listener:
            self.address = _address(host, listener.getsockname()[1])
            point_at(f"{self.address}/api")
            # By default Prefect unpacks the dashboard into its own installation.
            pages = self._home / "dashboard"
            pages.mkdir(exist_ok=True)
            defaults = _DEFAULTS | {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(pages)}
            super().__init__(
                ["server", str(listener.fileno()), *(["--temporary"] if temporary else [])],
                self._home / "server.log",
                defaults | (_TEMPORARY if temporary else {}) | dict(os.environ),
                [listener.fileno()],
            )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.running and time.monotonic() < deadline:
            try:
                return require_server()
            except Unreachable:
                time.sleep(0.2)
        with full_disk_explained(self._home):
            raise PocketMTError(
                f"The Prefect server did not start ({self.last_words()}). See {self.log}. If its "
                f"database is damaged, move {self._home} away: only the dashboard's history goes."
            )

    def stop(self, patience: float = _STOP_SECONDS) -> None:
        super().stop(patience)


def _settle_password(host: str) -> None:
    password = os.environ.get(PASSWORD_VARIABLE, "")
    if not password.isascii():
        raise InputError(f"{PASSWORD_VARIABLE} must be ASCII, since Prefect accepts nothing else.")
    if password:
        os.environ[CLIENT_PASSWORD_VARIABLE] = password
    elif is_loopback(host):
        os.environ.pop(PASSWORD_VARIABLE, None)
    else:
        raise InputError(
            f"Whoever can reach the dashboard can run programs as you, so listening on {host!r} "
            f"needs a password. Set {PASSWORD_VARIABLE} to one, such as admin:a-long-secret."
        )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from error


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
