"""Starting and stopping a Prefect server on the workspace's own database."""

import errno
import os
import shutil
import socket
import time

from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import full_disk_explained
from pocketmt_prefect.client import (
    API_VARIABLE,
    CLIENT_PASSWORD_VARIABLE,
    PASSWORD_VARIABLE,
    Server,
    bypass_proxy,
    is_loopback,
)
from pocketmt_prefect.home import new_secret, stored_secret
from pocketmt_prefect.processes import Service

LOOPBACK = "127.0.0.1"
_START_SECONDS = 600
_STOP_SECONDS = 30

_DEFAULTS = {
    # Several commands may share one SQLite file.
    "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "pocketmt_cli.server.leases",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_TEMPORARY = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


class LocalServer(Service):
    """It starts in the background, and always has a password. Port 0 is any free one."""

    def __init__(
        self, workspace: Workspace, host: str = LOOPBACK, port: int = 0, temporary: bool = False
    ) -> None:
        self._home = workspace.prefect_home
        given = _given_password(host)
        with _listen(host, port) as listener:
            # A temporary server's password is in no file: only this process needs it.
            self.secret = None if given else new_secret() if temporary else stored_secret(workspace)
            password = self.secret or given
            self.server = Server(f"{_address(host, listener.getsockname()[1])}/api", password)
            bypass_proxy(self.server.api, ours=True)
            # By default Prefect unpacks the dashboard into its own installation. It would not
            # notice a damaged copy.
            pages = self._home / "dashboard"
            if not temporary:
                shutil.rmtree(pages, ignore_errors=True)
                pages.mkdir(0o700, exist_ok=True)
            defaults = _DEFAULTS | {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(pages)}
            fixed = {
                "PREFECT_HOME": str(self._home),
                API_VARIABLE: self.server.api,
                PASSWORD_VARIABLE: password,
                CLIENT_PASSWORD_VARIABLE: password,
            }
            flags = {"--temporary": temporary, "--any-host": given}
            super().__init__(
                ["server", str(listener.fileno()), *filter(flags.get, flags)],
                self._home / "server.log",
                defaults | (_TEMPORARY if temporary else {}) | dict(os.environ) | fixed,
                [listener.fileno()],
            )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.running and time.monotonic() < deadline:
            try:
                return self.server.require()
            except Unreachable:
                time.sleep(0.2)
        with full_disk_explained(self._home):
            raise PocketMTError(
                f"The Prefect server did not start ({self.last_words()}). See {self.log}. If its "
                f"database is damaged, move {self._home} away: only the dashboard's history goes."
            )

    def stop(self, patience: float = _STOP_SECONDS) -> None:
        super().stop(patience)


def _given_password(host: str) -> str:
    password = os.environ.get(PASSWORD_VARIABLE, "")
    if not password.isascii():
        raise InputError(f"{PASSWORD_VARIABLE} must be ASCII, since Prefect accepts nothing else.")
    if not password and not is_loopback(host):
        raise InputError(
            f"Listening on {host!r} lets other machines in, so it needs a password. Set "
            f"{PASSWORD_VARIABLE} to one that you can give them, such as admin:a-long-secret."
        )
    return password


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
