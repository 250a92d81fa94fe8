"""Running jobs that do not depend on each other: side by side here, or on a Dask cluster."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path

import psutil
from joblib import cpu_count

from pocketmt.config.settings import ClusterSettings
from pocketmt.errors import InputError
from pocketmt.storage.cache import read_stage
from tasks.caching import Job, R, Result
from tasks.execution.isolation import Isolated

_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_BYTES_A_PROCESS = 1_500_000_000


def run_independent(jobs: Sequence[Job[R]], cluster: ClusterSettings) -> list[Result[R]]:
    """Cached jobs never travel, so a cached run needs no cluster and starts no process."""
    new = list({job.folder: job for job in jobs if read_stage(job.folder) is None}.values())
    processes = min(len(new), cluster.processes or _processes_that_fit())
    done: dict[Job, Result] = {}
    if new and cluster.scheduler:
        done = dict(zip(new, _on_cluster(new, cluster.scheduler), strict=True))
    elif processes > 1:
        done = dict(zip(new, _side_by_side(new, processes), strict=True))
    return [done.get(job) or job.run() for job in jobs]


def _side_by_side(jobs: Sequence[Job], processes: int) -> list[Result]:
    """A small model trains no faster on two threads than on one, so cores go to other jobs."""
    children = [Isolated(job, max(1, cpu_count() // processes)) for job in jobs]

    def run(job: Job, child: Isolated) -> Result:
        return job.result(job.task()(child, wait_for=job.upstream, return_state=True))

    with ThreadPoolExecutor(processes) as pool:
        futures = [
            pool.submit(copy_context().run, run, job, child)
            for job, child in zip(jobs, children, strict=True)
        ]
        try:
            for future in as_completed(futures):
                future.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for child in children:
                child.stop()
            raise
    return [future.result() for future in futures]


def _on_cluster(jobs: Sequence[Job], scheduler: str) -> list[Result]:
    try:
        from tasks.execution.cluster import run_on_cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"cluster.scheduler needs {error.name}. Install pocketmt's extra for it with "
            "`pip install 'pocketmt[dask]'`, or leave the setting out."
        ) from error
    return run_on_cluster(jobs, scheduler)


def _processes_that_fit() -> int:
    memory = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # There is no such file, or it says "max".
        memory = min(memory, int(_CONTAINER_MEMORY.read_text()) - _BYTES_A_PROCESS)
    return max(1, min(cpu_count(), memory // _BYTES_A_PROCESS))
