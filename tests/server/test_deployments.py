"""Where the deployments come from, and the files that run `up` as a service."""

import inspect
import plistlib
import shutil
import subprocess
import sys

import pytest

from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.system.resources import resource
from pocketmt_cli.server.deployments import FLOWS, Deployments
from tests.commands import PROGRAM
from tests.server.processes import environment


def crons(folder, *changes):
    deployments = Deployments.of(Workspace(folder))
    deployments.reschedule(changes)
    return {
        FLOWS[each["entrypoint"]]: [schedule["cron"] for schedule in each["schedules"]]
        for each in deployments.entries
    }


def test_the_installed_schedules_can_be_changed_by_flag(tmp_path):
    installed = {"data-quality": ["0 1 * * *"], "retrain": ["0 2 * * 0"], "ablation": []}
    assert crons(tmp_path) == installed
    changed = crons(tmp_path, "retrain=30 4 * * *", "data-quality=off")
    assert changed == {"data-quality": [], "retrain": ["30 4 * * *"], "ablation": []}


def test_the_workspaces_file_is_used_only_if_it_deploys_our_flows(tmp_path):
    file = tmp_path / "prefect.yaml"
    file.write_text(resource("prefect.yaml").read_text().replace("0 2 * * 0", "0 5 * * 1"))
    assert crons(tmp_path)["retrain"] == ["0 5 * * 1"]
    file.write_text("deployments: [{name: theirs, entrypoint: 'etl.py:main'}]")
    assert crons(tmp_path)["retrain"] == ["0 2 * * 0"]


@pytest.mark.parametrize("text", ["flows.retrain.retrain", "a: [flows.retrain.retrain"])
def test_a_broken_file_is_named(tmp_path, text):
    (tmp_path / "prefect.yaml").write_text(text)
    with pytest.raises(InputError, match=r"prefect\.yaml"):
        crons(tmp_path)


def test_a_form_left_as_it_is_passes_the_servers_check_and_sets_nothing():
    from prefect.utilities.schema_tools import validate

    from flows.retrain import retrain

    schema = retrain.parameters.model_dump_for_openapi()
    defaults = {name: field["default"] for name, field in schema["properties"].items()}
    validate(defaults, schema, raise_on_error=True)
    parameters = inspect.signature(retrain.fn).parameters
    unset = {name: parameter.default for name, parameter in parameters.items()}
    assert retrain.validate_parameters(defaults) == unset


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "pocketmt.service"
    text = resource("deploy/pocketmt.service").read_text()
    unit.write_text(text.replace("/opt/pocketmt/bin/pocketmt", PROGRAM))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0, verified.stderr
    assert "pocketmt" not in verified.stderr


def test_the_launchd_file_parses_and_runs_up():
    job = plistlib.loads(resource("deploy/pocketmt.plist").read_bytes())
    assert job["ProgramArguments"][1] == "up"
    assert job["ProcessType"] == "Interactive"


REGISTER_TWICE = """
import pathlib
from pocketmt_prefect.connection import connected
from pocketmt_cli.server.deployments import Deployments
from pocketmt.project.workspace import Workspace

workspace = Workspace(pathlib.Path.cwd())
with connected(workspace):
    from prefect import get_client

    for when in ("8640000", "off"):
        deployments = Deployments.of(workspace)
        deployments.reschedule([f"retrain={when}"])
        deployments.register()
        with get_client(sync_client=True) as client:
            print(len(client.read_deployment_by_name("retrain/weekly").schedules))
"""


@pytest.mark.slow
def test_a_schedule_that_was_registered_can_be_switched_off(tmp_path):
    command = [sys.executable, "-c", REGISTER_TWICE]
    counts = subprocess.check_output(command, cwd=tmp_path, env=environment(), text=True)
    assert counts.split() == ["1", "0"]
