import itertools
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.commands import PROGRAM, pocketmt, pocketmt_json, statuses, tiny_workspace
from tests.flows.conftest import wait_for
from tests.flows.test_caching import STAGES

# By its exact length, which the scratch file that becomes it does not have.
CHECKPOINT = f"cache/train/.{'?' * 24}.checkpoint"


def start(workspace, *arguments):
    command = [PROGRAM, "run", "--json", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=workspace, start_new_session=True, **pipes)


def kill_when(workspace, pattern, *arguments):
    """Returns the stages' statuses as the killed run left them."""
    process = start(workspace, *arguments)
    wait_for(lambda: any(workspace.glob(pattern)) or process.poll() is not None, pause=0.002)
    os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    return statuses(json.loads(max(workspace.glob("artifacts/runs/*/run.json")).read_text()))


def weights(record):
    return (Path(record["release"]["path"]).parent / "model/model.weights.h5").read_bytes()


@pytest.mark.slow
def test_a_killed_training_resumes_and_ends_as_an_unbroken_one(workspace, first_run):
    for finished in workspace.glob("artifacts/cache/train/*/stage.json"):
        expected = (finished.parent / "model/model.weights.h5").read_bytes()
        finished.unlink()
    assert kill_when(workspace, f"artifacts/{CHECKPOINT}")["train"] == "running"
    pocketmt(workspace, "clean")

    rerun = pocketmt(workspace, "run", "--json")
    assert "Resuming training from step" in rerun.stderr
    ran = [name for name, status in statuses(json.loads(rerun.stdout)).items() if status == "ran"]
    assert ran == ["train", "release"]
    [resumed] = workspace.glob("artifacts/cache/train/*/model/model.weights.h5")
    assert resumed.read_bytes() == expected


@pytest.mark.slow
def test_a_kill_in_each_stage_loses_no_finished_stage(tmp_path):
    settings = {"ablation.enabled": True, "training.epochs": 8, "model.dropout": 0.1}
    killed, unbroken = (tiny_workspace(tmp_path / name, **settings) for name in "ab")
    for index, stage in enumerate(STAGES):
        writing = {
            "ablate": "cache/arm/.*.partial",
            "train": CHECKPOINT,
            "release": "projects/*/releases/.*.partial",
        }.get(stage, f"cache/{stage}/.*.partial")
        left = list(kill_when(killed, f"artifacts/{writing}").values())
        assert left == ["cached"] * (index - 1) + ["ran"] * min(index, 1) + ["running"]
    record = pocketmt_json(killed, "run")
    assert list(statuses(record).values()) == ["cached"] * 9 + ["ran"]
    assert record["release"]["version"] == 1
    pocketmt(killed, "verify", record["release"]["path"])
    assert weights(record) == weights(pocketmt_json(unbroken, "run"))


@pytest.mark.slow
def test_runs_at_once_share_their_work_and_corrupt_nothing(tmp_path):
    workspace = tiny_workspace(tmp_path)
    processes = [start(workspace, f"--project={name}") for name in ("a", "a", "b")]
    records = [json.loads(process.communicate()[0]) for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert [record["release"]["version"] for record in records] == [1, 1, 1]
    assert len(list(workspace.glob("artifacts/cache/train/*/stage.json"))) == 1
    for record in records:
        pocketmt(workspace, "verify", record["release"]["path"])


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("spare", [0, pytest.param(1_500_000, marks=pytest.mark.slow)])
def test_a_full_disk_is_explained_and_leaves_current_whole(workspace, small_disk, alerts, spare):
    subprocess.run(["cp", "-a", f"{workspace}/.", small_disk], check=True)
    room = os.statvfs(small_disk)
    (small_disk / "filler").write_bytes(bytes(room.f_bavail * room.f_frsize - spare))
    result = pocketmt(small_disk, "run", "--set=training.steps=160", status=1)
    assert "is full. Free some space" in result.stderr.splitlines()[-1]
    assert [alert["event"] for alert in alerts] == ["failed"]
    pocketmt(small_disk, "verify", "artifacts/projects/es-en/current/bundle")
    assert pocketmt(small_disk, "translate", "Tengo hambre.").stdout.strip()


def test_a_run_rebuilds_the_registry_and_the_held_out_sets(workspace, first_run):
    project = workspace / "artifacts/projects/es-en"
    (project / "registry.json").unlink()
    shutil.rmtree(project / "memory")
    records = sorted(workspace.glob("artifacts/cache/*/.*.result"))
    assert len(records) > 4
    for record, content in zip(records, itertools.cycle(["", '{"met', "{}", "[1]"])):
        record.write_text(content)
    assert len(pocketmt_json(workspace, "status")["problems"]) == 2

    record = pocketmt_json(workspace, "run")
    assert record["metrics"] == first_run[1]["metrics"]
    assert (record["release"]["current"], record["release"]["new"]) == (1, False)
    pocketmt(workspace, "status", "--check")
