import json
import subprocess
import sys

from tests.commands import starter_pairs, write_corpus

SCRIPT = """
import json, pathlib
from prefect import flow
from prefect.context import FlowRunContext
from flows.run import recorded_run
from flows.steps.ingest import ingest

@flow
def read_twice():
    settings = {"corpus.paths": ["in"], "arrival.quiet_seconds": 0}
    with recorded_run("data-quality", str(pathlib.Path.cwd()), None, settings) as run:
        ingest(run)
        pathlib.Path("in/b.tsv").unlink()
        ingest(run)
    return [weak is not None for *_, weak in FlowRunContext.get().run_results.values()]

print(json.dumps(read_twice()))
"""


def test_no_result_is_known_to_prefect_by_its_address_alone(tmp_path, monkeypatch):
    """Once freed, such a result would become the parent of whatever got its address."""
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "home"))
    (tmp_path / "in").mkdir()
    for name in "ab":
        write_corpus(tmp_path / f"in/{name}.tsv", starter_pairs(30))
    (tmp_path / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path)
    assert set(json.loads(output)) == {True}
