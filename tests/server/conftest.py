import json
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.commands import PROGRAM, starter_pairs, tiny_workspace, write_corpus
from tests.loopback import free_port, listening_webhook
from tests.server.processes import environment, is_alive, traced
from tests.server.up import running_up

HOSTILE = "<img src=x onerror=alert(1)> **b** | [c](d)"
SECRET = "hunter2-in-the-webhook"
DEAD_PROXIES = {
    "ALL_PROXY": f"socks://127.0.0.1:{free_port()}",
    "http_proxy": f"socks5h://127.0.0.1:{free_port()}",
}
"""Nothing listens there, so whatever is sent through them fails."""


@dataclass
class FirstRun:
    folder: Path
    record: dict
    stderr: str
    trace: Path


@pytest.fixture(scope="package")
def first_run(tmp_path_factory):
    """A workspace after one retraining with no server up. It has modules named as ours are."""
    folder, trace = tmp_path_factory.mktemp("work space"), tmp_path_factory.mktemp("run") / "trace"
    settings = {
        "ablation.enabled": True,
        "cluster.processes": 2,
        "corpus.test": "test.tsv",
        "decoding.beam": "auto",
    }
    tiny_workspace(folder, **settings)
    write_corpus(folder / "data/raw/odd.tsv", [(f"Veo 7 {HOSTILE}", f"I see 9 {HOSTILE}")])
    tests = [(f"{a} {HOSTILE}", f"{b} {HOSTILE}") for a, b in starter_pairs(1505)[1500:]]
    write_corpus(folder / "test.tsv", tests)
    (folder / "flows").mkdir()
    for name in ("tasks.py", "flows/__init__.py"):
        (folder / name).write_text("raise SystemExit('a file of the user was imported')")

    command = [*traced(trace), PROGRAM, "run", "--json"]
    shell = environment(**DEAD_PROXIES)
    done = subprocess.run(command, cwd=folder, env=shell, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return FirstRun(folder, json.loads(done.stdout), done.stderr, trace)


@pytest.fixture
def workspace(first_run, tmp_path):
    """A copy to spoil, without Prefect's state."""
    without = shutil.ignore_patterns(".prefect")
    return shutil.copytree(first_run.folder, tmp_path / "copy", symlinks=True, ignore=without)


@pytest.fixture(scope="package")
def webhook():
    """Its address, and what it has been sent."""
    with listening_webhook(SECRET) as hook:
        yield hook


@pytest.fixture(scope="package")
def ups():
    with ExitStack() as cleanup:
        yield cleanup, []


@pytest.fixture
def up(ups, first_run, webhook, tmp_path_factory):
    """One `pocketmt up` serves every test, and is started again after a test that stops it."""
    cleanup, running = ups
    if not running or not is_alive(running[-1].process):
        folder = first_run.folder
        path = ":".join(filter(None, [str(folder), environment().get("PYTHONPATH")]))
        starting = running_up(
            folder,
            tmp_path_factory.mktemp("up"),
            *("--schedule", "data-quality=off", "--schedule", "retrain=8640000"),
            **DEAD_PROXIES,
            no_proxy="localhost",
            PYTHONPATH=path,
            POCKETMT_WEBHOOK_URL=webhook[0].replace("127.0.0.1", "localhost"),
            PREFECT_WORKER_QUERY_SECONDS=2,
            PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS=5,
            PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS=3,
        )
        running.append(cleanup.enter_context(starting))
    return running[-1]
