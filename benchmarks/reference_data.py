"""The corpora under $POCKETMT_CORPORA, as the benchmarks read them."""

import csv
import os
import sys
import zipfile
from pathlib import Path

import pandas as pd

Pair = tuple[str, str]


def corpora() -> Path:
    return Path(os.environ.get("POCKETMT_CORPORA") or sys.exit("Set POCKETMT_CORPORA."))


def tatoeba() -> list[Pair]:
    """Spanish, then English."""
    with zipfile.ZipFile(corpora() / "tatoeba/spa-eng.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("spa.txt"))
        lines = archive.read(name).decode().removesuffix("\n").split("\n")
    return [(spanish, english) for english, spanish in (line.split("\t") for line in lines)]


def split_file(name: str) -> Path:
    """`train`, `dev` or `test`."""
    return next((corpora() / "split").glob(f"{name}.tsv*"))


def split_flags(train: Path | None = None) -> list[str]:
    held_out = (f"--{name}={split_file(name)}" for name in ("dev", "test"))
    return [f"--corpus={train or split_file('train')}", *held_out]


def split_pairs(name: str) -> pd.DataFrame:
    """With the columns that the validate stage would give them."""
    rows = pd.read_csv(split_file(name), sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    columns = {"source": rows.es, "target": rows.en, "flags": [[]] * len(rows)}
    return pd.DataFrame({"id": rows.index, **columns, "corpus": "tatoeba"})


def write_pairs(path: Path, pairs: pd.DataFrame) -> None:
    """As JSON lines, where no character of a sentence can be misread."""
    columns = pd.DataFrame({"es": pairs.source, "en": pairs.target})
    columns.to_json(path, orient="records", lines=True, force_ascii=False)
