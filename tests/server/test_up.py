"""`pocketmt up`, on real processes."""

import json
import shutil
import signal
import stat
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.commands import pocketmt, pocketmt_json, stages_that_ran
from tests.server.conftest import SECRET
from tests.server.processes import beyond_loopback, environment, is_alive, wait_for
from tests.server.up import running_up

needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")


def status(up):
    return pocketmt_json(up.folder, "status")


def problems(up):
    return [problem["kind"] for problem in status(up)["problems"]]


def events(webhook):
    return [alert["event"] for alert in webhook[1]]


def test_the_deployments_are_registered_with_the_schedules_asked_for(up):
    deployments = {each["name"]: each for each in up.post("/deployments/filter")}
    assert set(deployments) == {"nightly", "weekly", "on-demand"}
    assert [each["global_concurrency_limit"]["limit"] for each in deployments.values()] == [1] * 3
    assert deployments["nightly"]["schedules"] == []
    assert deployments["weekly"]["schedules"][0]["schedule"]["interval"] == 8640000
    assert status(up)["dashboard"] == up.address


def test_a_run_from_before_it_started_shows_with_tasks_edges_and_artifacts(up, first_run):
    run = first_run.record["flow_run"]
    nodes = dict(up.get(f"/flow_runs/{run}/graph-v2")["nodes"])
    parents = {
        node["label"]: {nodes[parent["id"]]["label"] for parent in node["parents"]}
        for node in nodes.values()
    }
    assert {node["state_type"] for node in nodes.values()} == {"COMPLETED"}
    arms = {f"arm {name}, seed {seed}" for name in ("baseline", "lowercase") for seed in (1, 2)}
    assert parents["judge"] == {"survey", *arms}
    assert parents["release"] == {"score"}
    assert len(up.post("/artifacts/filter", flow_runs={"id": {"any_": [run]}})) == 7


def test_a_schedule_fires_and_the_worker_completes_the_run(up):
    deployment = up.get("/deployments/name/data-quality/nightly")["id"]
    schedules = f"/deployments/{deployment}/schedules"
    [schedule] = up.send(schedules, [{"schedule": {"interval": 15}}])

    def runs(*states):
        ours = {"deployment_id": {"any_": [deployment]}, "tags": {"all_": ["auto-scheduled"]}}
        return up.post("/flow_runs/filter", flow_runs=ours | {"state": {"type": {"any_": states}}})

    wait_for(lambda: (status(up)["next_run"] or {}).get("deployment") == "data-quality/nightly")
    fired = wait_for(lambda: runs("PENDING", "RUNNING", "COMPLETED"))[0]["id"]
    wait_for(lambda: up.api.delete(f"{schedules}/{schedule['id']}").is_success)
    assert up.ending(fired) == "Completed"
    # Prefect's scheduler may have been adding runs just as their schedule was deleted.
    for left in runs("SCHEDULED"):
        up.api.delete(f"/flow_runs/{left['id']}")
    wait_for(lambda: not runs("SCHEDULED", "PENDING", "RUNNING"))
    assert status(up)["last_run"]["flow"] == "data-quality"


def test_a_command_finds_it_and_starts_no_server_of_its_own(up):
    # With this database a temporary server could not start.
    broken = environment(PREFECT_SERVER_DATABASE_CONNECTION_URL="sqlite+aiosqlite:////dev/null/x")
    record = pocketmt_json(up.folder, "check", env=broken)
    assert stages_that_ran(record) == []
    assert up.state(record["flow_run"]) == "Completed"


def test_a_second_one_in_the_workspace_is_refused(up):
    assert up.address in pocketmt(up.folder, "up", "--port", 0, status=2).stderr


def test_pages_of_other_sites_cannot_call_it(up):
    assert up.api.get("/hello", headers={"Origin": up.address}).status_code == 200
    for header in ({"Origin": "https://site.example"}, {"Host": "site.example"}):
        assert up.api.get("/hello", headers=header).status_code == 403


def test_nothing_is_served_without_the_secret(up):
    api = f"{up.address}/api"
    for auth in (None, ("admin", "wrong"), ("", "")):
        assert httpx.get(f"{api}/hello", auth=auth).status_code == 401
        assert httpx.post(f"{api}/deployments/filter", auth=auth).status_code == 401

    def greeting(route, token):
        with connect(f"ws{api.removeprefix('http')}/{route}", subprotocols=["prefect"]) as socket:
            socket.send(json.dumps({"type": "auth", "token": token}))
            return json.loads(socket.recv(60))["type"]

    subscriptions = ("task_runs/subscriptions/scheduled", "work_pools/pocketmt/workers/connect")
    for route in ("events/in", "events/out", "logs/out", *subscriptions):
        assert greeting(route, up.password) == "auth_success"
        with pytest.raises(ConnectionClosed):
            greeting(route, None)


def test_the_secret_is_in_one_private_file_and_nowhere_else(up):
    home, secret = up.folder / ".prefect", up.password.partition(":")[2]
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()}
    assert modes["secret"] == modes["prefect.db"] == modes["worker.log"] == 0o600
    readable = {name for name, mode in modes.items() if mode & 0o077}
    assert {name for name in readable if not name.endswith("up.json")} == {".up.lock"}
    files = [up.log, up.log.with_name("up.json"), *filter(Path.is_file, up.folder.rglob("*"))]
    assert [path for path in files if secret.encode() in path.read_bytes()] == [home / "secret"]
    for process in (up.process, up.service("server"), up.service("worker")):
        assert secret not in " ".join(process.cmdline())


