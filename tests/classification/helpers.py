"""Made-up reviews whose label rests on `not`, which is a stop word."""

import csv
import random
import tempfile
from pathlib import Path
from types import SimpleNamespace

from pocketmt.classification.cells import Columns
from pocketmt.classification.reading import read_labelled
from pocketmt.config.data import CorpusSettings
from pocketmt.storage.files import read_table

NOUNS = ["plot", "music", "acting", "ending", "script", "story", "cast", "dialogue", "camera"]


def reviews(count):
    rng, rows = random.Random(1), []
    for row in range(count):
        one, two, three, four = rng.sample(NOUNS, 4)
        verb, label = ("was not", "bad") if row % 2 else ("was", "good")
        rows.append((f"The {one} of the {two} {verb} great, like the {three} and {four}.", label))
    return rows


def write_csv(path, rows, header=("text", "label"), encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows] if header else rows)
    return path


def read(path, text="text", label="label", language="en", **settings):
    """Read the file, and check that every row is accounted for."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        summary = read_labelled(
            path, Columns(text, label), language, CorpusSettings(**settings), out
        )
        kept, aside = (read_table(out / f"{name}.parquet") for name in ("labelled", "set_aside"))
    assert summary["rows_read"] == len(kept) + len(aside)
    return SimpleNamespace(
        rows=list(zip(kept.text, kept.label, strict=True)),
        aside=list(zip(aside.line, aside.reason, strict=True)),
        summary=summary,
    )
