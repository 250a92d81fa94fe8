"""Runs independent batches in threads. NumPy and TensorFlow release the GIL as they compute."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_limits

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# More would only contend for the GIL.
_MAX_THREADS = 4


def map_in_threads(
    work: Callable[[Batch, Event], Result], batches: Sequence[Batch]
) -> list[Result]:
    """Apply `work` to each batch, and return the results in order.

    `work` should return soon after its event is set, so that Ctrl-C does not wait for it.
    """
    cancelled = Event()
    if len(batches) < 2 or (threads := _thread_count()) < 2:
        return [work(batch, cancelled) for batch in batches]
    # The limit is global, so the interpreter's own would be lifted by whichever call ended first.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(work, batches, repeat(cancelled)))
        finally:
            cancelled.set()


def _thread_count() -> int:
    """Use every core, unless OMP_NUM_THREADS gives this job a smaller share."""
    from joblib import cpu_count

    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(share) if share.isdecimal() else cpu_count(), _MAX_THREADS)
