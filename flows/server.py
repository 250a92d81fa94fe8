"""Which Prefect server a command's flow reports to. Call this before Prefect is imported."""

import gc
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import httpx

from flows.serving.client import API_VARIABLE, point_at, require_server, silence_prefect
from flows.serving.local_server import LocalServer, make_home
from flows.serving.presence import is_up, read_presence
from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.store import full_disk_explained
from pocketmt.workspace import Workspace

_FLUSH_SECONDS = 20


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

    The last two share the workspace's database, so every run shows in the dashboard.
    """
    with _interruption_explained(), ExitStack() as cleanup:
        make_home(workspace)
        server = None
        if api := os.environ.get(API_VARIABLE):
            point_at(api)
            require_server()
        elif not _found_up(workspace):
            server = LocalServer(workspace, temporary=True)
            cleanup.callback(server.stop)

        # This takes seconds, which the server spends starting.
        _load_prefect()
        if server:
            server.wait_until_ready()
        cleanup.callback(_flush)
        with full_disk_explained(workspace.root), _lost_server_explained():
            yield


def _found_up(workspace: Workspace) -> bool:
    presence = read_presence(workspace)
    if presence and presence.answering and is_up(workspace):
        point_at(presence.api)
        return _answers()
    return False


def _answers() -> bool:
    try:
        require_server()
    except InputError:
        return False
    return True


def _load_prefect() -> None:
    """What it loads stays for good, so collecting garbage meanwhile would only cost time."""
    silence_prefect()
    gc.disable()
    import prefect.flow_engine  # noqa: F401

    gc.freeze()
    gc.enable()


def _flush() -> None:
    """Task runs and logs are sent in the background, and must arrive before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for sender in (EventsWorker, APILogWorker):
        sender.drain_all(timeout=_FLUSH_SECONDS)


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


@contextmanager
def _lost_server_explained() -> Iterator[None]:
    try:
        yield
    except PocketMTError:
        raise
    except Exception as error:
        api = os.environ[API_VARIABLE]
        refused = isinstance(error, httpx.HTTPStatusError) and str(error.request.url).startswith(
            api
        )
        if not refused and _answers():
            raise
        raise Unreachable(
            f"The Prefect server at {api} stopped answering during the run. Finished stages are "
            "kept: `pocketmt status` says how the run ended, and running again goes on from there."
        ) from error
