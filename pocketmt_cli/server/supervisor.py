"""`pocketmt up`: a server, a worker and the watchdog, started and stopped together."""

from __future__ import annotations

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import httpx

from flows.settings import WORKSPACE_VARIABLE
from pocketmt.errors import InputError, PocketMTError
from pocketmt.project.alerts import send_alert
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import full_disk_explained
from pocketmt.system.environment import check_proxies
from pocketmt.system.redaction import redact
from pocketmt_cli.server.deployments import POOL, Deployments
from pocketmt_prefect.client import API_VARIABLE, Server, given_password, point_at, silence_prefect
from pocketmt_prefect.home import make_home, restore_secret, secret_file
from pocketmt_prefect.local_server import LocalServer
from pocketmt_prefect.presence import Presence, the_only_up
from pocketmt_prefect.processes import Service
from pocketmt_prefect.watch import ServerLost, abandon_uploads, watching

if TYPE_CHECKING:
    from pocketmt_cli.server.watchdog import Watchdog

log = logging.getLogger("pocketmt.up")

_ROUND_SECONDS = 5
_RUNS_STOP_SECONDS = 20
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Options:
    host: str
    port: int
    join: bool
    late: timedelta


def supervise(
    workspace: Workspace,
    deployments: Deployments,
    options: Options,
    on_ready: Callable[[Presence, Path | None], None],
) -> None:
    """Returns after Ctrl-C or SIGTERM, with everything stopped.

    `on_ready` gets the file that holds the password, unless the user gave one.
    """
    for each in _STOP_SIGNALS:
        signal.signal(each, _interrupt_once)
    check_proxies()
    make_home(workspace)
    os.environ["PREFECT_HOME"] = str(workspace.prefect_home)
    with suppress(KeyboardInterrupt), the_only_up(workspace), ExitStack() as cleanup:
        local = None
        if options.join:
            _join()
        else:
            local = LocalServer(workspace, options.host, options.port)
            cleanup.callback(local.stop)
            point_at(local.server)
        secret = local.secret if local else None
        api = redact(os.environ[API_VARIABLE])
        presence = Presence(
            api=api, dashboard=api.rstrip("/").removesuffix("/api"), uses_secret=bool(secret)
        )
        presence.save(workspace)
        worker_environment = os.environ | {WORKSPACE_VARIABLE: str(workspace.root)}

        silence_prefect()
        from prefect import get_client

        from pocketmt_cli.server.watchdog import Watchdog

        server = Server.configured()
        if local:
            local.wait_until_ready()
        else:
            server.require()
        with full_disk_explained(workspace.root):
            deployments.register()
        client = cleanup.enter_context(get_client(sync_client=True))
        watchdog = Watchdog(client, workspace, options.late)
        supervisor = _Supervisor(workspace, presence, watchdog, worker_environment, secret)
        cleanup.callback(supervisor.stop_worker)
        supervisor.make_round()
        on_ready(presence, secret_file(workspace) if secret else None)
        if local is None:
            supervisor.follow_remote(server)
        fate = supervisor.follow_local(server, local)
        presence.answering = False
        local.stop(patience=0)
        abandon_uploads(PocketMTError.exit_status)
        message = f"The Prefect server {fate}, so `pocketmt up` has stopped. See {local.log}."
        send_alert("crashed", str(workspace.root), message)
        raise PocketMTError(message)


class _Supervisor:
    def __init__(
        self,
        workspace: Workspace,
        presence: Presence,
        watchdog: Watchdog,
        environment: dict[str, str],
        secret: str | None,
    ) -> None:
        self._workspace, self._presence, self._watchdog = workspace, presence, watchdog
        self._environment, self._secret = environment, secret
        self._worker: Service | None = None
        self._has_warned = self._extends_leases = False

    def follow_local(self, server: Server, local: LocalServer) -> str:
        """Make rounds for as long as our own server works, and then say what became of it."""
        # Runs give up sooner, so they record the cause before they are stopped.
        with suppress(ServerLost), watching(server, lambda: not local.running, timeouts=3):
            self._make_rounds()
        return "stopped answering" if local.running else "died"

    def follow_remote(self, server: Server) -> NoReturn:
        """Make rounds for ever. A server that is not ours may come back."""
        self._extends_leases = True
        while True:
            with suppress(ServerLost), watching(server):
                self._make_rounds()
            self._cannot_watch(f"the Prefect server at {server.api} stopped answering.")
            self._save()
            while not server.answers():
                time.sleep(_ROUND_SECONDS)

    def _make_rounds(self) -> NoReturn:
        while True:
            time.sleep(_ROUND_SECONDS)
            self.make_round()

    def make_round(self) -> None:
        presence, watchdog = self._presence, self._watchdog
        try:
            self._keep_worker()
            watchdog.settle()
            if self._extends_leases:
                watchdog.extend_leases()
            presence.crashed = watchdog.report_crashes()
            presence.next, presence.late = watchdog.report_late()
            presence.answering = True
        except Exception as error:
            # Nobody else is watching, so no fault may end the watch.
            self._cannot_watch(f"{type(error).__name__}: {error}")
        self._save()

    def _cannot_watch(self, cause: str) -> None:
        if self._presence.answering or not self._has_warned:
            self._has_warned = True
            message = redact(f"The runs cannot be watched: {cause}")
            log.warning("%s", message)
            send_alert("failed", str(self._workspace.root), message)
        self._presence.answering = False

    def _save(self) -> None:
        # On a full disk, `status` is behind, and the alerts go on.
        with suppress(OSError):
            self._presence.save(self._workspace)
            if self._secret:
                restore_secret(self._workspace, self._secret)

    def _keep_worker(self) -> None:
        if self._worker is None:
            self._watchdog.settle(worker_is_gone=True)
            file = self._workspace.prefect_home / "worker.log"
            self._worker = Service(["worker", POOL], file, self._environment)
        elif not self._worker.running:
            log.warning("The worker died, and will be started again. See %s.", self._worker.log)
            self._worker.stop()
            self._worker = None
        self._presence.worker = self._worker is not None

    def stop_worker(self) -> None:
        """The runs go first, while they still have a server to tell."""
        if self._worker is None:
            return
        runs = []
        try:
            if self._presence.answering:
                with suppress(httpx.HTTPError):
                    runs = self._watchdog.under_way_here()
            self._worker.stop_children(_RUNS_STOP_SECONDS)
        finally:
            self._worker.stop()
        if self._presence.answering:
            with suppress(httpx.HTTPError):
                self._watchdog.cancel(runs + self._watchdog.under_way_here())


def _join() -> None:
    if not os.environ.get(API_VARIABLE):
        raise InputError(f"--join needs the server's address in {API_VARIABLE}.")
    point_at(Server(os.environ[API_VARIABLE], given_password()))


def _interrupt_once(*_: object) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    log.info("Stopping.")
    raise KeyboardInterrupt
