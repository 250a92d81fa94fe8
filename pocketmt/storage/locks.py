"""Locks between processes and threads. They are freed when the holder dies, even by `kill -9`.

Exclusive locks are filelock's, which uses `flock`. Its shared locks live in SQLite or in marker
files, and would not exclude a `flock` holder, so shared locks call `flock` directly. So does a
machine that only trains, where pocketmt is installed without its dependencies.
"""

import fcntl
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path

log = logging.getLogger(__name__)


@contextmanager
def locked(path: Path, waiting_for: str, shared: bool = False) -> Iterator[None]:
    """Hold the lock at `path`. If that means waiting, log "Waiting for `waiting_for`"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if shared or not find_spec("filelock"):
            file = stack.enter_context(path.open("a+"))
            if is_locked(path):
                log.info("Waiting for %s.", waiting_for)
            fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        else:
            from filelock import FileLock, Timeout

            # The fallback is a marker file, which would outlive a killed holder.
            lock = FileLock(path, thread_local=False, fallback_to_soft=False)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                log.info("Waiting for %s.", waiting_for)
                stack.enter_context(lock)
        yield


@contextmanager
def one_of_locked(paths: Sequence[Path], waiting_for: str) -> Iterator[None]:
    """Hold whichever of these locks is free first, as with a semaphore."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        for attempt, path in enumerate(cycle(paths), 1):
            with suppress(Timeout):
                lock = FileLock(path, thread_local=False, fallback_to_soft=False)
                stack.enter_context(lock.acquire(blocking=False))
                break
            if attempt == len(paths):
                log.info("Waiting for %s.", waiting_for)
            if attempt >= len(paths):
                time.sleep(0.5)
        yield


def is_locked(path: Path) -> bool:
    """Whether someone holds the exclusive lock. It creates no file and needs only read access.

    filelock could tell only by taking the lock, and two such probes would see each other.
    """
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
