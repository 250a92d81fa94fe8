"""A liveness probe that ends a run whose Prefect server has stopped responding.

Prefect retries each call for minutes, and makes more calls when a run fails and when Python exits.
So a thread probes the server, and once it is lost, signals the main thread repeatedly until that
has left Prefect's code. Stages are written atomically, so no finished stage is lost.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from pocketmt.errors import Unreachable
from pocketmt.system.redaction import redact
from pocketmt_prefect.client import Server
from pocketmt_prefect.internals import register_exit_hook
from pocketmt_prefect.sleep import SleepDetector

_SIGNAL = signal.SIGUSR1
_PROBE_SECONDS = 5
_INTERRUPT_SECONDS = 1
_active = threading.Lock()


class ServerLost(Unreachable):
    """The server stopped answering while it was in use."""

    def __init__(self, server: Server) -> None:
        super().__init__(
            f"The Prefect server at {server.api} stopped answering during the run. Finished stages "
            "are kept: run again to resume. `pocketmt status` shows how the run ended."
        )


class ServerLostInterrupt(BaseException):
    """Carries `ServerLost` through retry loops that would catch an ordinary `Exception`."""

    def __init__(self, error: ServerLost) -> None:
        super().__init__(str(error))
        self.error = error


@contextmanager
def monitor_server(
    server: Server, is_dead: Callable[[], bool] = lambda: False, timeouts: int = 2
) -> Iterator[None]:
    """Raise `ServerLost` in the block if `is_dead()`, or if the server stays silent too long.

    The limit is `timeouts` times its request timeout. Does nothing when nested, or outside the
    main thread, which alone can handle signals.
    """
    if threading.current_thread() is not threading.main_thread() or _active.locked():
        yield
        return
    error, lost, done = ServerLost(server), threading.Event(), threading.Event()

    def probe() -> None:
        if _wait_until_lost(server, is_dead, timeouts, done):
            lost.set()
            while not done.is_set():
                signal.pthread_kill(main, _SIGNAL)
                done.wait(_INTERRUPT_SECONDS)

    def interrupt(*_: object) -> None:
        if lost.is_set() and not done.is_set():
            raise ServerLostInterrupt(error)

    with _active:
        main, previous = threading.get_ident(), signal.signal(_SIGNAL, interrupt)
        threading.Thread(target=probe, daemon=True).start()
        try:
            yield
        except BaseException:
            done.set()
            if lost.is_set():
                raise error from None
            raise
        finally:
            done.set()
            # After a loss, keep the handler: a late signal would otherwise kill the process.
            if not lost.is_set():
                signal.signal(_SIGNAL, previous)


@contextmanager
def exit_if_server_lost() -> Iterator[None]:
    """In a process that a worker started for one run, exit at once if the server is lost."""
    try:
        with monitor_server(Server.configured()):
            yield
    except ServerLost as error:
        print(f"Error: {redact(str(error))}", file=sys.stderr)
        _exit(error.exit_status)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Defer the probe's interrupt, for work that must finish and does not need the server."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, [_SIGNAL])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def skip_uploads_at_exit(status: int) -> None:
    """Make Python exit with `status`, when it does, without waiting for Prefect's unsent logs."""
    register_exit_hook(lambda: _exit(status))


def _wait_until_lost(
    server: Server, is_dead: Callable[[], bool], timeouts: int, done: threading.Event
) -> bool:
    """Probe until the server is lost (True) or `done` is set (False)."""
    pause = min(_PROBE_SECONDS, server.timeout / 4)
    timeout = timedelta(seconds=server.timeout)
    sleep, silent = SleepDetector(longest_gap=3 * timeout), timedelta(0)
    while not done.wait(pause):
        if is_dead():
            return True
        answered, awake = server.is_healthy(server.timeout), sleep.tick()
        # A sleep resets the count. One too short to detect counts as one timeout at most.
        silent = timedelta(0) if answered or not awake else silent + min(awake, timeout)
        if silent >= timeouts * timeout:
            return not done.is_set()
    return False


def _exit(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
