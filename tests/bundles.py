"""A tiny model, really trained on the starter corpus and exported, for any test that needs one."""

import gzip
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from pocketmt.config.model import ModelSettings, TextSettings, TrainingSettings
from pocketmt.config.release import DecodingSettings, ExportSettings
from pocketmt.corpus.tables import SPLIT
from pocketmt.evaluation.training_text import TrainingText, index_training_text
from pocketmt.storage.files import write_table
from pocketmt.storage.locks import locked
from pocketmt.system.resources import resource

TINY_MODEL = ModelSettings(
    width=48, heads=2, encoder_layers=1, decoder_layers=1, feed_forward_ratio=2
)
TINY_TEXT = TextSettings(vocabulary_size=1000, max_length=32)
TINY_TRAINING = TrainingSettings(
    steps=350, batch_tokens=600, muon_rate=0.03, adam_rate=0.03, checkpoints=1
)


@dataclass(frozen=True)
class TrainedModel:
    model_folder: Path
    text_file: Path
    train: Path
    dev: Path

    @classmethod
    def inside(cls, folder):
        return cls(
            *(folder / name for name in ("model", "text.json", "train.parquet", "dev.parquet"))
        )

    @property
    def trained(self):
        return TrainingText([self.train.parent])

    def export(self, out, general=None, terms=(), **settings):
        """Run the export stage into `out`, and return its summary."""
        from pocketmt.export.stage import export

        inputs = (self.model_folder, self.text_file, self.trained, self.dev, "es", "en")
        options = (DecodingSettings(), ExportSettings(**settings), out, general, dict(terms))
        return export(*inputs, *options)


def _distinct_starter_pairs():
    path = resource("data/starter") / "starter.es-en.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        fields = (line.rstrip("\n").split("\t") for line in list(file)[1:])
        return list({row[0]: row for row in fields if len(row) == 2 and all(row)}.values())


def train_model(folder, model=TINY_MODEL, training=TINY_TRAINING, text=TINY_TEXT, longest=None):
    """`longest` leaves out pairs with more characters than that on either side."""
    from pocketmt.embeddings.stage import embeddings
    from pocketmt.training.stage import train
    from pocketmt.vocabulary.stage import vocabulary

    pairs = _distinct_starter_pairs()
    if longest:
        pairs = [pair for pair in pairs if max(map(len, pair)) <= longest]
    for name, rows in (("dev", pairs[:60]), ("train", pairs[60:8000])):
        sources, targets = zip(*rows, strict=True)
        ids, flags = range(len(rows)), [[]] * len(rows)
        columns = {"id": ids, "source": sources, "target": targets, "flags": flags}
        write_table(folder / f"{name}.parquet", columns | {"corpus": ["a"] * len(rows)}, SPLIT)

    made = TrainedModel.inside(folder)
    vocabulary(made.train, made.dev, [], text, folder)
    index_training_text(made.train, folder / "parts.parquet", folder)
    embeddings(made.text_file, folder / "vocabulary.parquet", None, model.width, 1, folder)
    tables = (folder / f"{name}.parquet" for name in ("train_ids", "dev_ids", "matrix"))
    train(*tables, model, text.max_length, training, folder)
    return made


def _made_once(tmp_path_factory, name, make):
    """xdist's processes share a folder above their own, and the first to come fills it."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / name
    with locked(folder.with_suffix(".lock"), name):
        if not folder.exists():
            make(scratch := tmp_path_factory.mktemp(name))
            scratch.rename(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The inputs of the export stage."""
    return TrainedModel.inside(_made_once(tmp_path_factory, "tiny_model", train_model))


@pytest.fixture(scope="session")
def tiny_bundle(tiny_model, tmp_path_factory):
    """The root of a sealed float16 bundle. Copy it before changing it."""

    def export(out):
        tiny_model.export(out, precision="float16")

    return _made_once(tmp_path_factory, "tiny_bundle", export) / "bundle"
