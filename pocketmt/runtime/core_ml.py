"""Running packages in Apple's own runtime, which only a Mac has.

coremltools 9.0 can crash Python a moment after `predict`, so a child process makes the calls.
"""

import contextlib
import pickle
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from pocketmt.errors import CheckFailed
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.package import Array, read_package
from pocketmt.runtime.package_stepper import PackageStepper, Run

_FIRST_MACOS = 13
_CHILD = [sys.executable, "-P", str(Path(__file__).with_name("core_ml_child.py"))]
_EXIT_SECONDS = 10


def core_ml_is_available() -> bool:
    """Whether this is a Mac that can run the packages."""
    release = platform.mac_ver()[0]
    return bool(release) and int(release.split(".")[0]) >= _FIRST_MACOS


@contextlib.contextmanager
def core_ml_stepper(bundle: Bundle) -> Iterator[PackageStepper]:
    """Run the bundle's packages in Core ML for the duration of a `with` block."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(_Predictor(Path(scratch))) as predictor,
    ):
        encoder, decoder = map(predictor.runner, bundle.packages)
        yield PackageStepper(encoder, decoder, bundle.manifest.max_length, bundle.manifest.rows)


class _Predictor:
    """Sends prediction requests to a `core_ml_child` process."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._log = scratch, scratch / "errors.log"
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def runner(self, package: Path) -> Run:
        # Opening a package rewrites its Manifest.json, so Core ML compiles a copy.
        copy = str(shutil.copytree(package, self._scratch / package.name))
        input_names = [each.name for each in read_package(package).inputs]

        def run(inputs: Mapping[str, Array]) -> dict[str, Array]:
            calls = max(map(len, inputs.values()))
            with self._lock:
                reply = self._request((copy, calls, {name: inputs[name] for name in input_names}))
            if isinstance(reply, str):
                raise CheckFailed(f"Core ML cannot run {package}: {reply}")
            return reply

        return run

    def close(self) -> int | None:
        """Stop the child and return its exit status. A crash after its last reply is harmless."""
        child, self._child = self._child, None
        if child is None:
            return None
        try:
            child.communicate(timeout=_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.communicate()
        return child.returncode

    def _request(self, request: object) -> dict[str, Array] | str:
        """Return the outputs, or an error message. If the child dies, retry once with a new one."""
        for _ in range(2):
            child = self._child = self._child or self._start()
            assert child.stdin and child.stdout
            try:
                pickle.dump(request, child.stdin)
                child.stdin.flush()
                return pickle.load(child.stdout)
            except (BrokenPipeError, EOFError, pickle.UnpicklingError):
                with contextlib.suppress(BrokenPipeError):
                    child.stdin.close()
                child.stdin = None
                status = self.close()
        last_line = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        return (
            f"its process died twice, the last time with status {status} "
            f"({last_line or 'no message'}). Run `swift test` in the bundle, which calls Core ML "
            "without Python."
        )

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        with self._log.open("wb") as log:
            # Use a new process group, so that Ctrl-C goes to the parent only.
            return subprocess.Popen(_CHILD, stdin=pipe, stdout=pipe, stderr=log, process_group=0)
