"""Real runs of a copy of the code, with the manual's plug-in installed by pip."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import pocketmt, pocketmt_json, starter_pairs, tiny_workspace
from tests.plugins.package import write_project
from tests.tasks.test_keys import mutate

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def test_only_real_changes_to_code_and_plugins_retrain(tmp_path):
    copy, site = tmp_path / "code", tmp_path / "site"
    for name in ("pocketmt", "pocketmt_cli", "pocketmt_prefect", "flows", "tasks"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("data", "ios", "prefect.yaml"):
        (copy / name).symlink_to(ROOT / name)
    install = ["install", "--quiet", "--no-build-isolation", "--no-index", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", *install, write_project(tmp_path)], check=True)
    environment = os.environ | {"PYTHONPATH": f"{copy}{os.pathsep}{site}"}
    settings = {
        "corpus.format": "arrows",
        "model.architecture": "gru",
        "ablation.enabled": True,
        "ablation.force": ["strip_cues"],
        "cluster.processes": 1,
        "training.steps": 600,  # With fewer, the gate rejects this architecture.
        "release.margin": 100,  # A changed loss may well give a worse model.
    }
    workspace = tiny_workspace(tmp_path / "workspace", **settings)
    rows = [
        f"{a}{' [música]' * (n % 9 == 0)} => {b}\n" for n, (a, b) in enumerate(starter_pairs(1500))
    ]
    (workspace / "data/raw/pairs.tsv").write_text("".join(rows), "utf-8")

    def computed():
        """The stages that a run adds to the cache."""
        before = set(workspace.glob("artifacts/cache/*/[!.]*"))
        record = pocketmt_json(workspace, "run", env=environment)
        assert "strip_cues" in record["ablation"]["chosen"]
        return {x.parent.name for x in set(workspace.glob("artifacts/cache/*/[!.]*")) - before}

    def edit(path, change):
        text = path.read_text("utf-8")
        assert change(text) != text
        path.write_text(change(text), "utf-8")

    assert computed() >= {"ingest", "cleaned", "arm", "train", "export"}

    edit(copy / "pocketmt/errors.py", lambda text: f"# A comment.\n{text}")
    edit(copy / "pocketmt/models/architectures/transformer.py", mutate)
    edit(copy / "pocketmt/reports/base.html", lambda text: f"{text}\n<!-- new -->")
    edit(site / "my_plugin/model.py", lambda text: f"# A comment.\n{text}")
    assert computed() == {"validate", "ablate"}

    edit(copy / "pocketmt/training/loss.py", lambda text: text.replace("(1 - smo", "(1.01 - smo"))
    assert computed() >= {"arm", "train"}

    edit(site / "my_plugin/model.py", lambda text: f"{text}    feature_scale = 2\n")
    again = computed()
    assert again >= {"ingest", "cleaned", "train"}
    assert "arm" not in again

    pocketmt(workspace, "translate", "--engine", "keras", "Hola.", env=environment)
    assert pocketmt(workspace, "translate", "Hola.").stdout
    refusal = pocketmt(workspace, "translate", "--engine", "keras", "Hola.", status=2)
    assert "architecture gru is not installed" in refusal.stderr
