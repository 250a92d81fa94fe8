"""Running many short jobs as one Prefect task, in processes that are reused."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from joblib import cpu_count
from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from pocketmt.storage.cache import StageManifest
from tasks.caching import RETRIES, Job, R, Result
from tasks.execution.isolation import Child

# About what a child takes to start. Work that is done by then needs none.
_ALONE_SECONDS = 2.0


def run_batch(
    jobs: Sequence[Job[R]],
    manifests: Mapping[Path, StageManifest | None],
    execute: Callable[[], None],
) -> list[Result[R]]:
    """Call `execute` as one task, to run the jobs whose folders have no manifest yet."""
    stage, new = jobs[0].stage, sum(each is None for each in manifests.values())

    def run() -> State:
        execute()
        message = f"{new} of {len(manifests)} jobs ran."
        return Completed(name="Completed" if new else "Cached", message=message, data=True)

    task = Task(
        run,
        name=stage.name,
        description=stage.function.__doc__,
        task_run_name=stage.name,
        cache_policy=NO_CACHE,
        persist_result=False,
        **RETRIES,
    )
    upstream = {state.id: state for job in jobs for state in job.upstream}
    state = task(wait_for=list(upstream.values()), return_state=True)
    state.result()
    cached = state.model_copy(update={"name": "Cached"})
    return [
        Result(job.folder, found, cached) if (found := manifests[job.folder]) else job.result(state)
        for job in jobs
    ]


def execute_in_pool(jobs: Sequence[Job[R]], processes: int) -> None:
    """Run the jobs in this process. If they take a while, children join in, up to `processes`."""
    pool = _Pool(jobs, threads=max(1, cpu_count() // max(processes, 1)))
    with ThreadPoolExecutor(max(processes - 1, 1)) as threads:
        helpers = [threads.submit(copy_context().run, pool.help) for _ in range(processes - 1)]
        try:
            while job := pool.take():
                job.execute()
            pool.end(idle_only=True)
            for helper in helpers:
                helper.result()
        finally:
            pool.end(idle_only=False)


class _Pool:
    """A queue of jobs, and the children that help to empty it."""

    def __init__(self, jobs: Sequence[Job], threads: int) -> None:
        self._waiting, self._threads = deque(jobs), threads
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._busy: dict[Child, bool] = {}

    def take(self, child: Child | None = None) -> Job | None:
        with self._lock:
            job = self._waiting.popleft() if self._waiting else None
            if child:
                self._busy[child] = job is not None
            return job

    def help(self) -> None:
        """On a thread: wait a moment, then start a child and feed it jobs."""
        self._ended.wait(_ALONE_SECONDS)
        with self._lock:
            if not self._waiting:
                return
            self._busy[child := Child(self._threads)] = False
        with child:
            try:
                child.wait_until_ready("A worker process")
                while job := self.take(child):
                    child.execute(job)
            except Exception:
                with self._lock:
                    needless = not self._waiting and not self._busy[child]
                    self._waiting.clear()
                if not needless:
                    raise

    def end(self, idle_only: bool) -> None:
        """Start no more jobs, and stop the children."""
        with self._lock:
            self._waiting.clear()
            self._ended.set()
            for child, busy in self._busy.items():
                if not (busy and idle_only):
                    child.stop()
