"""Running jobs on a Dask cluster whose workers mount the workspace at the same path."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import distributed
from prefect_dask import DaskTaskRunner

from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.system.environment import check_proxies
from pocketmt.system.process import pin_installed_packages
from pocketmt_prefect.client import Server, bypass_proxy
from tasks.caching import Job, R, Result, Stage
from tasks.execution.isolation import IsolatedJob

log = logging.getLogger("pocketmt.cluster")

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
_WORKERLESS_SECONDS = 120


def run_on_cluster(jobs: Sequence[Job[R]], scheduler: str) -> list[Result[R]]:
    """Run the jobs on Dask's workers, and return their results in order.

    Dask reschedules the job of a worker that dies. Each job runs in a child process, because
    TensorFlow never releases its memory to the worker.
    """
    with _connected(jobs, scheduler) as runner:
        submit: Callable[..., Any] = runner.submit  # Its annotations refuse finished states.
        futures = [
            submit(job.task(), {"job": IsolatedJob(job)}, job.upstream).wrapped_future
            for job in jobs
        ]
        _wait(runner.client, scheduler, until=lambda: all(future.done() for future in futures))
        states = [future.result() for future in futures]
    return [job.result(state) for job, state in zip(jobs, states, strict=True)]


@contextmanager
def batch_runner(jobs: Sequence[Job[R]], scheduler: str) -> Iterator[Callable[[], None]]:
    """Connect, and yield a function that runs short jobs in the workers' own processes."""
    with _connected(jobs, scheduler) as runner:

        def execute() -> None:
            futures = runner.client.map(_execute, jobs, pure=False)

            def ended() -> bool:
                statuses = {future.status for future in futures}
                return bool(statuses & {"error", "cancelled"}) or statuses == {"finished"}

            _wait(runner.client, scheduler, until=ended)
            for future in sorted(futures, key=lambda each: not each.done()):
                future.result()

        yield execute


def _execute(job: Job) -> None:
    job.execute()


@contextmanager
def _connected(jobs: Sequence[Job[R]], scheduler: str) -> Iterator[DaskTaskRunner]:
    with DaskTaskRunner(address=scheduler, client_kwargs={"timeout": _CONNECT_SECONDS}) as runner:
        try:
            client = runner.client
        except (OSError, ValueError) as error:
            raise Unreachable(
                f"No Dask scheduler answers at {scheduler}. Start it, correct cluster.scheduler, "
                "or leave that setting out to run everything here."
            ) from error
        try:
            _wait(client, scheduler, until=lambda: bool(client.nthreads()))
            _check_workers(client, jobs)
            log.info("Sending %d jobs to %d Dask workers.", len(jobs), len(client.nthreads()))
            yield runner
        except distributed.KilledWorker as error:
            raise PocketMTError(
                "One job killed every Dask worker that tried it, probably out of memory. "
                "Raise the workers' --memory-limit."
            ) from error
        except (OSError, distributed.CancelledError) as error:
            raise Unreachable(
                f"Lost the connection to the Dask scheduler at {scheduler}. Finished jobs are "
                "kept: run again to resume."
            ) from error


def _wait(client: distributed.Client, scheduler: str, until: Callable[[], bool]) -> None:
    """Wait for `until()`, but fail if the cluster has no workers; Dask would wait for ever."""
    last_seen = time.monotonic()
    while not until():
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _WORKERLESS_SECONDS:
            raise Unreachable(
                f"The Dask scheduler at {scheduler} has had no worker for {_WORKERLESS_SECONDS} s. "
                f"Start some with `dask worker {scheduler}`."
            )
        time.sleep(_POLL_SECONDS)


def _check_workers(client: distributed.Client, jobs: Sequence[Job[R]]) -> None:
    """Prepare the cluster to load our code, and raise if a worker cannot run the jobs."""
    job, inputs = jobs[0], {each.path for job in jobs for each in job.outside}
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    server = Server.configured()
    with tempfile.NamedTemporaryFile(dir=job.folder.parent, prefix=".") as marker:
        try:
            # The scheduler loads our code too, and so will any worker that joins later.
            client.run_on_scheduler(pin_installed_packages)
            client.register_worker_callbacks(pin_installed_packages)
            client.register_worker_callbacks(partial(bypass_proxy, server.api))
            problems: dict[str, str | None] = client.run(
                _diagnose_worker, [Path(marker.name), *inputs], server, job.stage, job.stage.key()
            )
        except ImportError as error:
            raise InputError(
                f"The Dask cluster cannot import {error.name}. Install pocketmt[dask] on its "
                "scheduler and on every worker."
            ) from error
    for worker, problem in problems.items():
        if problem:
            raise InputError(f"The Dask worker {worker} {problem}")


def _diagnose_worker(paths: Sequence[Path], server: Server, stage: Stage, key: str) -> str | None:
    """On a worker, check the files, the code and the server. Returns the problem, or None."""
    if missing := next((path for path in paths if not path.exists()), None):
        return (
            f"does not see {missing.parent}. Mount the workspace and the corpus there at the "
            "same paths."
        )
    if stage.key() != key:
        return "has different versions of pocketmt or its libraries. Install the same ones."
    try:
        check_proxies()
        server.require()
    except Unreachable:
        return (
            f"cannot reach the Prefect server at {server.api}. Set PREFECT_API_URL to an address "
            "that the workers can reach."
        )
    except InputError as error:
        return f"cannot use the Prefect server. {error}"
    return None
