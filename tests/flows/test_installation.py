import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.commands import TINY

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_what_a_run_needs(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    needed = (
        "starter.es-en.tsv.gz",
        "ios/Package.swift",
        "ios/.gitattributes",
        "prefect.yaml",
        "smoke.yaml",
        "run/report.html",
    )
    assert [end for end in needed if not any(name.endswith(end) for name in names)] == []
    assert not any(".build" in name or name.startswith("tests") for name in names)


@pytest.mark.slow
def test_it_runs_when_installed_from_a_wheel_and_from_git(wheel, tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv/bin"
    (folder := tmp_path / "work").mkdir()
    install = [
        programs / "pip",
        "install",
        "-q",
        "--no-compile",
        "-c",
        CHECKOUT / "constraints.txt",
    ]
    run = [programs / "pocketmt", "run", "--json", *(f"--set={k}={v}" for k, v in TINY.items())]

    for steps, source in enumerate((wheel, f"git+{CHECKOUT.as_uri()}"), 150):
        subprocess.run([programs / "pip", "uninstall", "-qy", "pocketmt"], check=True)
        subprocess.run([*install, source], check=True)
        changes = [f"--set=training.steps={steps}", "--set=release.margin=50"]
        record = json.loads(subprocess.check_output([*run, *changes], cwd=folder))
        assert record["ingest"]["files"][0]["name"].startswith(str(tmp_path / "venv"))
        assert record["stages"]["train"]["status"] == "ran" and record["release"]["promoted"]
        (folder / "tasks.py").write_text("raise SystemExit('a file of the user was imported')")
