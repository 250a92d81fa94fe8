"""Which Prefect server a command's flow reports to. Call this before Prefect is imported."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pocketmt.workspace import Workspace


@contextmanager
def connected(workspace: Workspace) -> Iterator[None]:
    """The server at PREFECT_API_URL, or else a temporary one on the workspace's own database."""
    workspace.prefect_home.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("PREFECT_HOME", str(workspace.prefect_home))
    os.environ.setdefault("PREFECT_SERVER_ALLOW_EPHEMERAL_MODE", "true")
    os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "180")
    # The command prints progress and failures itself; Prefect's copy would add tracebacks.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    yield
