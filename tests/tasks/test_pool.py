"""Short jobs share processes."""

import os
import time
from pathlib import Path

import psutil
import pytest

from pocketmt.errors import CheckFailed, PocketMTError
from pocketmt.storage.cache import read_stage
from tasks.caching import Job, cached_stage
from tasks.execution import batch


@cached_stage()
def step(wait_for, then, marker, out):
    deadline = time.monotonic() + 120
    while wait_for and not Path(wait_for).exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    Path(marker).touch()
    if then == "fail":
        raise CheckFailed("no good")
    if then == "die":
        os._exit(9)
    return {"pid": os.getpid()}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a job for each ending. With `waits`, the first lasts until the last has started."""
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))

    def run(endings, waits):
        markers = [str(tmp_path / str(index)) for index in range(len(endings))]
        awaited = [markers[-1] if waits else None] + [None] * (len(endings) - 1)
        jobs = [
            Job(tmp_path / "cache", step, "step", {"wait_for": a, "then": t, "marker": m})
            for a, t, m in zip(awaited, endings, markers, strict=True)
        ]
        children = set(psutil.Process().children())
        try:
            batch.execute_in_pool(jobs, processes=2)
        finally:
            assert set(psutil.Process().children()) <= children
        return [read_stage(job.folder).summary["pid"] for job in jobs]

    return run


def test_quick_jobs_need_no_child(run, monkeypatch):
    monkeypatch.setattr(batch, "_ALONE_SECONDS", 600)
    assert run(["end"] * 5, waits=False) == [os.getpid()] * 5
    with pytest.raises(CheckFailed, match="no good"):
        run(["end", "fail", "end"], waits=False)


@pytest.mark.slow
def test_one_child_runs_many_jobs(run):
    first, *others = run(["end"] * 4, waits=True)
    assert first == os.getpid() != others[0] == others[1] == others[2]


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "message"), [("fail", "no good"), ("die", "status 9")])
def test_a_childs_failure_is_raised(run, ending, message):
    with pytest.raises(PocketMTError, match=message):
        run(["end", ending], waits=True)
