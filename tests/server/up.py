"""A running `pocketmt up`, as a test sees it."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil

from pocketmt.project.runs import read_runs
from pocketmt.project.workspace import Workspace
from tests.commands import PROGRAM
from tests.server.processes import environment, is_alive, started, traced, wait_for

STALL = {"arrival.quiet_seconds": 86400}
"""Settings with which a run waits in its first task, at no cost, until it is stopped."""


@dataclass
class Up:
    folder: Path
    process: psutil.Process
    launcher: psutil.Popen
    address: str
    api: httpx.Client
    trace: Path
    log: Path
    password: str | None

    def post(self, path, **body):
        return self.send(path, body)

    def send(self, path, body):
        """As Prefect's own clients do, ask again while SQLite is busy."""
        answer = wait_for(lambda: (it := self.api.post(path, json=body)).status_code != 503 and it)
        return answer.raise_for_status().json()

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def submit(self, deployment, due=None, **settings):
        key = self.get(f"/deployments/name/{deployment}")["id"]
        state = {"type": "SCHEDULED", "state_details": {"scheduled_time": due}}
        path = f"/deployments/{key}/create_flow_run"
        return self.post(path, parameters={"settings": settings}, state=state)["id"]

    def state(self, run):
        return self.get(f"/flow_runs/{run}")["state_name"]

    def ending(self, run):
        endings = ("Completed", "Failed", "Crashed", "Cancelled")
        return wait_for(lambda: (state := self.state(run)) in endings and state)

    def stalled_run(self):
        """A run of the nightly deployment that is under way, and its process."""
        run = self.submit("data-quality/nightly", **STALL)
        runs = partial(read_runs, Workspace(self.folder))
        wait_for(lambda: run in [each["flow_run"] for each in runs() if each["stages"]])
        pid = self.get(f"/flow_runs/{run}")["infrastructure_pid"]
        return run, next(each for each in self.family() if str(each.pid) == pid)

    def family(self):
        return self.process.children(recursive=True)

    def service(self, name):
        return next(each for each in self.process.children() if name in each.cmdline())


@contextmanager
def running_up(folder, scratch, *arguments, program=PROGRAM, **variables):
    trace, log, printed = scratch / "up.trace", scratch / "up.log", scratch / "up.json"
    command = [*traced(trace), program, "up", "--port", "0", "--json", *arguments]
    with (
        printed.open("w") as output,
        started(command, log, cwd=folder, env=environment(**variables), stdout=output) as launcher,
    ):
        wait_for(lambda: printed.read_text().endswith("}\n") or not is_alive(launcher))
        assert is_alive(launcher), log.read_text()
        found = json.loads(printed.read_text())
        process = launcher.children()[0] if traced(trace) else launcher
        file = found["password_file"]
        password = Path(file).read_text().strip() if file else None
        auth = password and tuple(password.split(":"))
        with httpx.Client(base_url=found["api"], auth=auth, timeout=120) as api:
            yield Up(folder, process, launcher, found["dashboard"], api, trace, log, password)
