"""Running independent jobs: in parallel on this machine, or on a Dask cluster."""

import importlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from functools import partial
from types import ModuleType

import psutil
from joblib import cpu_count

from pocketmt.config.settings import ClusterSettings
from pocketmt.errors import InputError
from pocketmt.storage.cache import read_stage
from pocketmt.system.process import total_memory
from tasks.caching import Job, R, Result
from tasks.execution.batch import execute_in_pool, run_batch
from tasks.execution.isolation import IsolatedJob

_BYTES_PER_PROCESS = 1_500_000_000


def run_independent(jobs: Sequence[Job[R]], cluster: ClusterSettings) -> list[Result[R]]:
    """Run the jobs in parallel where possible, and return their results in order.

    A job that needs TensorFlow gets a Prefect task and a process of its own. Others may be many
    and short, so they share both. A fully cached run needs no cluster or child.
    """
    distinct = {job.folder: job for job in jobs}
    manifests = {folder: read_stage(folder) for folder in distinct}
    new = [job for folder, job in distinct.items() if manifests[folder] is None]
    processes = min(len(new), cluster.processes or _max_processes())
    if any(job.stage.needs_tensorflow for job in jobs):
        done: dict[Job[R], Result[R]] = {}
        if new and cluster.scheduler:
            done = dict(zip(new, _dask().run_on_cluster(new, cluster.scheduler), strict=True))
        elif processes > 1:
            done = dict(zip(new, _run_in_processes(new, processes), strict=True))
        return [done.get(job) or job.run() for job in jobs]
    if new and cluster.scheduler:
        with _dask().batch_runner(new, cluster.scheduler) as execute:
            return run_batch(jobs, manifests, execute)
    # Prefect has no record of a job that ran in a batch, and would not report it as cached.
    if len(jobs) == len(new) < 2:
        return [job.run() for job in jobs]
    return run_batch(jobs, manifests, partial(execute_in_pool, new, processes))


def _run_in_processes(jobs: Sequence[Job[R]], processes: int) -> list[Result[R]]:
    """Split the cores between processes: a small model gains nothing from a second thread."""
    children = [IsolatedJob(job, max(1, cpu_count() // processes)) for job in jobs]

    def run(job: Job[R], child: IsolatedJob) -> Result[R]:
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


def _dask() -> ModuleType:
    try:
        return importlib.import_module("tasks.execution.cluster")
    except ModuleNotFoundError as error:
        raise InputError(
            f"cluster.scheduler needs {error.name}. Install it with "
            "`pip install 'pocketmt[dask]'`, or leave the setting out."
        ) from error


def _max_processes() -> int:
    memory = min(psutil.virtual_memory().available, total_memory() - _BYTES_PER_PROCESS)
    return max(1, min(cpu_count(), memory // _BYTES_PER_PROCESS))
