"""Artifacts in Prefect's dashboard. A server that does not answer never costs a training."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast
from uuid import UUID

import httpx
from prefect import artifacts
from prefect.context import TaskRunContext

if TYPE_CHECKING:
    from pocketmt.training.loop import Progress

log = logging.getLogger(__name__)


def show(project: str, topic: str, markdown: str) -> None:
    """Artifacts with one key form a history, so each project has keys of its own."""
    key = re.sub(r"[^a-z0-9]+", "-", f"{project}-{topic}".lower())
    with _unless_unreachable():
        artifacts.create_markdown_artifact(markdown, key, f"{topic.capitalize()} of {project}")


def progress_bar(key: str) -> Callable[[Progress], None]:
    bar = None
    # A job in a process of its own has no server to talk to; its log is passed on instead.
    if TaskRunContext.get():
        with _unless_unreachable():
            bar = cast(UUID, artifacts.create_progress_artifact(0.0, key, "Starting"))

    def update(progress: Progress) -> None:
        if bar:
            with _unless_unreachable():
                artifacts.update_progress_artifact(bar, 100 * progress.done, str(progress))

    return update


@contextmanager
def _unless_unreachable() -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        log.warning("The dashboard could not be updated: %s", error)
