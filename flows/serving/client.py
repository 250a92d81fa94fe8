"""Pointing this process at a Prefect server. Prefect reads all this once, as it is imported."""

import base64
import ipaddress
import logging
import os

import httpx

from pocketmt.errors import InputError, Unreachable

API_VARIABLE = "PREFECT_API_URL"
PASSWORD_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
CLIENT_PASSWORD_VARIABLE = "PREFECT_API_AUTH_STRING"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def point_at(api: str) -> None:
    os.environ[API_VARIABLE] = api
    if password := os.environ.get(PASSWORD_VARIABLE):
        os.environ.setdefault(CLIENT_PASSWORD_VARIABLE, password)
    # A proxy that is meant for downloads could not reach this machine's own ports.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if direct != "*":
        hosts = ",".join(filter(None, [direct, "127.0.0.1", "localhost"]))
        os.environ.update(no_proxy=hosts, NO_PROXY=hosts)


def silence_prefect() -> None:
    """Commands print progress and failures themselves; Prefect's copy would add tracebacks."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    logging.raiseExceptions = False


def require_server(timeout: float = 20) -> None:
    """Check that the server that we point at answers, and lets us in."""
    api = os.environ[API_VARIABLE]
    cure = f"Start it, or unset {API_VARIABLE} to use the workspace's own."
    try:
        answer = httpx.get(f"{api.rstrip('/')}/hello", headers=_credentials(), timeout=timeout)
    except (httpx.TransportError, httpx.InvalidURL) as error:
        raise Unreachable(f"No Prefect server answers at {api} ({error}). {cure}") from error
    if answer.status_code in (401, 403):
        raise InputError(
            f"The Prefect server at {api} refused us. Put its password in "
            f"{CLIENT_PASSWORD_VARIABLE}, or its key in PREFECT_API_KEY."
        )
    if not answer.is_success or "json" not in answer.headers.get("content-type", ""):
        raise InputError(
            f"{api} is not a Prefect API. {API_VARIABLE} looks like http://127.0.0.1:4200/api."
        )


def _credentials() -> dict[str, str]:
    if password := os.environ.get(CLIENT_PASSWORD_VARIABLE):
        return {"Authorization": f"Basic {base64.b64encode(password.encode()).decode()}"}
    if key := os.environ.get("PREFECT_API_KEY"):
        return {"Authorization": f"Bearer {key}"}
    return {}
