"""Several projects in a workspace: their deployments, their status, and one `up` for them all."""

import json
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from pocketmt.errors import InputError
from pocketmt.project.cleanup import clean
from pocketmt.project.runs import read_runs
from pocketmt.project.turns import training_turn
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import atomic_file, read_json, write_json
from pocketmt.system.resources import resource
from pocketmt_cli.server.health import health
from pocketmt_cli.server.registrar import Registrar
from pocketmt_prefect.up_state import ScheduledRun, SettingsFault, UpState, up_lock
from tests.commands import TINY, pocketmt, pocketmt_json, starter_pairs, write_corpus
from tests.loopback import listening_webhook
from tests.server.processes import environment, wait_for
from tests.server.up import STALL, running_up


def configure(folder, projects, **shared):
    config = {"corpus.paths": "data", **shared, "projects": projects}
    with atomic_file(folder / "pocketmt.yaml") as scratch:
        scratch.write_text(yaml.safe_dump(config, sort_keys=False))
    return Workspace(folder)


def schedules(workspace, *flags):
    return {
        each["name"]: [when.get("cron") or when["interval"] for when in each["schedules"]]
        for each in Registrar(workspace, flags).deployments.entries
    }


def add_run(workspace, project, status, **more):
    number = len(read_runs(workspace))
    record = {"format_version": 1, "flow": "retrain", "flow_run": None, "stages": {}, "cache": []}
    record |= {"project": project, "status": status, "started": f"{2100 + number}-01-01T00:00Z"}
    write_json(workspace.runs / f"{number}/run.json", record | more)


def kinds(report):
    return [(problem["project"], problem["kind"]) for problem in report["problems"]]


def test_each_project_gets_the_deployments_with_its_own_schedule(tmp_path):
    projects = {
        "a": {"schedule.retrain": 90},
        "b": {"schedule.data_quality": "off", "modle.width": 8},
        "c": {"schedule.retrain": "often"},
        "d/e": {},
    }
    workspace = configure(tmp_path, projects, schedule={"data_quality": "0 5 * * *"})
    assert schedules(workspace) == {
        **{"nightly-a": ["0 5 * * *"], "nightly-b": [], "nightly-c": []},
        **{"weekly-a": [90], "weekly-b": ["0 2 * * 0"], "weekly-c": []},
        **{"on-demand-a": [], "on-demand-b": [], "on-demand-c": []},
    }
    flagged = schedules(workspace, "retrain=60")
    assert flagged["weekly-a"] == flagged["weekly-b"] == [60]


def test_one_project_keeps_the_plain_names(tmp_path):
    workspace = configure(tmp_path, None, schedule={"retrain": 90})
    assert schedules(workspace) == {"nightly": ["0 1 * * *"], "weekly": [90], "on-demand": []}


def test_an_entry_that_names_its_project_is_kept_as_written(tmp_path):
    content = yaml.safe_load(resource("prefect.yaml").read_text())
    weekly = content["deployments"][1]
    own = {"name": "weekly-b", "parameters": {"project": "b"}, "schedules": [{"interval": 5}]}
    content["deployments"] = [weekly, weekly | own]
    (tmp_path / "prefect.yaml").write_text(yaml.safe_dump(content))
    workspace = configure(tmp_path, {"a": {}, "b": {}})
    assert schedules(workspace) == {"weekly-a": ["0 2 * * 0"], "weekly-b": [5]}


def test_up_refuses_to_start_only_if_no_project_can_run(tmp_path):
    with pytest.raises(InputError, match=r"No project can run\. a: There is no setting modle"):
        schedules(configure(tmp_path, {"a": {}, "b": {}}, modle={"width": 8}))


def test_status_shows_each_project_with_its_own_problems(tmp_path):
    projects = {"good": {"release.publish": "out"}, "bad": {}, "twin": {"release.publish": "out"}}
    workspace = configure(tmp_path, projects)
    add_run(workspace, "bad", "blocked", error="Too few rows.")
    add_run(workspace, "removed", "failed")
    add_run(workspace, "good", "completed")
    due = ScheduledRun(deployment="retrain/weekly-bad", time="2100-01-01T00:00Z", project="bad")
    with up_lock(workspace):
        state = UpState(api="", dashboard="", answering=True, worker=True, next=[due], late=[due])
        state.save(workspace)
        report, alone = health(workspace, None), health(workspace, "good")
        text = pocketmt(tmp_path, "status", "--check", status=1).stdout

    assert kinds(report) == [("twin", "settings"), ("bad", "blocked"), ("bad", "late")]
    good, bad, twin = report["projects"]
    assert (good["ok"], good["last_run"]["status"], good["next_run"]) == (True, "completed", None)
    assert (bad["ok"], bad["next_run"]["deployment"]) == (False, "retrain/weekly-bad")
    assert (twin["last_run"], kinds(twin)) == (None, [("twin", "settings")])
    assert (alone["ok"], alone["upcoming"], alone["projects"]) == (True, [], [good])
    assert text.count("Too few rows.") == 1
    assert text.endswith("Needs attention: bad, twin.\n")


