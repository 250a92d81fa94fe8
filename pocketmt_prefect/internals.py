"""Everything that pocketmt needs from Prefect and that its public API does not offer.

No other module may use Prefect's private parts. tests/prefect/test_internals.py checks each
assumption made here, so run it first when upgrading Prefect. Each function imports what it needs,
which keeps Prefect's server out of client processes and Prefect out of `pocketmt status`.
"""

import gc
import io
import runpy
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any
from uuid import UUID

if TYPE_CHECKING:
    from prefect.server.concurrency.lease_storage.filesystem import ConcurrencyLeaseStorage
    from prefect.workers.process import ProcessWorker
    from starlette.types import ASGIApp


def preload_flow_engine() -> None:
    """Import the modules that Prefect would otherwise load when the first flow is called."""
    # Everything imported stays alive, so collecting garbage meanwhile only costs time.
    gc.disable()
    import prefect.flow_engine  # noqa: F401

    gc.freeze()
    gc.enable()


def flush_events() -> None:
    """Wait until queued events, which carry the task runs, have been sent to the server.

    Call it from a thread with no running event loop; otherwise Prefect does not wait.
    """
    from prefect.events.worker import EventsWorker

    EventsWorker.drain_all()


def register_exit_hook(hook: Callable[[], object]) -> None:
    """Call `hook` at interpreter exit, before Prefect waits for its unsent logs and events."""
    # Prefect waits in a `threading` exit hook. Those run before `atexit`'s, newest first.
    threading._register_atexit(hook)  # type: ignore[attr-defined]


def run_cli(*arguments: str) -> str | None:
    """Run a `prefect` command silently. Returns its error message, or None if it succeeded.

    It runs in this process: a child would import Prefect again, and could pick up a user's `flows`
    package in place of ours.
    """
    from prefect.cli import app

    output = io.StringIO()
    previous, sys.argv = sys.argv, ["prefect", "--no-prompt", *arguments]
    try:
        with redirect_stdout(output), redirect_stderr(output):
            app()
    except SystemExit as end:
        if end.code:
            # Progress is printed in boxes, and the error follows the last one.
            return " ".join(output.getvalue().rpartition("╯")[2].split())
    finally:
        sys.argv = previous
    return None


def create_worker(pool: str, name: str, default_command: str) -> "ProcessWorker":
    """Make a process worker that starts runs with `default_command`, unless a deployment has one.

    The pool's job template could hold the command, but other machines' workers would get it too.
    """
    from prefect.workers.process import ProcessJobConfiguration, ProcessWorker

    class JobConfiguration(ProcessJobConfiguration):
        def prepare_for_flow_run(self, *arguments: Any, **options: Any) -> None:
            self.command = self.command or default_command
            super().prepare_for_flow_run(*arguments, **options)

    worker = ProcessWorker(pool, name=name)
    worker.job_configuration = JobConfiguration
    return worker


def run_engine() -> None:
    """Execute the flow run that the environment names, as `python -m prefect.engine` does."""
    import prefect.engine

    del sys.argv[1:]  # The engine would take an argument for the run's id.
    runpy.run_path(prefect.engine.__file__, run_name="__main__")


def load_server() -> Callable[[bool], "ASGIApp"]:
    """Import Prefect's server, and stop it from fetching its catalogues from GitHub.

    Returns a factory for the ASGI app. Its argument says whether the server is temporary, and so
    has no dashboard or scheduler.
    """
    from prefect.server.api.collections import KNOWN_VIEWS
    from prefect.server.api.server import create_app

    # With no URL to fetch, Prefect falls back on the copies that it ships.
    KNOWN_VIEWS.update(dict.fromkeys(KNOWN_VIEWS, ""))
    return lambda temporary: create_app(ephemeral=temporary)


def has_pending_events() -> bool:
    """Whether the server in this process has received events that it has not yet stored."""
    from prefect.server.utilities.messaging.memory import METRICS

    return METRICS["events"]["consumed"] < METRICS["events"]["published"]


def file_lease_storage(may_expire: Callable[[], bool]) -> "type[ConcurrencyLeaseStorage]":
    """Subclass Prefect's file storage for leases, so that none expires unless `may_expire()`."""
    from prefect.server.concurrency.lease_storage.filesystem import ConcurrencyLeaseStorage

    class Storage(ConcurrencyLeaseStorage):
        async def read_expired_lease_ids(self, limit: int = 100) -> list[UUID]:
            return await super().read_expired_lease_ids(limit) if may_expire() else []

        async def _load_expiration_index(self) -> dict[str, str]:
            # Prefect recovers from an index that is not JSON, but not from JSON of another shape.
            index: object = await super()._load_expiration_index()
            return index if isinstance(index, dict) else {}

    return Storage
