"""A Prefect server's address and credentials, and pointing this process at it."""

import base64
import ipaddress
import logging
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
import socksio

from pocketmt.errors import InputError, Unreachable

API_VARIABLE = "PREFECT_API_URL"
PASSWORD_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
CLIENT_PASSWORD_VARIABLE = "PREFECT_API_AUTH_STRING"


@dataclass(frozen=True)
class Server:
    """How to reach a server. Only `configured` imports Prefect."""

    api: str
    password: str | None = field(default=None, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    verify: bool | str = True
    """Whether to check its certificate, or the file to check it against."""
    timeout: float = 60

    @classmethod
    def configured(cls) -> Self:
        """The server that Prefect's own client would call now, with the same settings."""
        from prefect.settings import get_current_settings

        settings = get_current_settings()
        api, headers = settings.api, dict(settings.client.custom_headers)
        if api.key:
            headers["Authorization"] = f"Bearer {api.key.get_secret_value()}"
        password = api.auth_string.get_secret_value() if api.auth_string else None
        verify = False if api.tls_insecure_skip_verify else api.ssl_cert_file or True
        return cls(str(api.url), password, headers, verify, api.request_timeout)

    def require(self, timeout: float = 20) -> None:
        """Raise unless it answers, and accepts the credentials."""
        api = self.api
        try:
            answer = self._hello(timeout)
        except (httpx.RequestError, httpx.InvalidURL, socksio.SOCKSError, UnicodeError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise InputError(
                    f"The certificate of {api} is not trusted ({error}). Name the file of its "
                    "authority in PREFECT_API_SSL_CERT_FILE."
                ) from error
            raise Unreachable(
                f"No Prefect server answers at {api} ({error}). Start it, or unset "
                f"{API_VARIABLE} to use the workspace's own."
            ) from error
        if answer.status_code in (401, 403):
            raise InputError(
                f"The Prefect server at {api} refused us. Put its password in "
                f"{CLIENT_PASSWORD_VARIABLE}, or its key in PREFECT_API_KEY."
            )
        if answer.is_server_error:
            raise Unreachable(f"The Prefect server at {api} answered {answer.status_code}.")
        if not answer.is_success or "json" not in answer.headers.get("content-type", ""):
            raise InputError(
                f"{api} is not a Prefect API. {API_VARIABLE} looks like http://127.0.0.1:4200/api."
            )

    def answers(self, timeout: float = 20) -> bool:
        """Whether `require` passes."""
        try:
            self.require(timeout)
        except InputError:
            return False
        return True

    def _hello(self, timeout: float) -> httpx.Response:
        headers = dict(self.headers)
        if self.password:
            headers["Authorization"] = f"Basic {base64.b64encode(self.password.encode()).decode()}"
        return httpx.get(
            f"{self.api.rstrip('/')}/hello",
            headers=headers,
            verify=self._tls(),
            timeout=timeout,
            follow_redirects=True,
        )

    def _tls(self) -> bool | ssl.SSLContext:
        if isinstance(self.verify, bool):
            return self.verify
        try:
            return ssl.create_default_context(cafile=self.verify)
        except OSError as error:
            raise InputError(
                f"PREFECT_API_SSL_CERT_FILE is {self.verify}, which cannot be read as PEM "
                f"certificates ({error.strerror})."
            ) from error


def is_loopback(host: str) -> bool:
    """Whether a host's name or address stands for this machine alone."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_and_port(url: str) -> tuple[str, int | None]:
    """Both are empty for a malformed address, which `Server.require` explains."""
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def bypass_proxy(api: str, ours: bool = False) -> None:
    """A proxy could not reach this machine's own ports, and must not see their password."""
    host, _ = host_and_port(api)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if (ours or is_loopback(host)) and direct != "*" and host not in direct.split(","):
        hosts = f"{direct},{host}".lstrip(",")
        os.environ.update(no_proxy=hosts, NO_PROXY=hosts)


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
