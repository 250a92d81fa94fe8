"""Choosing the Prefect server that a flow reports to, and starting one if there is none."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace

import httpx

from pocketmt.errors import PocketMTError
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import full_disk_explained
from pocketmt.system.environment import check_proxies
from pocketmt_prefect.client import (
    API_VARIABLE,
    Server,
    bypass_proxy,
    export_server,
    host_and_port,
    is_loopback,
    password_from_environment,
    silence_prefect,
    use_server,
)
from pocketmt_prefect.home import make_home, read_secret
from pocketmt_prefect.internals import flush_events, preload_flow_engine
from pocketmt_prefect.liveness import ServerLost, monitor_server, skip_uploads_at_exit
from pocketmt_prefect.local_server import LocalServer
from pocketmt_prefect.up_state import is_up, read_up_state

_is_connected = ContextVar("is_connected", default=False)


class Interrupted(PocketMTError):
    """The user stopped the run with Ctrl-C or SIGTERM."""

    outcome = "cancelled"

    def __init__(self, cause: signal.Signals) -> None:
        super().__init__("The run was interrupted. Run it again to resume where it stopped.")
        self.exit_status = 128 + cause


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM, so that it is handled like Ctrl-C."""


@contextmanager
def connected(workspace: Workspace) -> Iterator[None]:
    """Connect to the server at PREFECT_API_URL, else that of `pocketmt up`, else a temporary one.

    The last two share the workspace's database, so every run shows in the dashboard. This changes
    the environment and signal handlers: use it in a command, before Prefect is imported.
    """
    with _handle_interrupts():
        make_home(workspace)
        os.environ["PREFECT_HOME"] = str(workspace.prefect_home)
        api = os.environ.get(API_VARIABLE)
        try:
            with _connect(workspace, api, password_from_environment(), _load_prefect):
                yield
        except ServerLost as error:
            skip_uploads_at_exit(error.exit_status)
            raise


@contextmanager
def connected_from_python(workspace: Workspace) -> Iterator[None]:
    """Like `connected`, for a flow called from a user's program.

    The program's own Prefect settings are respected, and restored afterwards.
    """
    from prefect.settings import get_current_settings

    if _is_connected.get():
        yield
        return
    api, password = get_current_settings().api.url, Server.configured().password
    with _connect(workspace, api, password or password_from_environment(), lambda server: None):
        yield


@contextmanager
def _connect(
    workspace: Workspace, api: str | None, password: str | None, load: Callable[[Server], None]
) -> Iterator[None]:
    check_proxies()
    with ExitStack() as cleanup:
        server = _server_of_up(workspace, api, password) or (api and Server(api, password))
        if server:
            bypass_proxy(server.api)
            load(server)
            with use_server(server) as configured:
                if api:
                    configured.require()
                elif not configured.is_healthy():
                    server = None
        local = None
        if not server:
            make_home(workspace)
            local = LocalServer(workspace, temporary=True)
            cleanup.callback(local.stop)
            server = local.server
            # Importing Prefect takes seconds, so do it while the server starts.
            load(server)
            local.wait_until_ready()
        server = cleanup.enter_context(use_server(server))
        cleanup.callback(_is_connected.reset, _is_connected.set(True))
        try:
            with (
                full_disk_explained(workspace.root),
                monitor_server(server, lambda: local is not None and not local.running),
                _flush_on_exit(server),
            ):
                yield
        except ServerLost:
            if local:
                local.stop(timeout=0)
            raise


def _server_of_up(workspace: Workspace, api: str | None, password: str | None) -> Server | None:
    """The server of the workspace's running `up`, unless `api` names a different one."""
    state = read_up_state(workspace)
    if not (state and state.answering and is_up(workspace)):
        return None
    server = Server(state.api, password)
    if state.uses_secret:
        host, port = host_and_port(api or state.api)
        if is_loopback(host) and port == host_and_port(state.api)[1]:
            return replace(server, password=read_secret(workspace) or password)
    return None if api else server


def _load_prefect(server: Server) -> None:
    export_server(server)
    silence_prefect()
    preload_flow_engine()


@contextmanager
def _flush_on_exit(server: Server) -> Iterator[None]:
    """On exit, wait for the task runs and logs that Prefect sends in the background."""
    try:
        yield
    except PocketMTError:
        raise
    except Exception as error:
        # Prefect's client can give up before the liveness probe does.
        refused = isinstance(error, httpx.HTTPStatusError) and str(error.request.url).startswith(
            server.api
        )
        if refused or not server.is_healthy():
            raise ServerLost(server) from error
        raise
    finally:
        if not isinstance(sys.exception(), ServerLost):
            # In a new thread, because this one may be running an event loop, as in a notebook.
            thread = threading.Thread(target=_flush_uploads, daemon=True)
            thread.start()
            thread.join()


def _flush_uploads() -> None:
    from prefect.logging.handlers import APILogHandler

    flush_events()
    asyncio.run(APILogHandler.aflush())  # `flush` would give up after five seconds.


@contextmanager
def _handle_interrupts() -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise _Terminated

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    except (KeyboardInterrupt, ImportError) as error:
        # A native module that is interrupted while it loads reports an ImportError.
        stop: BaseException | None = error
        while isinstance(stop, ImportError):
            stop = stop.__cause__
        if not isinstance(stop, KeyboardInterrupt):
            raise
        cause = signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT
        raise Interrupted(cause) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
