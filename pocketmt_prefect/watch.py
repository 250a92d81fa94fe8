"""Ending a run whose Prefect server has stopped answering.

Prefect retries each call for minutes, and makes more calls as a run fails and as Python exits. So
a thread probes the server, and once it is lost, interrupts the main thread until that is out of
Prefect's code. Stages are written atomically, so an interruption loses no finished one.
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
from pocketmt_prefect.sleep import WakeClock

_SIGNAL = signal.SIGUSR1
_PROBE_SECONDS = 5
_INTERRUPT_SECONDS = 1
_active = threading.Lock()


class ServerLost(Unreachable):
    """The server stopped answering while it was in use."""

    def __init__(self, server: Server) -> None:
        super().__init__(
            f"The Prefect server at {server.api} stopped answering during the run. Finished stages "
            "are kept: `pocketmt status` says how the run ended, and running again goes on from "
            "there."
        )


class Abandoned(BaseException):
    """Carries `ServerLost` past the code that would catch an `Exception` and try again."""

    def __init__(self, error: ServerLost) -> None:
        super().__init__(str(error))
        self.error = error


@contextmanager
def watching(
    server: Server, is_dead: Callable[[], bool] = lambda: False, timeouts: int = 2
) -> Iterator[None]:
    """Raise `ServerLost` once the server is dead, or silent for that many request timeouts.

    Only the main thread can be interrupted, and one watch is enough, so otherwise it does nothing.
    """
    if threading.current_thread() is not threading.main_thread() or _active.locked():
        yield
        return
    error, lost, done = ServerLost(server), threading.Event(), threading.Event()

    def watch() -> None:
        if _is_lost(server, is_dead, timeouts, done):
            lost.set()
            while not done.is_set():
                signal.pthread_kill(main, _SIGNAL)
                done.wait(_INTERRUPT_SECONDS)

    def interrupt(*_: object) -> None:
        if lost.is_set() and not done.is_set():
            raise Abandoned(error)

    with _active:
        main, previous = threading.get_ident(), signal.signal(_SIGNAL, interrupt)
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        except BaseException:
            done.set()
            if lost.is_set():
                raise error from None
            raise
        finally:
            done.set()
            # Otherwise a last signal may be on its way, and by default it would kill the process.
            if not lost.is_set():
                signal.signal(_SIGNAL, previous)


@contextmanager
def watching_deployed_run() -> Iterator[None]:
    """For a process that a worker started for one run. It exits if the server is lost."""
    try:
        with watching(Server.configured()):
            yield
    except ServerLost as error:
        print(f"Error: {redact(str(error))}", file=sys.stderr)
        _exit(error.exit_status)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold the watch off, for work that does not need the server."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, [_SIGNAL])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def abandon_uploads(status: int) -> None:
    """When Python exits, do so with `status`, and without waiting for Prefect's unsent logs."""
    # Prefect waits in a hook of this kind, which runs before `atexit`'s. The last one runs first.
    threading._register_atexit(_exit, status)  # type: ignore[attr-defined]


def _is_lost(
    server: Server, is_dead: Callable[[], bool], timeouts: int, done: threading.Event
) -> bool:
    """Returns False when the watch is over."""
    pause = min(_PROBE_SECONDS, server.timeout / 4)
    timeout = timedelta(seconds=server.timeout)
    clock, silent = WakeClock(longest_gap=3 * timeout), timedelta(0)
    while not done.wait(pause):
        if is_dead():
            return True
        answered, awake = server.answers(server.timeout), clock.tick()
        # A sleep starts the count again, and one too short to notice counts as a single probe.
        silent = timedelta(0) if answered or not awake else silent + min(awake, timeout)
        if silent >= timeouts * timeout:
            return not done.is_set()
    return False


def _exit(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
