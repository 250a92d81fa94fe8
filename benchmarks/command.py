"""Running the `pocketmt` command, and measuring its time and memory."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from pocketmt.reports.run.record import RunRecord

PROGRAM = (sys.executable, "-m", "pocketmt_cli")
_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Measured:
    record: RunRecord
    seconds: float
    gigabytes: float
    """The most that it and all its children, the Prefect server too, held at one time."""

    def stage_seconds(self) -> dict[str, float]:
        return {name: stage["seconds"] for name, stage in self.record["stages"].items()}


def pocketmt(
    *arguments: object, watch: Callable[[float], None] | None = None, may_be_rejected: bool = False
) -> Measured:
    """`watch` is given each sample of the gigabytes held."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*PROGRAM, *map(str, arguments), "--json"], stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, held := sum(each.memory_info().rss for each in family))
                if watch:
                    watch(held / 1e9)
            time.sleep(_SAMPLE_SECONDS)
        output.seek(0)
        record = json.loads(output.read() or "{}")
        if process.returncode and not (may_be_rejected and record.get("status") == "rejected"):
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Measured(record, time.perf_counter() - started, peak / 1e9)


def set_flags(settings: Mapping[str, object]) -> list[str]:
    return [f"--set={name}={value}" for name, value in settings.items()]
