"""Running the `pocketmt` command, and measuring its time and memory."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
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


def pocketmt(*arguments: object) -> Measured:
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*PROGRAM, *map(str, arguments), "--json"], stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(_SAMPLE_SECONDS)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Measured(json.load(output), time.perf_counter() - started, peak / 1e9)


def set_flags(settings: Mapping[str, object]) -> list[str]:
    return [f"--set={name}={value}" for name, value in settings.items()]
