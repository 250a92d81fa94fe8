import json
import subprocess
import sys

SCRIPT = """
import errno, json, pathlib, sys
from prefect import flow
from pocketmt.errors import CheckFailed
from tasks.caching import RETRIES, Job, cached_stage

RETRIES["retry_delay_seconds"] = 0
FAULTS = {
    "passing": OSError(errno.ESTALE, "Stale file handle"),
    "bad data": CheckFailed("bad data"),
    "bug": KeyError("bug"),
}
attempts = dict.fromkeys(FAULTS, 0)

@cached_stage()
def shaky(fault, out):
    attempts[fault] += 1
    if attempts[fault] < 3:
        raise FAULTS[fault]
    return {}

@flow
def each_fault():
    for fault in FAULTS:
        job = Job(pathlib.Path("cache").resolve(), shaky, fault, {"fault": fault})
        job.task()(job, return_state=True)

each_fault(return_state=True)
print(json.dumps(attempts))
"""


def test_passing_faults_are_retried_and_nothing_else_is(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    (tmp_path / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path)
    assert json.loads(output) == {"passing": 3, "bad data": 1, "bug": 1}
