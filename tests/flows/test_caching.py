import os
import shutil
from pathlib import Path

import pytest

import pocketmt as package
from tests.commands import pocketmt_json, stages_that_ran, statuses, tiny_workspace
from tests.flows.conftest import wait_for

STAGES = [
    *("ingest", "validate", "ablate", "vocabulary", "embeddings"),
    *("train", "evaluate", "export", "score", "release"),
]


def cached(workspace, record, stage):
    [entry] = [each for each in record["cache"] if each.startswith(f"{stage}/")]
    return workspace / "artifacts/cache" / entry


def test_a_first_run_passes_every_stage(first_run):
    _, record = first_run
    assert stages_that_ran(record) == STAGES
    assert record["ablation"]["chosen"] == ["drop_flagged"]
    more = record["test_sets"]["more"]
    assert more["twins"] >= 3 and more["twins"] + more["sentences"] == 6
    losses = [entry["dev_loss"] for entry in record["training"]["history"]]
    assert losses[-1] < losses[0]
    assert record["metrics"]["dev"]["chrf"] == pytest.approx(
        record["evaluation"]["dev"]["chrf"], abs=2
    )
    assert (record["release"]["version"], record["release"]["promoted"]) == (1, True)
    assert Path(record["release"]["path"], "Package.swift").is_file()
    assert record["samples"][0]["translation"] in Path(record["report"]).read_text().replace(
        "&#39;", "'"
    )


def test_a_moved_corpus_is_read_again_and_then_everything_is_cached(workspace, server):
    moved = pocketmt_json(workspace, "run")
    assert stages_that_ran(moved) == ["ingest", "validate", "release"]
    assert pocketmt_json(workspace, "clean")["stages"] == 3  # ingest, check and validate

    again = pocketmt_json(workspace, "run")
    assert statuses(again) == dict.fromkeys(STAGES[:-1], "cached") | {"release": "ran"}
    assert (again["release"]["version"], again["release"]["new"]) == (1, False)

    this_run = {"flow_runs": {"id": {"any_": [again["flow_run"]]}}}

    def states():
        runs = server.post("/task_runs/filter", json=this_run).json()
        found = {run["name"]: run["state_name"] for run in runs}
        return found if found.get("release") == "Completed" else None

    assert wait_for(states)["train"] == "Cached"
    assert len(server.post("/artifacts/filter", json=this_run).json()) == 6


def test_only_what_is_damaged_or_affected_is_redone(workspace, first_run):
    _, before = first_run
    (cached(workspace, before, "vocabulary") / "text.json").unlink()
    (cached(workspace, before, "embeddings") / "matrix.parquet").write_bytes(b"altered")
    record = pocketmt_json(workspace, "run", "--set=decoding.beam=3", "--set=release.margin=50")
    assert [name for name in STAGES if name not in stages_that_ran(record)] == ["ablate", "train"]
    assert record["release"]["version"] == 2


@pytest.mark.slow
def test_editing_model_code_retrains(workspace, tmp_path):
    for name in (
        "pocketmt",
        "pocketmt_cli",
        "pocketmt_prefect",
        "tasks",
        "flows",
        "ios",
        "data/starter",
    ):
        shutil.copytree(Path(package.__file__).parent.parent / name, tmp_path / "code" / name)
    layers = tmp_path / "code/pocketmt/models/layers.py"
    layers.write_text(layers.read_text().replace("EPSILON = 1e-5", "EPSILON = 1e-4"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "code")}
    record = pocketmt_json(workspace, "run", "--set=release.margin=50", env=environment)
    assert (statuses(record)["embeddings"], statuses(record)["train"]) == ("cached", "ran")


@pytest.mark.slow
def test_the_starter_and_a_real_corpus_do_not_disturb_each_other(tmp_path):
    workspace = tiny_workspace(tmp_path)
    runs = [pocketmt_json(workspace, "run", *each) for each in [["--corpus=starter"], []] * 2]
    assert [run["project"] for run in runs] == ["starter", "es-en"] * 2
    assert [stages_that_ran(run) for run in runs[2:]] == [["release"], ["release"]]
    assert [run["release"]["version"] for run in runs] == [1] * 4
