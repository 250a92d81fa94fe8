"""A Prefect server's address and credentials, and configuring this process to use it."""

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
    """The address and client settings of a Prefect API. Only `configured` imports Prefect."""

    api: str
    password: str | None = field(default=None, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    verify: bool | str = True
    """Whether to verify the TLS certificate, or the CA file to verify it against."""
    timeout: float = 60

    @classmethod
    def configured(cls) -> Self:
        """Read the server that Prefect's own client would call now from its settings."""
        from prefect.settings import get_current_settings

        settings = get_current_settings()
        api, headers = settings.api, dict(settings.client.custom_headers)
        if api.key:
            headers["Authorization"] = f"Bearer {api.key.get_secret_value()}"
        password = api.auth_string.get_secret_value() if api.auth_string else None
        verify = False if api.tls_insecure_skip_verify else api.ssl_cert_file or True
        return cls(str(api.url), password, headers, verify, api.request_timeout)

    def require(self, timeout: float = 20) -> None:
        """Raise `InputError` unless the server responds and accepts the credentials.

        The error is an `Unreachable` if a retry might succeed.
        """
        api = self.api
        try:
            response = self._hello(timeout)
        except (httpx.RequestError, httpx.InvalidURL, socksio.SOCKSError, UnicodeError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise InputError(
                    f"The certificate of {api} is not trusted ({error}). Set "
                    "PREFECT_API_SSL_CERT_FILE to the certificate of the CA that signed it."
                ) from error
            raise Unreachable(
                f"No Prefect server answers at {api} ({error}). Start it, or unset "
                f"{API_VARIABLE} to use the workspace's own."
            ) from error
        if response.status_code in (401, 403):
            raise InputError(
                f"The Prefect server at {api} rejected the credentials. Put its password in "
                f"{CLIENT_PASSWORD_VARIABLE}, or its key in PREFECT_API_KEY."
            )
        if response.is_server_error:
            raise Unreachable(
                f"The Prefect server at {api} returned HTTP {response.status_code}. Check its log."
            )
        if not response.is_success or "json" not in response.headers.get("content-type", ""):
            raise InputError(
                f"{api} is not a Prefect API. Set {API_VARIABLE} to an address such as "
                "http://127.0.0.1:4200/api."
            )

    def is_healthy(self, timeout: float = 20) -> bool:
        """Whether the server responds and accepts the credentials."""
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
    """Whether a host name or IP address is reachable only from this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_and_port(url: str) -> tuple[str, int | None]:
    """Split a URL. A malformed one gives ("", None), and `Server.require` reports it later."""
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def bypass_proxy(api: str, ours: bool = False) -> None:
    """Add the API's host to `no_proxy`, if it is a loopback address or the server is `ours`.

    A proxy cannot reach this machine's ports, and must not see the password.
    """
    host, _ = host_and_port(api)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if (ours or is_loopback(host)) and direct != "*" and host not in direct.split(","):
        hosts = f"{direct},{host}".lstrip(",")
        os.environ.update(no_proxy=hosts, NO_PROXY=hosts)


def password_from_environment() -> str | None:
    """The password in the environment: the client's variable, or else the server's."""
    return os.environ.get(CLIENT_PASSWORD_VARIABLE) or os.environ.get(PASSWORD_VARIABLE) or None


def export_server(server: Server) -> None:
    """Put the server in the environment, for child processes and a later import of Prefect."""
    os.environ[API_VARIABLE] = server.api
    if server.password:
        os.environ[CLIENT_PASSWORD_VARIABLE] = server.password
    bypass_proxy(server.api)


@contextmanager
def use_server(server: Server) -> Iterator[Server]:
    """Override the settings of an already imported Prefect to use this server.

    Yields the server with the user's other client settings, such as headers and TLS, filled in.
    """
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    settings: dict[Any, str] = {PREFECT_API_URL: server.api}
    if server.password:
        settings[PREFECT_API_AUTH_STRING] = server.password
    with temporary_settings(settings):
        yield Server.configured()


def silence_prefect() -> None:
    """Turn off Prefect's console logging, which would repeat our messages with tracebacks."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    logging.raiseExceptions = False
