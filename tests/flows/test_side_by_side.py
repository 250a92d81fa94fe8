import logging
import os
import time
from pathlib import Path

import psutil
import pytest
from prefect import flow
from prefect.settings import (
    PREFECT_API_URL,
    PREFECT_HOME,
    PREFECT_LOGGING_TO_API_ENABLED,
    temporary_settings,
)

from pocketmt.config.settings import ClusterSettings
from pocketmt.errors import CheckFailed
from tasks.caching import Job, Stage, cached_stage
from tasks.execution.fan_out import run_independent

pytestmark = pytest.mark.slow


@cached_stage()
def meet(folder, name, then, out):
    """Ends only if another job runs at the same time."""
    (Path(folder) / name).write_text(str(os.getpid()))
    deadline = time.monotonic() + 120
    while len(list(Path(folder).iterdir())) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    logging.getLogger("pocketmt.test").warning("met")
    if then == "fail":
        raise CheckFailed("no good")
    time.sleep(600 if then == "hang" else 0)
    return {"pid": os.getpid()}


def test_jobs_run_at_once_are_cached_and_end_with_the_first_failure(tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    monkeypatch.setattr(Stage, "needs_tensorflow", True)  # In this process only.

    @flow
    def pair(place, first, second):
        (tmp_path / place).mkdir(exist_ok=True)
        folder = str(tmp_path / place)
        jobs = [
            Job(tmp_path / "cache", meet, name, {"folder": folder, "name": name, "then": then})
            for name, then in (("a", first), ("b", second))
        ]
        results = run_independent(jobs, ClusterSettings(processes=2))
        return [(each.cached, each.summary["pid"]) for each in results]

    with temporary_settings(
        {
            PREFECT_API_URL: os.environ["PREFECT_API_URL"],
            PREFECT_HOME: tmp_path,
            PREFECT_LOGGING_TO_API_ENABLED: False,
        }
    ):
        first = pair("one", "end", "end")
        assert len({os.getpid(), *(pid for _, pid in first)}) == 3
        assert pair("one", "end", "end") == [(True, pid) for _, pid in first]
        assert {"a: met", "b: met"} <= set(caplog.messages)
        with pytest.raises(CheckFailed, match="no good"):
            pair("two", "hang", "fail")
    assert not psutil.pid_exists(int((tmp_path / "two/a").read_text()))
