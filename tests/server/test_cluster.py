"""Ablation arms on a Dask scheduler with two worker processes."""

import json
import shutil
import sys
from contextlib import ExitStack

import pytest

from tests.commands import PROGRAM
from tests.loopback import free_port
from tests.server.processes import is_alive, started, wait_for

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
DASK = [sys.executable, "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def arms(folder):
    manifests = folder.glob("artifacts/cache/arm/[!.]*/stage.json")
    return {path.parent.name: json.loads(path.read_text())["digests"] for path in manifests}


@pytest.mark.slow
@pytest.mark.parametrize(("count", "threads", "lose_one"), [(2, 1, True), (1, 4, False)])
def test_a_cluster_gives_the_local_result(up, first_run, tmp_path, count, threads, lose_one):
    workspace, local = first_run.folder, arms(first_run.folder)
    for stage in ("arm", "judge", "ablate"):
        shutil.rmtree(workspace / "artifacts/cache" / stage)
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as cleanup:

        def start(name, command, **options):
            return cleanup.enter_context(started(command, tmp_path / f"{name}.log", **options))

        # They all start in a folder that has a tasks.py of its own.
        start("scheduler", [*DASK, "scheduler", "--port", port, *ON_LOOPBACK], cwd=workspace)
        worker = [*DASK, "worker", address, "--no-nanny", "--nthreads", threads, *ON_LOOPBACK]
        workers = [start(f"worker{index}", worker, cwd=workspace) for index in range(count)]
        client = cleanup.enter_context(distributed.Client(address, timeout=200))
        client.wait_for_workers(count, timeout=200)

        printed = cleanup.enter_context((tmp_path / "record.json").open("w+"))
        command = start(
            "ablate",
            [PROGRAM, "ablate", "--json", "--set", f"cluster.scheduler={address}"],
            cwd=workspace,
            stdout=printed,
        )

        def training(worker):
            return [each for each in worker.children() if "-P" in each.cmdline()]

        wait_for(lambda: all(map(training, workers)) or not is_alive(command))
        assert is_alive(command), (tmp_path / "ablate.log").read_text()
        if lose_one:
            [orphan] = training(workers[0])
            workers[0].kill()
            wait_for(lambda: not is_alive(orphan))
        assert command.wait(900) == 0, (tmp_path / "ablate.log").read_text()

    record = json.loads((tmp_path / "record.json").read_text())
    assert len(local) == 4
    assert arms(workspace) == local
    assert record["ablation"] == first_run.record["ablation"]
    nodes = dict(up.get(f"/flow_runs/{record['flow_run']}/graph-v2")["nodes"])
    parents = [
        {nodes[parent["id"]]["label"] for parent in node["parents"]}
        for node in nodes.values()
        if node["label"].startswith("arm ")
    ]
    assert parents == [{"clean baseline"}] * 4
