"""Running jobs in a child process, with its own thread limits and memory.

This uses `subprocess`, because Dask's workers are daemons and cannot use `multiprocessing`.
"""

import logging
import os
import pickle
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Self

import cloudpickle

from pocketmt.errors import PocketMTError
from tasks.caching import Job

log = logging.getLogger("pocketmt.jobs")

_CHILD = (
    "from pocketmt.system.process import pin_installed_packages; pin_installed_packages(); "
    "from tasks.execution.isolation import execute_piped_jobs; execute_piped_jobs()"
)
_THREAD_LIMITS = (
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


class Child:
    """A child process that runs jobs one after another, on at most `threads` threads."""

    def __init__(self, threads: int | None = None) -> None:
        limits = dict.fromkeys(_THREAD_LIMITS, str(threads)) if threads else {}
        # Otherwise the first job would take all of a GPU's memory.
        environment = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", **os.environ, **limits}
        command, pipe = [sys.executable, "-P", "-c", _CHILD], subprocess.PIPE
        # In its own process group, so that Ctrl-C reaches only the parent, which reports it.
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, process_group=0
        )
        self._stopped = self._ready = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(BrokenPipeError), self._process:  # Closing its input ends it.
            pass

    def wait_until_ready(self, label: str) -> None:
        """Wait for its imports, which take seconds. `label` names it in an error."""
        if not self._ready:
            self._relay(label)
            self._ready = True

    def execute(self, job: Job) -> None:
        """Run the job to its end, relaying its log and re-raising its exception."""
        assert self._process.stdin
        self.wait_until_ready(job.label)
        with suppress(BrokenPipeError):  # The missing reply tells that it died.
            pickle.dump(cloudpickle.dumps(job), self._process.stdin)
            self._process.stdin.flush()
        self._relay(job.label)

    def stop(self) -> None:
        """Kill it. Safe to call from another thread."""
        self._stopped = True
        self._process.kill()

    def _relay(self, label: str) -> None:
        """Log the child's messages until it replies that it is ready for a job."""
        assert self._process.stdout
        while True:
            try:
                reply = cloudpickle.load(self._process.stdout)
            except (EOFError, pickle.UnpicklingError):
                break
            if reply is None:
                return
            if isinstance(reply, Exception):
                raise reply
            level, message = reply
            log.log(level, "%s: %s", label, message)
        if self._stopped:
            raise PocketMTError(f"{label} was stopped, since the run is ending.")
        raise PocketMTError(
            f"{label} died on {socket.gethostname()} with status {self._process.wait()}, probably "
            "out of memory. Lower cluster.processes, or on Dask see that worker's log."
        )


class IsolatedJob:
    """Wraps a job so that its task runs it in a child process of its own."""

    def __init__(self, job: Job, threads: int | None = None) -> None:
        self._job, self.folder, self._threads = job, job.folder, threads
        self._child: Child | None = None
        self._stopped = False

    def execute(self) -> None:
        """Run the job to its end, relaying its log and re-raising its exception."""
        if self._stopped:
            raise PocketMTError(f"{self._job.label} was not started, since the run is ending.")
        with Child(self._threads) as self._child:
            if self._stopped:
                self._child.stop()
            self._child.execute(self._job)

    def stop(self) -> None:
        """Kill the child, or keep it from starting. Safe to call from another thread."""
        self._stopped = True
        if self._child:
            self._child.stop()


class _Relay(logging.Handler):
    """In the child, pickles log records and the job's exception to the parent."""

    def __init__(self, replies: IO[bytes]) -> None:
        super().__init__()
        self._replies = replies

    def emit(self, record: logging.LogRecord) -> None:
        self.send((record.levelno, record.getMessage()))

    def send(self, reply: object) -> None:
        self._replies.write(cloudpickle.dumps(reply))
        self._replies.flush()


def execute_piped_jobs() -> None:
    """The child's entry point: read pickled jobs from stdin, run them, and reply on stdout."""
    relay = _Relay(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    logger = logging.getLogger("pocketmt")
    logger.setLevel(logging.INFO)
    logger.addHandler(relay)
    logger.propagate = False
    jobs: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """Keep reading during a job, so that the child ends with its parent."""
        try:
            with os.fdopen(0, "rb") as requests:
                while True:
                    jobs.put(pickle.load(requests))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        relay.send(None)
        try:
            cloudpickle.loads(jobs.get()).execute()
        except Exception as error:
            if not isinstance(error, PocketMTError):
                traceback.print_exc()
            relay.send(error)
