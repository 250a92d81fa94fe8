"""The errors for a Dask cluster that cannot be used."""

import sys

import pytest

from pocketmt.config.settings import ClusterSettings
from pocketmt.errors import InputError, Unreachable
from tests.loopback import free_port

pytest.importorskip("distributed", reason="the dask extra is not installed")


@pytest.fixture
def job(tmp_path):
    from tasks.ablation import arm
    from tasks.caching import Job

    return Job(tmp_path, arm, "arm", {})


def test_a_scheduler_that_does_not_answer_is_named(job, monkeypatch):
    from tasks.execution.fan_out import run_independent

    monkeypatch.setattr("tasks.execution.cluster._CONNECT_SECONDS", 0.5)
    for address in (f"tcp://127.0.0.1:{free_port()}", "nonsense://127.0.0.1"):
        with pytest.raises(Unreachable, match=f"No Dask scheduler answers at {address}"):
            run_independent([job], ClusterSettings(scheduler=address))


def test_a_missing_extra_is_named(job, monkeypatch):
    from tasks.execution.fan_out import run_independent

    monkeypatch.delitem(sys.modules, "tasks.execution.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    with pytest.raises(InputError, match=r"pocketmt\[dask\]"):
        run_independent([job], ClusterSettings(scheduler=f"tcp://127.0.0.1:{free_port()}"))
