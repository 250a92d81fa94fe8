"""The vocabulary stage in a flow: as shards here and on Dask, and for a domain."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.commands import write_corpus
from tests.loopback import free_port
from tests.server.processes import started
from tests.server.test_cluster import DASK, ON_LOOPBACK
from tests.vocabulary.helpers import SENTENCES, joined, plain_pairs, write_rows

SHARDS = """
import json, shutil, sys
from pathlib import Path
from prefect import flow
from flows.run import recorded_run
from flows.steps.vocabulary import encode_table
from pocketmt.vocabulary import sampling
from tasks.caching import Input

@flow
def encode(cluster):
    with recorded_run("encode", str(Path.cwd()), None, cluster) as run:
        train, dev = Input.of(Path.cwd() / "train"), Input.of(Path.cwd() / "dev")
        settings = {"settings": run.settings.text, "augmentation": run.settings.augmentation}
        others = {"dev": dev, "rewrites": [], "keep": None, "raise_length": True}
        result = encode_table(run, "vocabulary", train, [dev], **settings, **others)
    status, jobs = run.record["stages"]["vocabulary"]["status"], len(run.record["cache"])
    return [status, jobs], [result.manifest.digests, result.summary]

found = [encode({})]
sampling.SHARD_ROWS = 300
found += [encode({"cluster.processes": 2}), encode({"cluster.processes": 2})]
for stage in ("encode_shard", "join_shards"):
    shutil.rmtree(f"artifacts/cache/{stage}")
found.append(encode({"cluster.scheduler": sys.argv[1]}))
Path("found.json").write_text(json.dumps(found))
"""

DOMAIN = """
import json
from pathlib import Path
from prefect import flow
from flows.run import recorded_run
from flows.steps.training import training_inputs
from flows.steps.validation import validate
from flows.steps.vocabulary import encode_domain
from pocketmt.release.registry import Registry

@flow
def encode(domain):
    settings = {"corpus.paths": ["general.tsv"], "corpus.domain": domain}
    settings |= {"arrival.quiet_seconds": 0, "project": f"p{len(domain)}"}
    with recorded_run("encode", str(Path.cwd()), None, settings) as run:
        data = validate(run, for_training=True)
        inputs = training_inputs(run, Registry(run.project), data, None)
        if domain:
            encode_domain(run, inputs.tokenized, data.domain, data.result["dev.parquet"])
    return run.record

Path("found.json").write_text(json.dumps([encode([]), encode(["domain.tsv"])]))
"""


@pytest.mark.slow
def test_a_domain_gets_a_length_of_its_own_and_leaves_the_general_choices_alone(tmp_path):
    pairs = list(dict(plain_pairs(2500)).items())
    write_corpus(tmp_path / "general.tsv", pairs[:900])
    runs = (joined(pairs[at : at + 20]) for at in range(900, 1200))
    unpunctuated = [[re.sub("[.?!¿¡]", "", side) for side in row] for row in runs]
    endless = [" ".join(side * 20) for side in zip(*unpunctuated[:3], strict=True)]
    rows = [(f"{endless[0]} {n}", f"{endless[1]} {n}") for n in "abcd"] + unpunctuated
    write_corpus(tmp_path / "domain.tsv", rows)
    subprocess.run([sys.executable, "-c", DOMAIN], cwd=tmp_path, check=True)

    alone, beside = json.loads((tmp_path / "found.json").read_text())
    assert beside["stages"]["vocabulary"]["status"] == "cached"
    assert beside["chosen"] == alone["chosen"] and alone["chosen"]["text.max_length"] == 64
    assert beside["settings"]["training"]["steps"] == alone["chosen"]["training.steps"]
    domain = beside["domain_vocabulary"]
    assert domain["max_length"] > 64
    assert domain["rows"] + domain["left_out"] == beside["quality"]["corpora"]["domain"]["rows"]
    first = beside["left_out"]["domain"]["first"][0]
    assert first["file"].endswith("domain.tsv") and first["line"] <= 5


@pytest.mark.slow
def test_shards_give_the_same_files_wherever_they_run(tmp_path):
    write_rows(tmp_path / "train", [*plain_pairs(500), joined(SENTENCES)], group_rows=200)
    write_rows(tmp_path / "dev", [*plain_pairs(5), SENTENCES[0]])
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as cluster:
        for name, *flags in (("scheduler", "--port", port), ("worker", address, "--no-nanny")):
            command = [*DASK, name, *flags, *ON_LOOPBACK]
            cluster.enter_context(started(command, tmp_path / f"{name}.log", cwd=tmp_path))
        subprocess.run([sys.executable, "-c", SHARDS, address], cwd=tmp_path, check=True)
    runs, results = zip(*json.loads((tmp_path / "found.json").read_text()), strict=True)
    assert runs == (["ran", 1], ["ran", 4], ["cached", 4], ["ran", 4])
    assert results == (results[0],) * 4 and results[0][1]["twins"] == 1
