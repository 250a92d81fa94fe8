"""Background processes that never outlive the command that started them."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from pocketmt_prefect.home import owner_only

# -P keeps the current folder, which may hold a user's own modules, off the import path.
SERVICE_COMMAND = (sys.executable, "-P", "-m", "pocketmt_cli", "service")
_PARENT_VARIABLE = "POCKETMT_PARENT_PID"


class Service:
    """A `pocketmt service ...` child process, with its output appended to `log`.

    It has its own process group, so Ctrl-C reaches only the parent, which then stops it in order.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        log: Path,
        environment: Mapping[str, str],
        descriptors: Sequence[int] = (),
    ) -> None:
        self.log, self._stopped = log, False
        log.parent.mkdir(parents=True, exist_ok=True)
        with open(log, "ab", opener=owner_only) as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                [*SERVICE_COMMAND, *arguments],
                env={**environment, _PARENT_VARIABLE: str(os.getpid())},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=descriptors,
                start_new_session=True,
            )

    @property
    def running(self) -> bool:
        """Whether the process has not yet exited."""
        return self._process.poll() is None

    def last_log_line(self) -> str:
        """The last line that this process logged, which after a crash is usually the cause."""
        with self.log.open("rb") as file:
            file.seek(self._log_start)
            lines = file.read().decode(errors="replace").strip().splitlines()
        return lines[-1].removeprefix("Error: ") if lines else "its log is empty"

    def stop_children(self, timeout: float) -> None:
        """Send SIGTERM to the process's descendants, and wait up to `timeout` seconds."""
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(self._process.pid).children(recursive=True)
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.terminate()
            psutil.wait_procs(children, timeout)

    def stop(self, timeout: float = 0) -> None:
        """Send SIGTERM, wait up to `timeout` seconds, then kill the whole process group."""
        if self._stopped:
            return
        self._stopped = True
        try:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def end_with_parent() -> None:
    """In a service, kill its process group as soon as the parent dies, even by `kill -9`."""
    if not (parent := os.environ.pop(_PARENT_VARIABLE, None)):
        return

    def poll_parent() -> None:
        while os.getppid() == int(parent):
            time.sleep(0.5)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=poll_parent, daemon=True).start()
