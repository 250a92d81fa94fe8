"""What runs in the server's process: Prefect's own application, on a socket that it is handed."""

import asyncio
import gc
import os
import socket
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from flows.serving.client import PASSWORD_VARIABLE, is_loopback
from pocketmt.locks import locked

_OWN_ADDRESS_ONLY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'"
_DRAIN_SECONDS = 20


def serve(listener: socket.socket, home: Path, temporary: bool) -> None:
    # Loading makes millions of objects that all stay, so collecting meanwhile only costs time.
    gc.disable()
    from prefect.server.api.collections import KNOWN_VIEWS
    from prefect.server.api.server import create_app

    # With no address to ask, Prefect uses the catalogues that it ships instead of GitHub's.
    KNOWN_VIEWS.update(dict.fromkeys(KNOWN_VIEWS, ""))
    with ExitStack() as starting:
        starting.enter_context(locked(home / ".start.lock", "another server to set up"))
        app = _SameSite(create_app(ephemeral=temporary))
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
    """The API can start programs, so other sites' pages may not call it; nor may ours call out."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _OWN_ADDRESS_ONLY
            await send(message)

        if scope["type"] == "lifespan" or _is_allowed(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        else:
            refusal = f"To be reached from another address, this server needs {PASSWORD_VARIABLE}."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def _is_allowed(headers: Headers) -> bool:
    if os.environ.get(PASSWORD_VARIABLE):
        return True
    host, origin = headers.get("host", ""), headers.get("origin")
    same_origin = origin is None or urlsplit(origin).netloc == host
    return same_origin and is_loopback(urlsplit(f"//{host}").hostname or "")
