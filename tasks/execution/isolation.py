"""Running a job in a child process, with its own thread limits and memory.

This uses `subprocess`, because Dask's workers are daemons and cannot use `multiprocessing`.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
from typing import IO

import cloudpickle

from pocketmt.errors import PocketMTError
from tasks.caching import Job

log = logging.getLogger("pocketmt.jobs")

_CHILD = (
    "from pocketmt.system.process import pin_installed_packages; pin_installed_packages(); "
    "from tasks.execution.isolation import execute_piped_job; execute_piped_job()"
)
_THREAD_LIMITS = (
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


class IsolatedJob:
    """Wraps a job so that its task runs it in a child process, on at most `threads` threads."""

    def __init__(self, job: Job, threads: int | None = None) -> None:
        self._job, self.folder = job, job.folder
        self._limits = dict.fromkeys(_THREAD_LIMITS, str(threads)) if threads else {}
        self._child: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def execute(self) -> None:
        """Run the job to its end, relaying its log and re-raising its exception."""
        if self._stopped:
            raise PocketMTError(f"{self._job.label} was not started, since the run is ending.")
        # Otherwise the first job would take all of a GPU's memory.
        environment = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", **os.environ, **self._limits}
        command, pipe = [sys.executable, "-P", "-c", _CHILD], subprocess.PIPE
        # In its own process group, so that Ctrl-C reaches only the parent, which reports it.
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, process_group=0
        ) as child:
            assert child.stdin and child.stdout
            self._child = child
            cloudpickle.dump(self._job, child.stdin)
            child.stdin.flush()
            if self._stopped:
                child.kill()
            failure = self._relay_log(child.stdout)
            child.wait()
        if failure:
            raise failure
        if self._stopped and child.returncode:
            raise PocketMTError(f"{self._job.label} was stopped, since the run is ending.")
        if child.returncode:
            raise PocketMTError(
                f"{self._job.label} died on {socket.gethostname()} with status "
                f"{child.returncode}, probably out of memory. Lower cluster.processes, "
                "or on Dask see that worker's log."
            )

    def stop(self) -> None:
        """Kill the child, or keep it from starting. Safe to call from another thread."""
        self._stopped = True
        if self._child:
            self._child.kill()

    def _relay_log(self, replies: IO[bytes]) -> Exception | None:
        """Log the child's messages until it exits. Returns its exception, if it sent one."""
        while True:
            try:
                reply = cloudpickle.load(replies)
            except EOFError:
                return None
            if isinstance(reply, Exception):
                return reply
            level, message = reply
            log.log(level, "%s: %s", self._job.label, message)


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


def execute_piped_job() -> None:
    """The child's entry point: read a pickled job from stdin, run it, and reply on stdout."""
    relay = _Relay(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    job = cloudpickle.load(sys.stdin.buffer)
    logger = logging.getLogger("pocketmt")
    logger.setLevel(logging.INFO)
    logger.addHandler(relay)
    logger.propagate = False

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        job.execute()
    except Exception as error:
        relay.send(error)
        if not isinstance(error, PocketMTError):
            raise
