"""Artifacts in Prefect's dashboard. A failed update is logged, and never fails the run."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast
from uuid import UUID

import httpx
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.context import TaskRunContext

if TYPE_CHECKING:
    from pocketmt.training.loop import Progress

log = logging.getLogger(__name__)


def show(project: str, topic: str, markdown: str) -> None:
    """Publish a Markdown artifact. Its key names the project, so each has its own history."""
    key = re.sub(r"[^a-z0-9]+", "-", f"{project}-{topic}".lower())
    with _log_http_errors():
        create_markdown_artifact(markdown, key, f"{topic.capitalize()} of {project}")


def progress_bar(key: str) -> Callable[[Progress], None]:
    """Create a progress artifact, and return the training callback that updates it."""
    bar = None
    # A job in a child process has no task run. Its parent relays its log instead.
    if TaskRunContext.get():
        with _log_http_errors():
            bar = cast(UUID, create_progress_artifact(0.0, key, "Starting"))

    def update(progress: Progress) -> None:
        if bar:
            with _log_http_errors():
                update_progress_artifact(bar, 100 * progress.done, str(progress))

    return update


@contextmanager
def _log_http_errors() -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        log.warning("The dashboard could not be updated: %s", error)
