"""The temporary server of a command, and what is said when no server can be had."""

import json
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from pocketmt_prefect.client import PASSWORD_VARIABLE
from tests.commands import PROGRAM, pocketmt, tiny_workspace
from tests.flows.test_recovery import small_disk  # noqa: F401
from tests.loopback import free_port
from tests.server.processes import environment, is_alive, started, wait_for
from tests.server.up import STALL


def refusal(folder, *arguments, **variables):
    result = pocketmt(folder, *arguments, status=2, env=environment(**variables))
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    return line


def stored(folder, query):
    with closing(sqlite3.connect(folder / ".prefect/prefect.db")) as database:
        return database.execute(query).fetchall()


def test_a_run_prints_nothing_of_prefects(first_run):
    for word in ("prefect", "uvicorn", "warning:", "| info", "traceback"):
        assert word not in first_run.stderr.lower()


def test_the_server_does_not_outlive_a_killed_command(tmp_path):
    with started([PROGRAM, "check"], tmp_path / "log", cwd=tiny_workspace(tmp_path)) as command:
        [server] = wait_for(
            lambda: [each for each in command.children() if "server" in each.cmdline()]
        )
        command.kill()
        wait_for(lambda: not is_alive(server), 60)


@pytest.mark.parametrize(
    "how", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow)], ids=str
)
def test_the_server_refuses_strangers_and_a_signal_ends_the_run_cleanly(tmp_path, how):
    log, printed = tmp_path / "log", tmp_path / "record.json"
    with (
        printed.open("w") as output,
        started(
            [PROGRAM, "run", "--json"], log, cwd=tiny_workspace(tmp_path, **STALL), stdout=output
        ) as command,
    ):
        wait_for(lambda: "Waiting until" in log.read_text() or not is_alive(command))
        family = command.children(recursive=True)
        [server] = [each for each in family if "server" in each.cmdline()]
        assert httpx.get(f"{server.environ()['PREFECT_API_URL']}/hello").status_code == 401
        command.send_signal(how)
        assert command.wait(120) == 128 + how, log.read_text()
    assert family
    assert not list(filter(is_alive, family))
    [said] = log.read_text().partition("stopped changing.\n")[2].splitlines()
    assert "interrupted" in said
    assert json.loads(printed.read_text())["status"] == "cancelled"


@pytest.mark.slow
def test_two_commands_start_at_once_in_a_fresh_workspace(tmp_path):
    folder = tiny_workspace(tmp_path)
    with (
        started([PROGRAM, "check"], tmp_path / "one", cwd=folder) as one,
        started([PROGRAM, "check"], tmp_path / "two", cwd=folder) as two,
    ):
        assert one.wait(600) == 0, (tmp_path / "one").read_text()
        assert two.wait(600) == 0, (tmp_path / "two").read_text()
    assert stored(folder, "select state_type from task_run") == [("COMPLETED",)] * 6


@pytest.mark.slow
def test_a_damaged_database_gets_one_message(tmp_path):
    (tmp_path / ".prefect").mkdir()
    (tmp_path / ".prefect/prefect.db").write_text("not a database" * 100)
    [line] = pocketmt(tiny_workspace(tmp_path), "check", status=1).stderr.splitlines()
    assert "server.log" in line


FROM_PYTHON = """
import os
import httpx
from prefect.settings import get_current_settings
from flows.data_quality import data_quality

def knock(flow, run, state):
    print(httpx.get(f"{get_current_settings().api.url}/hello").status_code)

print(data_quality.with_options(on_completion=[knock])(os.getcwd())["status"])
print(get_current_settings().api.url)
"""


@pytest.mark.slow
def test_a_flow_called_from_python_has_a_closed_server_too(workspace, tmp_path):
    command, shell = [sys.executable, "-P", "-c", FROM_PYTHON], environment(PREFECT_HOME=tmp_path)
    printed = subprocess.check_output(command, cwd=workspace, env=shell, text=True)
    assert printed.split() == ["401", "completed", "None"]
    assert stored(workspace, "select state_type from task_run") == [("COMPLETED",)] * 3


@pytest.mark.parametrize("command", ["run", "up"])
@pytest.mark.parametrize("proxy", ["socks4://me:hunter2@127.0.0.1:1", "http://127.0.0.1:port"])
def test_an_unusable_proxy_is_named(tmp_path, command, proxy):
    line = refusal(tmp_path, command, ALL_PROXY=proxy)
    assert "The proxy in ALL_PROXY cannot be used" in line
    assert "hunter2" not in line


def test_an_unreachable_server_is_named(tmp_path):
    api = f"http://127.0.0.1:{free_port()}/api"
    assert f"No Prefect server answers at {api}" in refusal(tmp_path, "run", PREFECT_API_URL=api)


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(tmp_path, "up", "--port", port)


@pytest.mark.parametrize("command", ["run", "up"])
def test_an_unwritable_workspace_is_named(tmp_path, command):
    (tmp_path / "file").touch()
    assert "cannot be written" in refusal(tmp_path, command, "--workspace", "file")


@pytest.mark.parametrize("spare", [0, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_disk_too_full_for_the_server_is_named(small_disk, spare):  # noqa: F811
    tiny_workspace(small_disk)
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - spare))
    [line] = pocketmt(small_disk, "check", status=1, env=environment()).stderr.splitlines()
    assert "is full" in line


def test_listening_beyond_loopback_without_a_password_is_refused(tmp_path):
    line = refusal(tmp_path, "up", "--host", "0.0.0.0", **{PASSWORD_VARIABLE: ""})
    assert f"needs a password. Set {PASSWORD_VARIABLE}" in line


@pytest.mark.parametrize(
    ("schedule", "said"),
    [("retrian=off", "Did you mean retrain?"), ("retrain=often", "cron line"), ("retrain", "off")],
)
def test_a_wrong_schedule_is_explained(tmp_path, schedule, said):
    assert said in refusal(tmp_path, "up", "--schedule", schedule)
