"""What pocketmt assumes about Prefect's private parts. A failure means that Prefect changed."""

import asyncio
import inspect
import json
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import prefect
import pytest
from prefect.settings import PREFECT_API_URL, PREFECT_HOME, temporary_settings

from pocketmt_prefect import internals
from tests.server.processes import environment


class SlowApi(BaseHTTPRequestHandler):
    """Just enough of Prefect's API for a client to connect and send logs."""

    def do_GET(self):
        self.reply(200 if self.path.endswith("/version") else 404, prefect.__version__)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "/logs" in self.path:
            time.sleep(0.2)
            self.server.logs += [log["message"] for log in json.loads(body)]
        self.reply(200, [])

    def reply(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


@pytest.fixture(autouse=True)
def api(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowApi) as server:
        server.logs, server.url = [], f"http://127.0.0.1:{server.server_port}/api"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with temporary_settings({PREFECT_API_URL: server.url, PREFECT_HOME: tmp_path}):
            yield server
        server.shutdown()


@pytest.fixture
def python(api, tmp_path):
    """Runs code in a new interpreter, for what changes a process for good."""
    shell = environment(PREFECT_API_URL=api.url, PREFECT_HOME=tmp_path, DO_NOT_TRACK=1)
    options = {"cwd": tmp_path, "env": shell, "capture_output": True, "text": True, "timeout": 120}
    return lambda code: subprocess.run([sys.executable, "-c", code], **options)


def test_flushing_waits_for_queued_events_and_logs(api, monkeypatch):
    from prefect.events import emit_event
    from prefect.events.clients import AssertingEventsClient
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker, emit_api_log

    from pocketmt_prefect.connection import _flush_uploads

    sent = []

    async def send_slowly(client, event):
        await asyncio.sleep(0.2)
        sent.append(event.event)

    for worker in (EventsWorker, APILogWorker):
        monkeypatch.setattr(worker, "_instances", {})  # Leave other tests' queues alone.
    monkeypatch.setattr(AssertingEventsClient, "_emit", send_slowly)
    monkeypatch.setattr(EventsWorker, "_client_override", (AssertingEventsClient, ()))
    emit_event("finished", {"prefect.resource.id": "test"})
    internals.flush_events()
    assert sent == ["finished"]

    emit_api_log({"message": "last line"})
    _flush_uploads()
    assert api.logs == ["last line"]


EXIT_WITH_A_STUCK_EVENT = """
import asyncio, os, sys
from pocketmt_prefect import internals

internals.preload_flow_engine()
print([name for name in sys.modules if name.startswith("prefect.server")], flush=True)

from prefect.events import emit_event
from prefect.events.clients import AssertingEventsClient
from prefect.events.worker import EventsWorker

async def never_send(client, event):
    await asyncio.sleep(20)
    os._exit(1)

AssertingEventsClient._emit = never_send
EventsWorker.set_client_override(AssertingEventsClient)
assert emit_event("finished", {"prefect.resource.id": "test"})
internals.register_exit_hook(lambda: os._exit(7))
"""


def test_a_client_loads_no_server_and_its_exit_hook_runs_before_prefect_waits(python):
    done = python(EXIT_WITH_A_STUCK_EVENT)
    assert (done.returncode, done.stdout) == (7, "[]\n"), done.stderr


RUN_CLI = """
import json, sys
from pocketmt_prefect.internals import run_cli

print(json.dumps([run_cli("deploy", "--help"), run_cli("deploy", "--all"), sys.argv]))
"""


def test_the_cli_runs_in_this_process_and_gives_only_its_error(python, tmp_path):
    deployments = [{"name": name, "entrypoint": "absent.py:main"} for name in ("one", "two")]
    (tmp_path / "prefect.yaml").write_text(json.dumps({"deployments": deployments}))
    done = python(RUN_CLI)
    assert done.returncode == 0, done.stderr
    success, error, arguments = json.loads(done.stdout)
    assert (success, arguments) == (None, ["-c"])
    assert "absent.py" in error
    assert "Deploying" not in error


def configure_run(flow_run, **job_variables):
    """The job configuration that our worker makes for a run."""
    worker = internals.create_worker("pool", "worker", "our command")
    template = worker.get_default_base_job_template()
    configuration = asyncio.run(
        worker.job_configuration.from_template_and_values(template, job_variables)
    )
    configuration.prepare_for_flow_run(flow_run)
    return configuration


@pytest.fixture
def flow_run():
    from prefect.client.schemas.objects import FlowRun

    return FlowRun(flow_id=uuid.uuid4(), name="run")


def test_the_worker_uses_our_command_unless_the_deployment_has_one(flow_run):
    from prefect.workers.base import BaseWorker

    ours = configure_run(flow_run)
    assert (ours.command, ours._command_configured) == ("our command", True)
    assert configure_run(flow_run, command="theirs").command == "theirs"
    # Ours is set on the instance, so it would be ignored if Prefect read it from the class.
    assert "self.job_configuration." in inspect.getsource(BaseWorker._submit_run_and_capture_errors)


def test_the_engine_runs_as_a_script_and_finds_the_run_that_the_worker_named(flow_run, monkeypatch):
    def stop_engine():
        raise SystemExit(inspect.currentframe().f_back.f_globals["flow_run_id"])

    for name, value in configure_run(flow_run).env.items():
        if name.startswith("PREFECT__"):
            monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "argv", ["pocketmt", "service", "flow-run"])
    monkeypatch.setattr("prefect._internal.control_listener.configure_from_env", stop_engine)
    with pytest.raises(SystemExit) as stopped:
        internals.run_engine()
    assert stopped.value.code == flow_run.id


