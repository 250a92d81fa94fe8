"""The ingest step's cache, here and on a Dask cluster."""

import os

import pytest
from prefect.settings import (
    PREFECT_API_URL,
    PREFECT_HOME,
    PREFECT_LOGGING_TO_API_ENABLED,
    temporary_settings,
)

from flows import parameters
from flows.run import recorded_run
from flows.steps.ingest import ingest
from pocketmt.errors import InputError
from tests.corpus.helpers import PAIRS, save, tsv

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    """Ingests tmp_path/in, and returns the parts' results and the stage's status."""
    for week in range(3):
        save(tmp_path / f"in/week-{week}.tsv", tsv(PAIRS[week:]))

    def run(name="workspace", **settings):
        found = []

        @parameters.pipeline
        def only_ingest(workspace, settings):
            with recorded_run("data-quality", workspace, None, settings) as run:
                found.extend(part.result for part in ingest(run).parts)
            return run.record

        (tmp_path / name).mkdir(exist_ok=True)
        settings |= {"corpus.paths": [str(tmp_path / "in")], "arrival.quiet_seconds": 0}
        record = only_ingest(str(tmp_path / name), settings)
        return found, record["stages"]["ingest"]["status"]

    with temporary_settings(
        {
            PREFECT_API_URL: os.environ["PREFECT_API_URL"],
            PREFECT_HOME: tmp_path,
            PREFECT_LOGGING_TO_API_ENABLED: False,
        }
    ):
        yield run


def test_only_new_and_changed_files_are_read(run, tmp_path):
    assert run()[1] == "ran"
    assert run(**{"corpus.weights.week": 1, "corpus.named.week.credit": "Us"})[1] == "cached"
    save(tmp_path / "in/week-1.tsv", tsv(PAIRS * 2))
    save(tmp_path / "in/week-3.tsv", tsv(PAIRS))
    assert [each.cached for each in run()[0]] == [True, False, True, False]


def test_a_cluster_gives_the_same_shards_and_messages(run, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **on_loopback) as cluster:
        there = {"cluster.scheduler": cluster.scheduler_address}
        remote, local = run("remote", **there)[0], run("local")[0]
        assert [x.manifest.digests for x in remote] == [x.manifest.digests for x in local]
        done = cluster.scheduler.task_prefixes.values()
        assert sum(x.state_counts["memory"] for x in done) == 3
        save(tmp_path / "in/week-4.tsv", "<!DOCTYPE html>")
        with pytest.raises(InputError, match=r"week-4\.tsv is a web page"):
            run("remote", **there)