def test_files_that_are_damaged_while_it_runs_are_restored(up):
    secret, state = up.folder / ".prefect/secret", up.folder / ".prefect/up.json"
    secret.write_text("")
    state.write_text("[]")
    wait_for(lambda: up.password in secret.read_text() and up.address in state.read_text(), 60)
    wait_for(lambda: "has been restored" in up.log.read_text())


@pytest.mark.slow
def test_a_waiting_run_is_late_and_a_killed_one_alerts_and_makes_way(up, webhook):
    webhook[1].clear()
    run, process = up.stalled_run()
    waiting = up.submit(
        "data-quality/nightly", (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    )
    wait_for(lambda: up.state(waiting) == "AwaitingConcurrencySlot")
    wait_for(lambda: "late" in problems(up))

    process.kill()
    assert up.ending(run) == "Crashed"
    assert up.ending(waiting) == "Completed"
    wait_for(lambda: "crashed" in events(webhook) and not problems(up))
    assert events(webhook) == ["late", "crashed"]
    assert webhook[1][1]["project"] == "es-en"


@pytest.mark.slow
def test_a_run_killed_with_its_worker_alerts_and_makes_way(up, webhook):
    webhook[1].clear()
    run, process = up.stalled_run()
    up.service("worker").kill()
    process.kill()
    assert up.ending(run) == "Crashed"
    assert "crashed" in problems(up)
    assert up.ending(up.submit("data-quality/nightly")) == "Completed"
    assert events(webhook) == ["crashed"]


@pytest.mark.slow
def test_a_run_that_died_before_its_record_is_its_projects_until_a_later_one_ends(up, webhook):
    webhook[1].clear()
    key = up.get("/deployments/name/data-quality/nightly")["id"]
    path = f"/deployments/{key}/create_flow_run"
    up.post(path, parameters={"project": "shop"}, state={"type": "CRASHED"})
    [problem] = wait_for(lambda: status(up)["problems"])
    assert (problem["kind"], problem["project"]) == ("crashed", "shop")
    assert [(each["event"], each["project"]) for each in webhook[1]] == [("crashed", "shop")]
    up.post(path, state={"type": "COMPLETED"})
    wait_for(lambda: not problems(up))


@pytest.mark.slow
def test_a_run_cancelled_in_the_dashboard_ends_without_an_alert(up, webhook):
    webhook[1].clear()
    run, process = up.stalled_run()
    up.post(f"/flow_runs/{run}/set_state", state={"type": "CANCELLING"})
    assert up.ending(run) == "Cancelled"
    wait_for(lambda: not is_alive(process))
    assert events(webhook) == []


@pytest.mark.slow
@pytest.mark.parametrize("deployment", ["retrain/weekly", "ablation/on-demand"])
def test_the_other_deployments_run(up, deployment):
    assert up.ending(up.submit(deployment)) == "Completed"


@needs_strace
def test_a_run_opens_no_connection_beyond_loopback(first_run):
    assert beyond_loopback(first_run.trace) == []


@needs_strace
def test_it_opens_no_connection_beyond_loopback(up):
    # The dashboard's page for a new work pool asks for this, which Prefect would get from GitHub.
    assert "prefect" in up.get("/collections/views/aggregate-worker-metadata")
    assert beyond_loopback(up.trace) == []


@pytest.mark.parametrize(
    "how", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow)], ids=str
)
def test_a_signal_stops_everything_and_cancels_the_run(up, webhook, how):
    webhook[1].clear()
    up.stalled_run()
    family = up.family()
    up.process.send_signal(how)
    assert up.launcher.wait(120) == 0
    assert not list(filter(is_alive, family))
    with pytest.raises(httpx.ConnectError):
        up.get("/hello")
    assert status(up)["last_run"]["status"] == "cancelled"
    assert problems(up) == ["no server"]
    assert events(webhook) == []
    files = filter(lambda path: path.is_file(), up.folder.rglob("*"))
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []


@pytest.mark.slow
def test_after_kill_9_nothing_is_left_and_the_next_start_recovers(up, webhook, tmp_path):
    webhook[1].clear()
    run, _ = up.stalled_run()
    family = up.family()
    up.process.kill()
    wait_for(lambda: not any(map(is_alive, family)), 60)

    with running_up(up.folder, tmp_path, POCKETMT_WEBHOOK_URL=webhook[0]) as again:
        assert again.state(run) == "Crashed"
        assert again.ending(again.submit("data-quality/nightly")) == "Completed"
    assert events(webhook) == ["crashed"]


@pytest.mark.slow
def test_the_death_of_the_server_is_reported_and_ends_it(up, webhook):
    webhook[1].clear()
    family = up.family()
    up.service("server").kill()
    assert up.launcher.wait(200) == 1
    assert "server died" in webhook[1][-1]["text"]
    assert not list(filter(is_alive, family))
