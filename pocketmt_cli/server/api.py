"""The server process: Prefect's ASGI app under uvicorn, on a socket inherited from the parent."""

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
from pocketmt_prefect.internals import has_pending_events, load_server

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
}
_DRAIN_SECONDS = 20


def serve(listener: socket.socket, home: Path, temporary: bool, any_host: bool) -> None:
    """Serve until SIGTERM. Unless `any_host`, accept only same-origin requests to loopback."""
    if not os.environ.get(PASSWORD_VARIABLE):
        raise InputError(f"The server does not start without a password in {PASSWORD_VARIABLE}.")
    # The database holds the runs' logs, and whoever can write to it can start programs.
    os.umask(0o077)
    # Loading creates millions of long-lived objects, so collecting meanwhile only costs time.
    gc.disable()
    create_app = load_server()
    with ExitStack() as start_lock:
        start_lock.enter_context(locked(home / ".start.lock", "another server to set up"))
        app = _SameOrigin(create_app(temporary), any_host)
        gc.freeze()
        gc.enable()
        config = uvicorn.Config(
            app, lifespan="on", log_level="warning", timeout_graceful_shutdown=3
        )
        _Server(config, start_lock).run([listener])


class _Server(uvicorn.Server):
    """Holds the start lock until the database is migrated, so two servers never do it at once."""

    def __init__(self, config: uvicorn.Config, start_lock: ExitStack) -> None:
        super().__init__(config)
        self._start_lock = start_lock

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        with self._start_lock:
            await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Store pending events first: they carry the task runs, and Prefect would drop them."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        while has_pending_events() and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


class _SameOrigin:
    """Middleware that stops other sites from calling or framing an API that can start programs."""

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
            refusal = f"This server accepts only local requests, unless {PASSWORD_VARIABLE} is set."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host, origin = headers.get("host", ""), headers.get("origin")
    same_origin = origin is None or origin.partition("://")[2] == host
    return same_origin and is_loopback(host_and_port(f"//{host}")[0])
