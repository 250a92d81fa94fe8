"""A small file of pairs, such as a test set, read whole."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pocketmt.config.corpus import CorpusSettings
from pocketmt.corpus.ingest import ingest
from pocketmt.corpus.sources import resolve
from pocketmt.errors import InputError
from pocketmt.store import read_table


def read_pairs(settings: CorpusSettings, raw_folder: Path) -> tuple[pd.DataFrame, int]:
    """The pairs that have text on both sides, and how many rows were left out."""
    with TemporaryDirectory() as folder:
        summary = ingest(resolve(settings, raw_folder), settings, Path(folder))
        rows = read_table(Path(folder) / "pairs.parquet")
    pairs = rows[(rows.source.str.strip() != "") & (rows.target.str.strip() != "")]
    if pairs.empty:
        name = summary["files"][0]["name"]
        raise InputError(f"No row of {name} has text on both sides. See `pocketmt preview`.")
    return pairs, summary["rows_read"] - len(pairs)
