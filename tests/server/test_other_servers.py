"""PostgreSQL, a password, TLS, and servers and workers that pocketmt did not start."""

import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest

from pocketmt.storage.files import read_json
from pocketmt.system.resources import resource
from pocketmt_prefect.client import PASSWORD_VARIABLE, Server
from tests.commands import pocketmt, pocketmt_json
from tests.loopback import free_port
from tests.prefect.test_tls import certificate  # noqa: F401
from tests.server.processes import environment, started, wait_for
from tests.server.up import running_up

PREFECT = [sys.executable, "-m", "prefect", "--no-prompt"]
DATABASE_VARIABLE = "PREFECT_SERVER_DATABASE_CONNECTION_URL"


@pytest.fixture
def postgres(tmp_path):
    """A server's address, and a function that queries it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(initdb).resolve().parent, str(free_port())
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def query(sql):
        command = [programs / "psql", "-h", "127.0.0.1", "-p", port, "-U", "postgres", "-Atc", sql]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [programs / "initdb", "-D", folder, "-U", "postgres", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        serve = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", folder]
        with started(serve, tmp_path / "postgres.log", user=user, cwd=folder):
            wait_for(lambda: query("select 1"))
            yield f"postgresql+asyncpg://postgres@127.0.0.1:{port}/postgres", query


def test_a_command_runs_on_postgresql(postgres, workspace):
    address, query = postgres
    record = pocketmt_json(workspace, "check", env=environment(**{DATABASE_VARIABLE: address}))
    assert query("select id from flow_run where state_type = 'COMPLETED'") == [record["flow_run"]]
    names = query("select name from task_run order by name")
    assert [name.split()[0] for name in names] == ["check", "fetch", "ingest", "validate"]
    assert not (workspace / ".prefect/prefect.db").exists()


@pytest.mark.slow
def test_a_schedule_retrains_on_postgresql_behind_a_password(postgres, workspace, tmp_path):
    address, query = postgres
    variables = {DATABASE_VARIABLE: address, PASSWORD_VARIABLE: "admin:hunter2"}
    with running_up(workspace, tmp_path, "--schedule", "retrain=45", **variables) as up:
        assert up.api.get("/hello").status_code == 401
        assert up.api.get("/hello", auth=("admin", "wrong")).status_code == 401
        assert up.api.get("/hello", auth=("admin", "hunter2")).status_code == 200
        wait_for(lambda: query("select id from task_run where name = 'release'"))
        wait_for(lambda: query("select id from flow_run where state_type = 'COMPLETED'"))
        without = environment(PREFECT_API_URL=f"{up.address}/api")
        assert "password" in pocketmt(workspace, "check", status=2, env=without).stderr
        assert pocketmt_json(workspace, "status")["next_run"]
    files = filter(Path.is_file, workspace.rglob("*"))
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []


@pytest.mark.slow
def test_a_plain_server_takes_the_deployments_and_up_can_join_it(workspace, webhook, tmp_path):
    port = free_port()
    api = f"http://127.0.0.1:{port}/api"
    shell = environment(PREFECT_API_URL=api, PREFECT_HOME=tmp_path, POCKETMT_WORKSPACE=workspace)
    shutil.copy(resource("prefect.yaml"), tmp_path)

    def prefect(*arguments):
        done = subprocess.run(
            [*PREFECT, *arguments], cwd=tmp_path, env=shell, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def lease_left():
        [lease] = tmp_path.glob("concurrency_leases/*-*.json")
        return datetime.fromisoformat(read_json(lease)["expiration"]) - datetime.now(UTC)

    shell["PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE"] = (
        "prefect.server.concurrency.lease_storage.filesystem"
    )
    serve = [*PREFECT, "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    with started(serve, tmp_path / "server.log", cwd=tmp_path, env=shell):
        client = httpx.Client(base_url=api, transport=httpx.HTTPTransport(retries=10), timeout=120)
        client.get("/health").raise_for_status()
        work = ("worker", "start", "--pool", "pocketmt", "--type", "process", "--run-once")
        prefect(*work)
        prefect("deploy", "--all")
        prefect("deployment", "run", "data-quality/nightly")
        prefect(*work)
        completed = {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
        assert client.post("/flow_runs/count", json=completed).json() == 1

        webhook[1].clear()
        variables = {"PREFECT_API_URL": api, "POCKETMT_WEBHOOK_URL": webhook[0]}
        with running_up(workspace, tmp_path, "--join", **variables) as up:
            run, process = up.stalled_run()
            assert not (workspace / ".prefect/secret").exists()
            # This server would stay awake while the worker's machine slept.
            wait_for(lambda: lease_left() > timedelta(hours=23), 60)
            process.kill()
            assert up.ending(run) == "Crashed"
            assert wait_for(lambda: webhook[1])[0]["event"] == "crashed"


@pytest.mark.slow
def test_a_command_runs_on_a_server_with_its_own_certificate(certificate, workspace, tmp_path):  # noqa: F811
    (file, key), port = certificate, free_port()
    api = f"https://127.0.0.1:{port}/api"
    serve = [sys.executable, "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
    serve += ["--host", "127.0.0.1", "--port", port, "--ssl-certfile", file, "--ssl-keyfile", key]
    shell = environment(PREFECT_HOME=tmp_path, PREFECT_UI_ENABLED="false")
    with started(serve, tmp_path / "server.log", env=shell):
        wait_for(Server(api, verify=str(file)).is_healthy)
        shell = environment(PREFECT_API_URL=api, PREFECT_API_SSL_CERT_FILE=file)
        assert pocketmt_json(workspace, "check", env=shell)["status"] == "completed"
