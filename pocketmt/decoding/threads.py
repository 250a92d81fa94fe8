"""Independent batches in threads. NumPy and TensorFlow let go of Python's lock as they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_limits

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# Python's share of the work runs in one thread at a time.
_MOST_THREADS = 4


def on_each_core(work: Callable[[Batch, Event], Result], batches: Sequence[Batch]) -> list[Result]:
    """`work` should give up soon after the event is set, so that Ctrl-C does not wait for it."""
    unwanted = Event()
    if len(batches) < 2 or (threads := _threads()) < 2:
        return [work(batch, unwanted) for batch in batches]
    # The limit is global, so the interpreter's own would be lifted by whichever call ended first.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(work, batches, repeat(unwanted)))
        finally:
            unwanted.set()


def _threads() -> int:
    """A job that runs beside others is told its share in OMP_NUM_THREADS."""
    from joblib import cpu_count

    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(share) if share.isdecimal() else cpu_count(), _MOST_THREADS)
