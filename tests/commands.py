"""Running the real command on a corpus and a model small enough for tests."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import yaml

from pocketmt.system.resources import resource

PROGRAM = str(Path(sys.executable).with_name("pocketmt"))

TINY = {
    "arrival.quiet_seconds": 0,
    "cluster.processes": 1,
    "validation.dev_size": 60,
    "validation.test_size": 40,
    "ablation.enabled": False,
    "ablation.steps": ["lowercase"],
    "ablation.seeds": 2,
    "ablation.proxy.steps": 20,
    "ablation.proxy.width": 16,
    "ablation.proxy.batch_tokens": 300,
    "ablation.proxy.vocabulary_size": 500,
    "text.vocabulary_size": 700,
    "text.max_length": 16,
    "model.width": 32,
    "model.heads": 2,
    "model.dropout": 0,
    "model.encoder_layers": 1,
    "model.decoder_layers": 1,
    "training.steps": 150,
    "training.batch_tokens": 400,
    "training.checkpoints": 3,
    "training.muon_rate": 0.03,
    "training.adam_rate": 0.03,
    "decoding.beam": 4,
    "decoding.alpha": 0.7,
    "export.precision": "float16",
}


def starter_pairs(count):
    """Short pairs; a longer list begins with the shorter one."""
    with gzip.open(resource("data/starter/starter.es-en.tsv.gz"), "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][1:]
    return [row for row in rows if 0 < len(row[0].split()) <= 5][:count]


def write_corpus(path, pairs, header=("es", "en")):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{a}\t{b}\n" for a, b in [header, *pairs]), "utf-8")
    return path


def tiny_workspace(folder, rows=1500, **settings):
    """A workspace whose pocketmt.yaml trains a tiny model on its data/raw/pairs.tsv."""
    write_corpus(folder / "data/raw/pairs.tsv", starter_pairs(rows))
    config = TINY | {"corpus.paths": ["data/raw"]} | settings
    (folder / "pocketmt.yaml").write_text(yaml.safe_dump(config), "utf-8")
    return folder


def pocketmt(folder, *arguments, status=0, **options):
    """Run the command in `folder`, and check that it ends as expected, without a traceback."""
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
        **options,
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def pocketmt_json(folder, *arguments, **options):
    return json.loads(pocketmt(folder, *arguments, "--json", **options).stdout)


def statuses(record):
    return {name: stage["status"] for name, stage in record["stages"].items()}


def stages_that_ran(record):
    return [name for name, status in statuses(record).items() if status == "ran"]
