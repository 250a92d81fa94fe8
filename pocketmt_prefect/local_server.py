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
from pocketmt_prefect.home import load_or_create_secret, new_secret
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
    """A password-protected Prefect server in a child process. Port 0 picks a free port.

    The constructor returns before the server is ready. A `temporary` server serves one command,
    and has no dashboard or scheduler.
    """

    def __init__(
        self, workspace: Workspace, host: str = LOOPBACK, port: int = 0, temporary: bool = False
    ) -> None:
        self._home = workspace.prefect_home
        given = _read_server_password(host)
        with _listen(host, port) as listener:
            # A temporary server's password is not stored: only this process needs it.
            self.secret = (
                None if given else new_secret() if temporary else load_or_create_secret(workspace)
            )
            password = self.secret or given
            self.server = Server(f"{_client_url(host, listener.getsockname()[1])}/api", password)
            bypass_proxy(self.server.api, ours=True)
            # Prefect would unpack the dashboard into its own installation, and never repair a
            # damaged copy. Have it unpack a fresh one here.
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
        """Block until the API responds. Raises if the process exits or takes too long."""
        deadline = time.monotonic() + _START_SECONDS
        while self.running and time.monotonic() < deadline:
            try:
                return self.server.require()
            except Unreachable:
                time.sleep(0.2)
        with full_disk_explained(self._home):
            raise PocketMTError(
                f"The Prefect server did not start ({self.last_log_line()}). See {self.log}. If "
                f"its database is damaged, move {self._home} away: you lose only the dashboard's "
                "history."
            )

    def stop(self, timeout: float = _STOP_SECONDS) -> None:
        """Stop the server, giving it `timeout` seconds to store pending events."""
        super().stop(timeout)


def _read_server_password(host: str) -> str:
    password = os.environ.get(PASSWORD_VARIABLE, "")
    if not password.isascii():
        raise InputError(f"{PASSWORD_VARIABLE} must be ASCII: Prefect rejects other characters.")
    if not password and not is_loopback(host):
        raise InputError(
            f"Listening on {host!r} exposes the server to other machines, so it needs a password. "
            f"Set {PASSWORD_VARIABLE} to one that you can share, such as admin:a-long-secret."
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


def _client_url(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