def test_the_server_can_be_temporary_and_serves_its_own_catalogue(monkeypatch):
    from prefect.server.api import collections, server

    hosts = []

    async def offline(client, request, **options):
        hosts.append(request.url.host)
        raise httpx.ConnectError("offline")

    # Building the real app takes seconds, so only the call is checked.
    monkeypatch.setattr(server, "create_app", inspect.signature(server.create_app).bind)
    monkeypatch.setattr(collections, "KNOWN_VIEWS", dict(collections.KNOWN_VIEWS))
    monkeypatch.setattr(httpx.AsyncClient, "send", offline)
    assert internals.load_server()(True).arguments == {"ephemeral": True}
    assert "prefect" in asyncio.run(collections.read_view_content("aggregate-worker-metadata"))
    assert not any(hosts)


def test_an_event_is_pending_until_the_server_has_handled_it():
    from prefect.server.events.messaging import publish
    from prefect.server.events.schemas.events import Event
    from prefect.server.utilities.messaging import create_consumer

    pending = []

    async def main():
        handled = asyncio.Event()

        async def handle(message):
            pending.append(internals.has_pending_events())
            handled.set()

        consumer = create_consumer("events")
        consuming = asyncio.create_task(consumer.run(handle))
        event = Event(
            occurred="2030-01-01T00:00:00Z",
            event="finished",
            resource={"prefect.resource.id": "test"},
            id=uuid.uuid4(),
        )
        await publish([event.receive()])
        await asyncio.wait_for(handled.wait(), 10)
        pending.append(internals.has_pending_events())
        consuming.cancel()
        with suppress(asyncio.CancelledError):
            await consuming
        await consumer.cleanup()

    assert not internals.has_pending_events()
    asyncio.run(main())
    assert pending == [True, False]


def test_the_server_loads_our_lease_storage():
    from prefect.server.concurrency.lease_storage import get_concurrency_lease_storage

    from pocketmt_cli.server import leases
    from pocketmt_prefect.local_server import _DEFAULTS

    name = "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE"
    with temporary_settings({getattr(prefect.settings, name): _DEFAULTS[name]}):
        assert type(get_concurrency_lease_storage()) is leases.ConcurrencyLeaseStorage


def test_the_lease_storage_overrides_methods_that_prefect_calls(tmp_path):
    may_expire = iter([False, True])
    storage = internals.file_lease_storage(lambda: next(may_expire))
    for name in ("read_expired_lease_ids", "_load_expiration_index"):
        ours, theirs = (inspect.signature(getattr(each, name)) for each in storage.__mro__[:2])
        assert list(ours.parameters) == list(theirs.parameters)

    (tmp_path / "expirations.json").write_text("[]")
    store = storage(tmp_path)
    lease = asyncio.run(store.create_lease([], ttl=timedelta(hours=-1)))
    assert asyncio.run(store.read_expired_lease_ids()) == []
    assert asyncio.run(store.read_expired_lease_ids()) == [lease.id]


def test_prefect_knows_every_setting_that_we_set():
    from pocketmt.system.environment import _DEFAULTS as library_defaults
    from pocketmt_prefect import client, local_server

    names = {*library_defaults, *local_server._DEFAULTS, *local_server._TEMPORARY}
    names |= {client.API_VARIABLE, client.PASSWORD_VARIABLE, client.CLIENT_PASSWORD_VARIABLE}
    ours = {name for name in names if name.startswith("PREFECT_")}
    assert [name for name in ours if not hasattr(prefect.settings, name)] == []
