import shutil
import subprocess
import sys

import pytest

from tests.commands import pocketmt, pocketmt_json, stages_that_ran


@pytest.mark.slow
def test_weights_trained_elsewhere_make_the_release_that_training_here_does(first_run, workspace):
    prepared = pocketmt_json(workspace, "run", "--prepare", "job")
    assert "train" not in prepared["stages"] and "vocabulary" not in stages_that_ran(prepared)
    assert "There is no" in pocketmt(workspace, "run", "--weights", "job", status=2).stderr

    away = shutil.move(prepared["prepared"], workspace.parent / "away")
    subprocess.run([sys.executable, "-m", "pocketmt.training", away], check=True)
    back = ("run", "--weights", away / "trained")
    refused = pocketmt(workspace, *back, "--set", "training.steps=7", status=2)
    assert "training.steps=150" in refused.stderr

    record = pocketmt_json(workspace, *back)
    assert stages_that_ran(record)[0] == "train"
    assert record["metrics"] == first_run[1]["metrics"]
    assert record["release"]["promoted"]