def test_status_watches_a_project_of_another_config(tmp_path):
    workspace = configure(tmp_path, {"a": {}})
    add_run(workspace, "other", "failed", config="other.yaml")
    assert kinds(health(workspace, None)) == [("other", "failed")]


@pytest.mark.parametrize(("text", "shown"), [("projects: [", ["a", "b"]), ("model: [", [])])
def test_status_reports_invalid_yaml_once_and_still_shows_the_projects(tmp_path, text, shown):
    workspace = Workspace(tmp_path)
    for name in "ab":
        workspace.project(name).folder.mkdir(parents=True)
    (tmp_path / "pocketmt.yaml").write_text(text)
    report = health(workspace, None)
    assert kinds(report) == kinds(health(workspace, "a")) == [(None, "settings")]
    assert [each["project"] for each in report["projects"]] == shown


def test_status_shows_what_only_up_knows_about_the_settings(tmp_path):
    workspace = configure(tmp_path, {"a": {}, "b": {"modle.width": 8}})
    [known] = health(workspace, None)["problems"]
    faults = [SettingsFault(project="a", message="Rejected."), SettingsFault(**known)]
    with up_lock(workspace):
        UpState(api="", dashboard="", answering=True, worker=True, faults=faults).save(workspace)
        assert kinds(health(workspace, None)) == [("b", "settings"), ("a", "settings")]


def test_the_status_of_one_project_keeps_the_keys_of_the_first_version(tmp_path):
    workspace, due = Workspace(tmp_path), {"deployment": "a/b", "time": "2100-01-01T00:00Z"}
    with up_lock(workspace):
        UpState(api="", dashboard="", next=[due]).save(workspace)
        report = health(workspace, None)
    assert report.keys() >= {"ok", "project", "last_run", "release", "dashboard", "problems"}
    assert report["upcoming"] == [report["next_run"]] == [due]
    assert report["problems"][0].keys() >= {"kind", "message"}


def test_cleaning_keeps_what_any_project_last_used(tmp_path):
    workspace = configure(tmp_path, {"a": {}, "b": {}})
    old, first, killed = (f"train/{digit * 24}" for digit in "123")
    for project, status, entry in [
        ("a", "completed", old),
        ("a", "completed", first),
        ("b", "running", killed),
    ]:
        (workspace.cache / entry).mkdir(parents=True)
        add_run(workspace, project, status, cache=[entry])
    add_run(workspace, "b", "failed")
    clean(workspace, everything=False, dry_run=False)
    assert {f"train/{path.name}" for path in workspace.cache.glob("train/*")} == {first, killed}


def test_a_training_waits_only_while_every_place_is_taken(tmp_path, caplog, monkeypatch):
    workspace = Workspace(tmp_path)
    monkeypatch.setattr(logging.getLogger("pocketmt"), "propagate", True)
    caplog.set_level(logging.INFO, "pocketmt")

    def train():
        with training_turn(workspace, 2):
            return "trained"

    with ThreadPoolExecutor() as pool, training_turn(workspace, 2):
        with training_turn(workspace, 2):
            assert caplog.messages == []
            third = pool.submit(train)
            wait_for(lambda: "cluster.trainings is 2" in caplog.text)
            assert not third.done()
        assert third.result() == "trained"


FOLLOW_EDITS = """
import contextlib, json, pathlib
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt_cli.server.registrar import Registrar
from pocketmt_prefect.connection import connected

workspace, config = Workspace(pathlib.Path.cwd()), pathlib.Path("pocketmt.yaml")
with connected(workspace):
    from prefect import get_client
    from flows.data_quality import data_quality

    def edit(projects):
        config.write_text("corpus.paths: data\\nprojects: " + projects)
        faults = [registrar.poll(client) for _ in range(3)][-1]
        found = {each.name: [each.parameters, each.paused] for each in client.read_deployments()}
        print(json.dumps([found, [each.project for each in faults]]))

    with get_client(sync_client=True) as client:
        registrar = Registrar(workspace, [])
        registrar.register()
        client.pause_deployment(client.read_deployment_by_name("retrain/weekly").id)
        edit("{a: , b: {modle.width: 8}, c: {schedule.retrain: 99999999999999999}}")
        client.create_flow_run_from_deployment(client.read_deployment_by_name("retrain/weekly-b").id)
        with contextlib.suppress(InputError):
            data_quality(str(workspace.root), project="b")
        edit("[")
        client.resume_deployment(client.read_deployment_by_name("retrain/weekly-a").id)
        edit("{a: , d: }")
        client.pause_deployment(client.read_deployment_by_name("retrain/weekly-d").id)
        edit("{}")
        print(json.dumps([run.state_name for run in client.read_flow_runs()]))
"""


