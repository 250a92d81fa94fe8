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
from typing import TYPE_CHECKING

import httpx

from flows.serving.client import API_VARIABLE, point_at, require_server, silence_prefect
from flows.serving.deployments import POOL, Deployments
from flows.serving.local_server import LocalServer, make_home
from flows.serving.presence import Presence, the_only_up
from flows.serving.processes import Service
from flows.settings import WORKSPACE_VARIABLE
from pocketmt.alerts import send_alert
from pocketmt.errors import InputError, PocketMTError
from pocketmt.redaction import redact
from pocketmt.store import full_disk_explained
from pocketmt.workspace import Workspace

if TYPE_CHECKING:
    from flows.serving.watchdog import Watchdog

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
    on_ready: Callable[[Presence], None],
) -> None:
    """Returns after Ctrl-C or SIGTERM, with everything stopped."""
    for each in _STOP_SIGNALS:
        signal.signal(each, _interrupt_once)
    make_home(workspace)
    with suppress(KeyboardInterrupt), the_only_up(workspace), ExitStack() as cleanup:
        server = None
        if options.join:
            _join()
        else:
            server = LocalServer(workspace, options.host, options.port)
            cleanup.callback(server.stop)
        api = redact(os.environ[API_VARIABLE])
        presence = Presence(api=api, dashboard=api.rstrip("/").removesuffix("/api"))
        presence.save(workspace)
        worker_environment = os.environ | {WORKSPACE_VARIABLE: str(workspace.root)}

        silence_prefect()
        from prefect import get_client

        from flows.serving.watchdog import Watchdog

        if server:
            server.wait_until_ready()
        with full_disk_explained(workspace.root):
            deployments.register()
        client = cleanup.enter_context(get_client(sync_client=True))
        watchdog = Watchdog(client, workspace, options.late)
        supervisor = _Supervisor(workspace, presence, watchdog, worker_environment)
        cleanup.callback(supervisor.stop_worker)
        supervisor.make_round()
        on_ready(presence)
        while not server or server.running:
            time.sleep(_ROUND_SECONDS)
            if not server or server.running:
                supervisor.make_round()

        presence.answering = False
        message = f"The Prefect server died, so `pocketmt up` has stopped. See {server.log}."
        send_alert("crashed", str(workspace.root), message)
        raise PocketMTError(message)


class _Supervisor:
    def __init__(
        self,
        workspace: Workspace,
        presence: Presence,
        watchdog: Watchdog,
        environment: dict[str, str],
    ) -> None:
        self._workspace, self._presence, self._watchdog = workspace, presence, watchdog
        self._environment = environment
        self._worker: Service | None = None
        self._has_warned = False

    def make_round(self) -> None:
        presence, watchdog = self._presence, self._watchdog
        try:
            self._keep_worker()
            watchdog.settle()
            presence.crashed = watchdog.report_crashes()
            presence.next, presence.late = watchdog.report_late()
            presence.answering = True
        except Exception as error:
            # Nobody else is watching, so no fault may end the watch.
            if presence.answering or not self._has_warned:
                self._has_warned = True
                message = redact(f"The runs cannot be watched: {type(error).__name__}: {error}")
                log.warning("%s", message)
                send_alert("failed", str(self._workspace.root), message)
            presence.answering = False
        # On a full disk, `status` is behind, and the alerts go on.
        with suppress(OSError):
            presence.save(self._workspace)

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
    point_at(os.environ[API_VARIABLE])
    require_server()


def _interrupt_once(*_: object) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    log.info("Stopping.")
    raise KeyboardInterrupt
