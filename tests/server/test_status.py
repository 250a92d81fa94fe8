"""`pocketmt status` with no server up."""

import shutil

import pytest

from pocketmt.project.workspace import Workspace
from pocketmt.release.registry import Registry
from pocketmt.storage.files import read_json, write_json
from tests.commands import pocketmt, pocketmt_json
from tests.server.processes import environment


@pytest.fixture
def workspace(workspace, first_run):
    """With its first run alone, whatever other tests have run since."""
    for path in workspace.glob("artifacts/runs/*/run.json"):
        if read_json(path)["flow_run"] != first_run.record["flow_run"]:
            path.unlink()
    return workspace


def problems(folder):
    return {each["kind"]: each["message"] for each in pocketmt_json(folder, "status")["problems"]}


def add_run(folder, record, year, **changes):
    started = f"{year}-01-01T00:00:00+00:00"
    write_json(folder / f"artifacts/runs/{year}/run.json", record | {"started": started} | changes)


def test_an_empty_folder_has_nothing_and_is_left_empty(tmp_path):
    assert "none yet" in pocketmt(tmp_path, "status", "--check").stdout
    assert list(tmp_path.iterdir()) == []


def test_it_gives_the_run_and_the_release_without_heavy_libraries(workspace):
    result = pocketmt(workspace, "status", env=environment(PYTHONPROFILEIMPORTTIME=1))
    for text in ("retrain of es-en", "completed", "1 of es-en", "Nothing is wrong"):
        assert text in result.stdout
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"prefect", "tensorflow", "pandas"}


@pytest.mark.parametrize(
    ("status", "kind"),
    [(name, name) for name in ("failed", "blocked", "rejected")] + [("running", "crashed")],
)
def test_a_bad_run_stands_until_its_flow_completes(workspace, first_run, status, kind):
    add_run(workspace, first_run.record, 2100, status=status, error="The reason.")
    add_run(workspace, first_run.record, 2101, flow="data-quality")
    assert list(problems(workspace)) == [kind]
    add_run(workspace, first_run.record, 2102)
    assert problems(workspace) == {}


def test_a_rollback_shows_as_held(workspace):
    registry = Registry(Workspace(workspace).project("es-en"))
    shutil.copytree(registry.folder(1), registry.folder(2))
    registry.promote(2)
    registry.rollback()
    assert "Release 1 of es-en is held" in problems(workspace)["held"]
    pocketmt(workspace, "status", "--check", status=1)


def test_a_damaged_release_is_found(workspace):
    release = workspace / "artifacts/projects/es-en/current"
    next(release.glob("bundle/**/weight.bin")).write_bytes(b"")
    assert "weight.bin was changed" in problems(workspace)["damaged"]
    (release / "release.json").unlink()
    assert "release.json is missing" in problems(workspace)["damaged"]
