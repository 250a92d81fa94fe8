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
from functools import partial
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
from pocketmt_cli.server.deployments import POOL
from pocketmt_cli.server.registrar import Registrar
from pocketmt_prefect.client import (
    API_VARIABLE,
    Server,
    export_server,
    password_from_environment,
    silence_prefect,
)
from pocketmt_prefect.home import make_home, restore_secret, secret_file
from pocketmt_prefect.liveness import ServerLost, monitor_server, skip_uploads_at_exit
from pocketmt_prefect.local_server import LocalServer
from pocketmt_prefect.processes import Service
from pocketmt_prefect.up_state import SettingsFault, UpState, up_lock

if TYPE_CHECKING:
    from pocketmt_cli.server.watchdog import Watchdog

log = logging.getLogger("pocketmt.up")

_POLL_SECONDS = 5
_RUNS_STOP_SECONDS = 20
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Options:
    """The command-line options of `pocketmt up`."""

    host: str
    port: int
    join: bool
    """Use the server at PREFECT_API_URL instead of starting one."""
    late: timedelta
    """How long a run may be overdue before an alert is sent."""


def supervise(
    workspace: Workspace,
    registrar: Registrar,
    options: Options,
    on_ready: Callable[[UpState, Path | None], None],
) -> None:
    """Run the server, worker and watchdog until Ctrl-C or SIGTERM, then stop them all.

    `on_ready` is called once they are up. Its second argument is the password file, or None if the
    user supplied the password.
    """
    for each in _STOP_SIGNALS:
        signal.signal(each, _interrupt_once)
    check_proxies()
    make_home(workspace)
    os.environ["PREFECT_HOME"] = str(workspace.prefect_home)
    with suppress(KeyboardInterrupt), up_lock(workspace), ExitStack() as cleanup:
        local = None
        if options.join:
            _join_server()
        else:
            local = LocalServer(workspace, options.host, options.port)
            cleanup.callback(local.stop)
            export_server(local.server)
        secret = local.secret if local else None
        api = redact(os.environ[API_VARIABLE])
        state = UpState(
            api=api, dashboard=api.rstrip("/").removesuffix("/api"), uses_secret=bool(secret)
        )
        state.save(workspace)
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
            registrar.register()
        client = cleanup.enter_context(get_client(sync_client=True))
        watchdog = Watchdog(client, workspace, options.late)
        follow_config = partial(registrar.poll, client)
        supervisor = _Supervisor(
            workspace, state, watchdog, follow_config, worker_environment, secret
        )
        cleanup.callback(supervisor.stop_worker)
        supervisor.poll()
        on_ready(state, secret_file(workspace) if secret else None)
        if local is None:
            supervisor.monitor_remote(server)
        cause = supervisor.monitor_local(server, local)
        state.answering = False
        local.stop(timeout=0)
        skip_uploads_at_exit(PocketMTError.exit_status)
        message = f"The Prefect server {cause}, so `pocketmt up` has stopped. See {local.log}."
        send_alert("crashed", str(workspace.root), message)
        raise PocketMTError(message)


class _Supervisor:
    """The polling loop: it keeps the worker alive, runs the watchdog and saves the state file."""

    def __init__(
        self,
        workspace: Workspace,
        state: UpState,
        watchdog: Watchdog,
        follow_config: Callable[[], list[SettingsFault]],
        environment: dict[str, str],
        secret: str | None,
    ) -> None:
        self._workspace, self._state, self._watchdog = workspace, state, watchdog
        self._follow_config, self._environment, self._secret = follow_config, environment, secret
        self._worker: Service | None = None
        self._has_warned = self._extends_leases = False

    def monitor_local(self, server: Server, local: LocalServer) -> str:
        """Poll until our own server is lost. Returns how: "died" or "stopped answering"."""
        # Runs give up after two timeouts, so they record the cause before we stop them.
        with suppress(ServerLost), monitor_server(server, lambda: not local.running, timeouts=3):
            self._poll_forever()
        return "stopped answering" if local.running else "died"

    def monitor_remote(self, server: Server) -> NoReturn:
        """Poll for ever, waiting out any outage of a server that we did not start."""
        self._extends_leases = True
        while True:
            with suppress(ServerLost), monitor_server(server):
                self._poll_forever()
            self._report_outage(f"the Prefect server at {server.api} stopped answering.")
            self._save()
            while not server.is_healthy():
                time.sleep(_POLL_SECONDS)

    def _poll_forever(self) -> NoReturn:
        while True:
            time.sleep(_POLL_SECONDS)
            self.poll()

    def poll(self) -> None:
        """Run one iteration of the loop."""
        state, watchdog = self._state, self._watchdog
        try:
            # First, or a new worker would start a removed project's runs.
            state.faults = self._follow_config()
            self._ensure_worker()
            watchdog.reap_dead_runs()
            if self._extends_leases:
                watchdog.extend_leases()
            state.crashed = watchdog.report_crashes()
            state.next, state.late = watchdog.report_late()
            state.answering = True
        except Exception as error:
            # Nothing monitors this loop, so it must survive any error.
            self._report_outage(f"{type(error).__name__}: {error}")
        self._save()

    def _report_outage(self, cause: str) -> None:
        if self._state.answering or not self._has_warned:
            self._has_warned = True
            message = redact(f"Cannot monitor the runs: {cause}")
            log.warning("%s", message)
            send_alert("failed", str(self._workspace.root), message)
        self._state.answering = False

    def _save(self) -> None:
        # On a full disk `status` goes stale, but alerts must continue.
        with suppress(OSError):
            self._state.save(self._workspace)
            if self._secret:
                restore_secret(self._workspace, self._secret)

    def _ensure_worker(self) -> None:
        if self._worker is None:
            self._watchdog.reap_dead_runs(worker_is_gone=True)
            file = self._workspace.prefect_home / "worker.log"
            self._worker = Service(["worker", POOL], file, self._environment)
        elif not self._worker.running:
            log.warning("The worker died. Restarting it. See %s.", self._worker.log)
            self._worker.stop()
            self._worker = None
        self._state.worker = self._worker is not None

    def stop_worker(self) -> None:
        """Stop the flow runs, then the worker, while the server is still up to record it."""
        if self._worker is None:
            return
        runs = []
        try:
            if self._state.answering:
                with suppress(httpx.HTTPError):
                    runs = self._watchdog.unfinished_runs()
            self._worker.stop_children(_RUNS_STOP_SECONDS)
        finally:
            self._worker.stop()
        if self._state.answering:
            with suppress(httpx.HTTPError):
                self._watchdog.cancel(runs + self._watchdog.unfinished_runs())


def _join_server() -> None:
    if not os.environ.get(API_VARIABLE):
        raise InputError(f"--join needs the server's address in {API_VARIABLE}.")
    export_server(Server(os.environ[API_VARIABLE], password_from_environment()))


def _interrupt_once(*_: object) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    log.info("Stopping.")
    raise KeyboardInterrupt
