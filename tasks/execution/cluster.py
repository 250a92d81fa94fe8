"""Jobs on a Dask cluster whose workers see the workspace at the same path."""

import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import distributed
from prefect_dask import DaskTaskRunner

from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.system.environment import check_proxies
from pocketmt.system.process import pin_installed_packages
from pocketmt_prefect.client import Server, bypass_proxy
from tasks.caching import Job, Result, Stage
from tasks.execution.isolation import Isolated

log = logging.getLogger("pocketmt.cluster")

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 120


def run_on_cluster(jobs: Sequence[Job], scheduler: str) -> list[Result]:
    """Dask gives the job of a worker that dies to another one.

    Each job has a process of its own, since TensorFlow gives no memory back to a worker.
    """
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
            _check_workers(client, jobs[0])
            log.info("Sending %d jobs to %d Dask workers.", len(jobs), len(client.nthreads()))
            futures = [
                runner.submit(job.task(), {"job": Isolated(job)}, job.upstream).wrapped_future
                for job in jobs
            ]
            _wait(client, scheduler, until=lambda: all(future.done() for future in futures))
            states = [future.result() for future in futures]
        except distributed.KilledWorker as error:
            raise PocketMTError(
                "One job killed every Dask worker that tried it, most likely for want of memory. "
                "Raise the workers' --memory-limit."
            ) from error
        except (OSError, distributed.CancelledError) as error:
            raise Unreachable(
                f"The Dask scheduler at {scheduler} was lost. Finished jobs are kept; run again."
            ) from error
    return [job.result(state) for job, state in zip(jobs, states, strict=True)]


def _wait(client: distributed.Client, scheduler: str, until: Callable[[], bool]) -> None:
    """Dask itself would wait for ever for a worker."""
    last_seen = time.monotonic()
    while not until():
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _WORKERLESS_SECONDS:
            raise Unreachable(
                f"The Dask scheduler at {scheduler} has had no worker for {_WORKERLESS_SECONDS} s. "
                f"Start some with `dask worker {scheduler}`."
            )
        time.sleep(1)


def _check_workers(client: distributed.Client, job: Job) -> None:
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    server = Server.configured()
    with tempfile.NamedTemporaryFile(dir=job.folder.parent, prefix=".") as witness:
        try:
            # The scheduler loads our code too, and so will any worker that joins later.
            client.run_on_scheduler(pin_installed_packages)
            client.register_worker_callbacks(pin_installed_packages)
            client.register_worker_callbacks(partial(bypass_proxy, server.api))
            faults: dict[str, Any] = client.run(
                _fault, Path(witness.name), server, job.stage, job.stage.key()
            )
        except ImportError as error:
            raise InputError(
                f"The Dask cluster cannot import {error.name}. Install pocketmt[dask] on its "
                "scheduler and on every worker."
            ) from error
    for worker, fault in faults.items():
        if fault:
            raise InputError(f"The Dask worker {worker} {fault}")


def _fault(witness: Path, server: Server, stage: Stage, key: str) -> str | None:
    """Runs on a worker."""
    if not witness.exists():
        return f"does not see {witness.parent}. Mount the workspace there at the same path."
    if stage.key() != key:
        return "has another version of pocketmt or of its libraries. Install the same ones."
    try:
        check_proxies()
        server.require()
    except Unreachable:
        return (
            f"cannot reach the Prefect server at {server.api}. Set PREFECT_API_URL to one that "
            "it can."
        )
    except InputError as error:
        return f"cannot use the Prefect server. {error}"
    return None
