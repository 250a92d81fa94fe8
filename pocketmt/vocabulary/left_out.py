"""Tracing the rows that were left out back to their file and line."""

import csv
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from pocketmt.quality.outputs import spreadsheet_cell
from pocketmt.storage.tables import read_groups
from pocketmt.vocabulary.results import LeftOutRow

_COLUMNS = ["file", "line", "part", "reason", "tokens"]
_SHOWN = 20


def list_left_out(left_out: Path, origins: Path, path: Path) -> list[LeftOutRow]:
    """Write the rows of left_out.parquet to the CSV file `path`, and return the first few."""
    first: list[LeftOutRow] = []
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_COLUMNS)
        for group in read_groups(left_out):
            places = pq.read_table(origins, filters=pc.field("id").isin(group["id"].unique()))
            rows = group.to_pandas().merge(places.to_pandas(), on="id")[_COLUMNS].to_dict("records")
            writer.writerows(map(spreadsheet_cell, row.values()) for row in rows)
            first += rows[: _SHOWN - len(first)]
    return first
