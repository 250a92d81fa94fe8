"""Which Prefect server a flow reports to."""

import gc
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
    given_password,
    host_and_port,
    is_loopback,
    point_at,
    pointed_at,
    silence_prefect,
)
from pocketmt_prefect.home import make_home, read_secret
from pocketmt_prefect.local_server import LocalServer
from pocketmt_prefect.presence import is_up, read_presence
from pocketmt_prefect.watch import ServerLost, abandon_uploads, watching

_is_connected = ContextVar("is_connected", default=False)


class Interrupted(PocketMTError):
    outcome = "cancelled"

    def __init__(self, cause: signal.Signals) -> None:
        super().__init__("The run was interrupted. Run it again to go on from where it stopped.")
        self.exit_status = 128 + cause


class _Terminated(KeyboardInterrupt):
    """SIGTERM takes the way out that Ctrl-C does."""


@contextmanager
def connected(workspace: Workspace) -> Iterator[None]:
    """The server at PREFECT_API_URL, or that of `pocketmt up`, or else a temporary one.

    The last two share the workspace's database, so every run shows in the dashboard. This is for
    a process that exists to run the flow, and has not yet imported Prefect.
    """
    with _interruption_explained():
        make_home(workspace)
        os.environ["PREFECT_HOME"] = str(workspace.prefect_home)
        api = os.environ.get(API_VARIABLE)
        try:
            with _reporting(workspace, api, given_password(), _load_prefect):
                yield
        except ServerLost as error:
            abandon_uploads(error.exit_status)
            raise


@contextmanager
def connected_from_python(workspace: Workspace) -> Iterator[None]:
    """The same choice inside another program, whose Prefect settings count and are kept."""
    from prefect.settings import get_current_settings

    if _is_connected.get():
        yield
        return
    api, password = get_current_settings().api.url, Server.configured().password
    with _reporting(workspace, api, password or given_password(), lambda server: None):
        yield


@contextmanager
def _reporting(
    workspace: Workspace, api: str | None, password: str | None, load: Callable[[Server], None]
) -> Iterator[None]:
    check_proxies()
    with ExitStack() as cleanup:
        server = _server_of_up(workspace, api, password) or (api and Server(api, password))
        if server:
            bypass_proxy(server.api)
            load(server)
            with pointed_at(server) as configured:
                if api:
                    configured.require()
                elif not configured.answers():
                    server = None
        local = None
        if not server:
            make_home(workspace)
            local = LocalServer(workspace, temporary=True)
            cleanup.callback(local.stop)
            server = local.server
            # This takes seconds, which the server spends starting.
            load(server)
            local.wait_until_ready()
        server = cleanup.enter_context(pointed_at(server))
        cleanup.callback(_is_connected.reset, _is_connected.set(True))
        try:
            with (
                full_disk_explained(workspace.root),
                watching(server, lambda: local is not None and not local.running),
                _uploads_finished(server),
            ):
                yield
        except ServerLost:
            if local:
                local.stop(patience=0)
            raise


def _server_of_up(workspace: Workspace, api: str | None, password: str | None) -> Server | None:
    """That of the workspace's running `up`, unless `api` names another."""
    presence = read_presence(workspace)
    if not (presence and presence.answering and is_up(workspace)):
        return None
    server = Server(presence.api, password)
    if presence.uses_secret:
        host, port = host_and_port(api or presence.api)
        if is_loopback(host) and port == host_and_port(presence.api)[1]:
            return replace(server, password=read_secret(workspace) or password)
    return None if api else server


def _load_prefect(server: Server) -> None:
    """What it loads stays for good, so collecting garbage meanwhile would only cost time."""
    point_at(server)
    silence_prefect()
    gc.disable()
    import prefect.flow_engine  # noqa: F401

    gc.freeze()
    gc.enable()


@contextmanager
def _uploads_finished(server: Server) -> Iterator[None]:
    """Task runs and logs are sent in the background, and must arrive before the server stops."""
    try:
        yield
    except PocketMTError:
        raise
    except Exception as error:
        # Prefect's client can give up before the watch does.
        refused = isinstance(error, httpx.HTTPStatusError) and str(error.request.url).startswith(
            server.api
        )
        if refused or not server.answers():
            raise ServerLost(server) from error
        raise
    finally:
        if not isinstance(sys.exception(), ServerLost):
            # Called beside a running event loop, as in a notebook, Prefect would not wait.
            drain = threading.Thread(target=_drain, daemon=True)
            drain.start()
            drain.join()


def _drain() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for sender in (EventsWorker, APILogWorker):
        sender.drain_all()


@contextmanager
def _interruption_explained() -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise _Terminated

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    except KeyboardInterrupt as error:
        cause = signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT
        raise Interrupted(cause) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
