"""Servers that freeze or die under a run, and machines that sleep."""

import json
import signal
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from pocketmt.project.runs import read_runs
from pocketmt.project.workspace import Workspace
from tests.commands import PROGRAM, pocketmt_json, statuses, tiny_workspace
from tests.server.processes import environment, is_alive, started, wait_for
from tests.server.up import running_up

IMPATIENT = {"PREFECT_API_REQUEST_TIMEOUT": 15}


@contextmanager
def frozen(*processes):
    for each in processes:
        each.suspend()
    try:
        yield
    finally:
        for each in filter(is_alive, processes):
            each.resume()


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=lambda how: how.name)
def test_a_command_ends_with_one_message_and_keeps_its_stages(tmp_path, webhook, how):
    webhook[1].clear()
    folder, log, printed = tiny_workspace(tmp_path), tmp_path / "log", tmp_path / "record.json"
    shell = environment(**IMPATIENT, POCKETMT_WEBHOOK_URL=webhook[0])
    command = [PROGRAM, "run", "--json"]
    with (
        printed.open("w") as output,
        started(command, log, cwd=folder, env=shell, stdout=output) as run,
    ):
        wait_for(lambda: "ingest took" in log.read_text() or not is_alive(run))
        server = next(each for each in run.children() if "server" in each.cmdline())
        server.send_signal(how)
        assert run.wait(200) == 2, log.read_text()
    assert not is_alive(server)
    assert "stopped answering" in log.read_text().splitlines()[-1]
    assert "Traceback" not in log.read_text()
    assert json.loads(printed.read_text())["status"] == "failed"
    assert [alert["event"] for alert in webhook[1]] == ["failed"]
    assert statuses(pocketmt_json(folder, "check", env=shell))["ingest"] == "cached"


@pytest.mark.slow
def test_a_deployed_run_outlasts_a_pause_but_not_a_frozen_server(tmp_path):
    folder = tiny_workspace(tmp_path / "workspace")
    with running_up(folder, tmp_path, **IMPATIENT) as up:
        _, process = up.stalled_run()
        with frozen(up.service("server")):
            time.sleep(18)
        time.sleep(20)
        assert is_alive(process)

        family = up.family()
        up.service("server").suspend()
        assert up.launcher.wait(200) == 1
        assert not list(filter(is_alive, family))
    [record] = read_runs(Workspace(folder))
    assert record["status"] == "failed"
    assert "stopped answering" in record["error"]
    assert "stopped answering" in up.log.read_text().splitlines()[-1]


@pytest.mark.slow
def test_a_run_keeps_its_slot_through_a_sleep_longer_than_its_lease(tmp_path):
    folder = tiny_workspace(tmp_path / "workspace")
    quick = {"PREFECT_WORKER_QUERY_SECONDS": 2}
    with running_up(folder, tmp_path, **quick) as up:
        run, process = up.stalled_run()
        [lease] = folder.glob(".prefect/concurrency_leases/*-*.json")

        def expiry():
            return datetime.fromisoformat(json.loads(lease.read_text())["expiration"])

        # On waking, the server looks at the leases before the run can renew its own.
        with frozen(process):
            with frozen(*(each for each in [up.process, *up.family()] if each != process)):
                time.sleep(310)
            assert expiry() < datetime.now(UTC)
            waiting = up.submit("data-quality/nightly")
            time.sleep(20)
        wait_for(lambda: expiry() > datetime.now(UTC), 240)
        wait_for(lambda: up.state(waiting) == "AwaitingConcurrencySlot", 60)
        assert up.state(run) == "Running"
        assert is_alive(process)
