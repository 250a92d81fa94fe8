"""What runs in the server's process: Prefect's own application, on a socket that it is handed."""

import asyncio
import gc
import os
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pocketmt.errors import InputError
from pocketmt.storage.locks import locked
from pocketmt_prefect.client import PASSWORD_VARIABLE, host_and_port, is_loopback

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
}
_DRAIN_SECONDS = 20


def serve(listener: socket.socket, home: Path, temporary: bool, any_host: bool) -> None:
    """Serve until SIGTERM. Without `any_host`, only requests made to a loopback name pass."""
    if not os.environ.get(PASSWORD_VARIABLE):
        raise InputError(f"The server does not start without a password in {PASSWORD_VARIABLE}.")
    # The database holds the runs' logs, and whoever can write to it can start programs.
    os.umask(0o077)
    # Loading makes millions of objects that all stay, so collecting meanwhile only costs time.
    gc.disable()
    from prefect.server.api.collections import KNOWN_VIEWS
    from prefect.server.api.server import create_app

    # With no address to ask, Prefect uses the catalogues that it ships instead of GitHub's.
    KNOWN_VIEWS.update(dict.fromkeys(KNOWN_VIEWS, ""))
    with ExitStack() as starting:
        starting.enter_context(locked(home / ".start.lock", "another server to set up"))
        app = _SameSite(create_app(ephemeral=temporary), any_host)
        gc.freeze()
        gc.enable()
        config = uvicorn.Config(
            app, lifespan="on", log_level="warning", timeout_graceful_shutdown=3
        )
        _Server(config, starting).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, starting: ExitStack) -> None:
        super().__init__(config)
        self._starting = starting

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        with self._starting:
            await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Task runs arrive as events, and Prefect drops those that it has not yet stored."""
        from prefect.server.utilities.messaging.memory import METRICS

        deadline, events = time.monotonic() + _DRAIN_SECONDS, METRICS["events"]
        while events["consumed"] < events["published"] and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


class _SameSite:
    """The API can start programs, so other sites' pages may not call it or frame it."""

    def __init__(self, app: ASGIApp, any_host: bool) -> None:
        self._app, self._any_host = app, any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._any_host or _is_local(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        else:
            refusal = f"To be reached from another address, this server needs {PASSWORD_VARIABLE}."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host, origin = headers.get("host", ""), headers.get("origin")
    same_origin = origin is None or origin.partition("://")[2] == host
    return same_origin and is_loopback(host_and_port(f"//{host}")[0])
