"""Waiting for corpus files that are still being copied."""

import fcntl
import logging
import os
import signal
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from pocketmt.config.settings import ArrivalSettings
from pocketmt.errors import InputError

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25


def wait_until_whole(paths: Iterable[Path], settings: ArrivalSettings) -> bool:
    """Block until none of the files is being written. Return whether it had to wait."""
    paths = list(paths)
    deadline = time.monotonic() + 60 * settings.patience_minutes + settings.quiet_seconds
    waited = False
    while arriving := [path for path in paths if _is_arriving(path, settings.quiet_seconds)]:
        if time.monotonic() > deadline:
            raise InputError(
                f"{arriving[0]} is still being written. Run again when the copy has finished, "
                "or raise arrival.patience_minutes."
            )
        if not waited:
            log.info("Waiting until %s has stopped changing.", arriving[0])
        waited = True
        time.sleep(_POLL_SECONDS)
    return waited


def _is_arriving(path: Path, quiet_seconds: float) -> bool:
    try:
        # A copying tool can set mtime back, but not ctime.
        age = time.time() - path.stat().st_ctime
    except FileNotFoundError:
        return False
    return abs(age) < quiet_seconds or _is_open_for_writing(path)


def _is_open_for_writing(path: Path) -> bool:
    """Detect a stalled copy with a read lease. Works on Linux, for local files that we own."""
    if sys.platform != "linux":
        return False
    try:
        with path.open("rb") as file:
            # A writer arriving during the lease would otherwise kill us with SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError) and _is_on_local_disk(path)
    return False


def _is_on_local_disk(path: Path) -> bool:
    """Network file systems refuse leases with the same error as a busy file."""
    device = path.stat().st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = Path("/proc/self/mountinfo").read_text("utf-8", "replace").splitlines()
    kinds = (line.partition(" - ")[2] for line in mounts if line.split()[2] == number)
    return not any(kind.startswith(("nfs", "cifs", "smb")) for kind in kinds)
