"""What the data quality benchmarks share. They read the corpora under $POCKETMT_CORPORA."""

import os
import sys
import zipfile
from pathlib import Path

Pair = tuple[str, str]


def corpora() -> Path:
    return Path(os.environ.get("POCKETMT_CORPORA") or sys.exit("Set POCKETMT_CORPORA."))


def tatoeba() -> list[Pair]:
    """Spanish, then English."""
    with zipfile.ZipFile(corpora() / "tatoeba/spa-eng.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("spa.txt"))
        lines = archive.read(name).decode().removesuffix("\n").split("\n")
    return [(spanish, english) for english, spanish in (line.split("\t") for line in lines)]
