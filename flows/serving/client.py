"""Pointing this process at a Prefect server."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tasks.server import (
    API_VARIABLE,
    CLIENT_PASSWORD_VARIABLE,
    PASSWORD_VARIABLE,
    Server,
    bypass_proxy,
)


def given_password() -> str | None:
    """The password that the user set, for clients or else for the server."""
    return os.environ.get(CLIENT_PASSWORD_VARIABLE) or os.environ.get(PASSWORD_VARIABLE) or None


def point_at(server: Server) -> None:
    """For child processes, and for Prefect, which reads the environment as it is imported."""
    os.environ[API_VARIABLE] = server.api
    if server.password:
        os.environ[CLIENT_PASSWORD_VARIABLE] = server.password
    bypass_proxy(server.api)


@contextmanager
def pointed_at(server: Server) -> Iterator[Server]:
    """For Prefect once it is imported. Yields the server with Prefect's other settings for it."""
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    settings: dict[Any, str] = {PREFECT_API_URL: server.api}
    if server.password:
        settings[PREFECT_API_AUTH_STRING] = server.password
    with temporary_settings(settings):
        yield Server.configured()


def silence_prefect() -> None:
    """Commands print progress and failures themselves; Prefect's copy would add tracebacks."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    logging.raiseExceptions = False
