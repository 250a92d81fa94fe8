"""The tables that validation writes."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.corpus.tables import SPLIT, UNREADABLE

QUARANTINE = pa.schema([UNREADABLE.field(name) for name in ("reason", "file", "line", "text")])
# `set` is train, dev, test or quarantine.
FLAGGED = pa.schema(
    [("file", pa.string()), ("line", pa.int64()), ("set", pa.string())]
    + [SPLIT.field(name) for name in ("flags", "source", "target", "id")]
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def flag_lists(flags: pd.DataFrame) -> pd.Series:
    """Turn boolean flag columns into a list of flag names for each row."""
    raised = flags.to_numpy(bool)
    names = pa.array(list(flags.columns)).take(raised.nonzero()[1])
    lists = pa.ListArray.from_arrays(np.append(0, raised.sum(axis=1).cumsum()), names)
    return pd.Series(pd.arrays.ArrowExtensionArray(lists), flags.index)


def set_aside(rows: pd.DataFrame, reason: str) -> pd.DataFrame:
    """Convert rows to the columns of `QUARANTINE`, all with one reason."""
    text = rows["source"] + "\t" + rows["target"]
    return rows[["file", "line"]].assign(reason=reason, text=text)


def write_spreadsheet(flagged: Path, path: Path) -> None:
    """Write the flagged rows as CSV, with the byte-order mark that Excel needs for UTF-8."""
    columns = ["file", "line", "set", "flags", "source", "target"]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        for batch in pq.ParquetFile(flagged).iter_batches(columns=columns):
            for row in batch.to_pylist():
                row["flags"] = " ".join(row["flags"])
                writer.writerow(_cell(row[column]) for column in columns)


def _cell(value: str | int) -> str | int:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
