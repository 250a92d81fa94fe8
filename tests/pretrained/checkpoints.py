"""Tiny Marian checkpoints that transformers trained and saved; see make.py."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from pocketmt.corpus.tables import SPLIT
from pocketmt.storage.files import write_table
from tests.commands import starter_pairs


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """Holds `shared`, `separate`, `gelu` and `keras`, each with transformers' expected.json."""
    folder = tmp_path_factory.mktemp("checkpoints")
    with tarfile.open(Path(__file__).with_name("checkpoints.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def marian(checkpoints, tmp_path):
    """A copy of `shared`, to change."""
    return shutil.copytree(checkpoints / "shared", tmp_path / "opus-mt")


def import_into(out, checkpoint):
    """Run the import stage, with pairs whose items stand where the models have seen such words."""
    from pocketmt.pretrained.stage import import_checkpoint

    pairs = [pair for pair in starter_pairs(300) if pair[0].split()[0] not in pair[1]]
    pairs = [pair for pair in pairs if not re.search(r" [A-Z\d]", pair[0])]
    pairs += [(f"Tengo {n} libros.", f"I have {n} books.") for n in range(5)]
    pairs += [(f"Estoy en casa con Zo{x}.", f"I am at home with Zo{x}.") for x in "abcde"]
    sources, targets = zip(*pairs, strict=True)
    rest = {"id": range(len(pairs)), "flags": [[]] * len(pairs), "corpus": ["a"] * len(pairs)}
    write_table(out / "train.parquet", {"source": sources, "target": targets} | rest, SPLIT)
    import_checkpoint(checkpoint, [out / "train.parquet"], ("es", "en"), None, out)
    return out


def expected(folder):
    """What transformers gave. The texts are without their language token."""
    found = json.loads((folder / "expected.json").read_text())
    return found | {"texts": [text.removeprefix(">>eng<<") for text in found["texts"]]}


def edit_json(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))