def test_the_server_follows_the_file_with_its_pauses_and_alerts_name_the_project(tmp_path):
    content = yaml.safe_load(resource("prefect.yaml").read_text())
    content["deployments"] = content["deployments"][1:2]
    (tmp_path / "prefect.yaml").write_text(yaml.safe_dump(content))
    with listening_webhook("hook") as (address, alerts):
        shell = environment(POCKETMT_WEBHOOK_URL=address)
        command = [sys.executable, "-c", FOLLOW_EDITS]
        output = subprocess.check_output(command, cwd=tmp_path, env=shell, text=True)
    listed, broken, changed, single, runs = map(json.loads, output.splitlines())
    assert listed == [{f"weekly-{x}": [{"project": x}, True] for x in "ab"}, ["b", "c"]]
    assert broken == [listed[0], ["b", "c", None]]
    assert changed == [{f"weekly-{x}": [{"project": x}, False] for x in "ad"}, []]
    assert (single, runs) == ([{"weekly": [{}, True]}, []], ["Failed"])
    assert sorted(each["project"] for each in alerts) == [str(tmp_path.resolve()), "b", "b", "c"]


@pytest.mark.slow
def test_projects_run_on_their_schedules_and_one_fails_alone(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("projects"), starter_pairs(1500)
    write_corpus(folder / "data/pairs.tsv", pairs)
    write_corpus(folder / "broken.tsv", [(source, source) for source, _ in pairs])
    projects = {
        "es-en": {"schedule.retrain": 20},
        "en-es": {"schedule.retrain": 25, "corpus.source": "en", "corpus.target": "es"},
        "broken": {"schedule.retrain": "* * * * *", "corpus.paths": "broken.tsv"},
        "stuck": {"schedule.retrain": 15, **STALL},
    }
    for name, settings in projects.items():
        settings["release.publish"] = f"out/{name}"
    # With one place, the two trainings must take turns.
    shared = TINY | {"cluster.trainings": 1, "schedule.data_quality": "off"}
    workspace = configure(folder, projects, **shared)

    def latest(project):
        return [run["status"] for run in read_runs(workspace) if run["project"] == project][-1:]

    def each_has_run():
        """A schedule is switched off once it has fired, as nothing needs a second run."""
        started = {run["project"] for run in read_runs(workspace)}
        for name in started:
            projects[name]["schedule.retrain"] = "off"
        configure(folder, projects, **shared)
        return started == set(projects)

    with (
        listening_webhook("hook") as (address, alerts),
        running_up(
            folder,
            tmp_path_factory.mktemp("up"),
            *("--late-minutes", "120"),
            POCKETMT_WEBHOOK_URL=address,
            PREFECT_WORKER_QUERY_SECONDS=2,
            PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS=5,
        ) as up,
    ):
        wait_for(each_has_run)
        endings = {
            "es-en": "completed",
            "en-es": "completed",
            "broken": "blocked",
            "stuck": "running",
        }
        wait_for(lambda: all(latest(name) == [end] for name, end in endings.items()), 1500)
        report = pocketmt_json(folder, "status", "--check", status=1)
        scheduled = up.post("/flow_runs/filter", flow_runs={"tags": {"all_": ["auto-scheduled"]}})
        assert {run["flow_run"] for run in read_runs(workspace)} <= {run["id"] for run in scheduled}

        del projects["broken"]
        configure(folder, projects, **shared)
        wait_for(
            lambda: "broken" not in str([each["name"] for each in up.post("/deployments/filter")])
        )
        pocketmt(folder, "status", "--check")
        events = {(each["project"], each["event"]) for each in alerts}

    assert kinds(report) == [("broken", "blocked")]
    assert [bool(each["release"]) for each in report["projects"]] == [True, True, False, False]
    assert events == {("es-en", "promoted"), ("en-es", "promoted"), ("broken", "blocked")}
    assert {path.name for path in folder.glob("out/*")} == {"es-en", "en-es"}
    for name in ("es-en", "en-es"):
        latest_json = read_json(folder / f"out/{name}/latest.json")
        assert latest_json["project"] == f"{latest_json['source']}-{latest_json['target']}" == name
        assert (folder / "out" / name / latest_json["archive"]).is_file()
