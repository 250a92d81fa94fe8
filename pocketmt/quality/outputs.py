"""The tables that validation writes, streamed one shard at a time."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pocketmt.corpus.placements import Split, Splits
from pocketmt.corpus.tables import ORIGINS, SPLIT, UNREADABLE
from pocketmt.quality.batches import GENERAL_ROLES, Part
from pocketmt.quality.checked import FLAG_BITS, CheckedRows, CheckedShard
from pocketmt.quality.rules import is_blank
from pocketmt.storage.tables import TableWriter, read_groups

QUARANTINE = pa.schema(
    [UNREADABLE.field(name) for name in ("reason", "file", "line", "text")]
    + [SPLIT.field("corpus")]
)
# `set` is the table that the row went to.
FLAGGED = pa.schema(
    [("file", pa.string()), ("line", pa.int64()), ("set", pa.string())]
    + [SPLIT.field(name) for name in ("flags", "source", "target", "id", "corpus")]
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_TWIN = "twin of a held-out sentence"
# By twice "the source is blank" plus "the target is".
_REASONS = (_TWIN, "empty target", "empty source", "both sides empty")
# The table of each `Split`.
_PLAIN = ("quarantine", "train", "dev", "test")
_GENERAL = ("quarantine", "train", "general_dev", "general_test")
_DOMAIN = ("quarantine", "domain", "dev", "test")


@dataclass(frozen=True)
class Written:
    """Row counts of the tables."""

    sets: dict[str, int]
    reasons: Counter[str]
    """Rows set aside, by reason."""
    unusable: Counter[tuple[str, str]]
    """Rows that are unreadable or have an empty side, by role and corpus."""


def write_tables(
    parts: Sequence[Part], checked: CheckedRows, places: Mapping[str, Splits], out: Path
) -> Written:
    """Write every row to its set or to quarantine.parquet. `places` is by role."""
    has_domain = any(part.role == "domain" for part in parts)
    general = _GENERAL if has_domain else _PLAIN
    sets = dict.fromkeys((*_PLAIN[1:], *(_DOMAIN[1:] if has_domain else ()), *general[1:]), SPLIT)
    schemas = sets | {"origins": ORIGINS, "flagged": FLAGGED, "quarantine": QUARANTINE}
    reasons: Counter[str] = Counter()
    unusable: Counter[tuple[str, str]] = Counter()

    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(TableWriter(out / f"{name}.parquet", schema))
            for name, schema in schemas.items()
        }

        def set_aside(rows: pa.Table, role: str, corpus: str) -> None:
            writers["quarantine"].add(_with(rows, corpus=pa.repeat(corpus, len(rows))))
            counts = Counter(rows["reason"].to_pylist())
            reasons.update(counts)
            unusable[role, corpus] += len(rows) - counts[_TWIN]

        for part in parts:
            for rows in read_groups(part.folder / "unreadable.parquet"):
                set_aside(rows, part.role, part.corpus)
        for each in checked.shards:
            role, corpus = each.shard.role, each.shard.corpus
            names = general if role in GENERAL_ROLES else _DOMAIN
            rows, place, flags = _read(each, checked, places[role], writers["origins"].count)
            writers["origins"].add(rows)
            for split in (Split.TRAIN, Split.DEV, Split.TEST):
                if (members := place == split).any():
                    writers[names[split]].add(rows.filter(members))
            flagged = flags != 0
            writers["flagged"].add(
                _with(rows.filter(flagged), set=pa.array(names).take(place[flagged]))
            )
            set_aside(_with_reasons(rows.filter(place == Split.NOWHERE)), role, corpus)
    write_spreadsheet(out / "flagged.parquet", out / "flagged.csv")
    return Written({name: writers[name].count for name in sets}, reasons, unusable)


def write_spreadsheet(flagged: Path, path: Path) -> None:
    """Write the flagged rows as CSV, with the byte-order mark that Excel needs for UTF-8."""
    columns = ["file", "line", "set", "flags", "source", "target", "corpus"]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        for batch in pq.ParquetFile(flagged).iter_batches(10_000, columns=columns):
            for row in batch.to_pylist():
                row["flags"] = " ".join(row["flags"])
                writer.writerow(spreadsheet_cell(row[column]) for column in columns)


def _read(
    each: CheckedShard, checked: CheckedRows, places: Splits, first_id: int
) -> tuple[pa.Table, Splits, np.ndarray]:
    """All of a shard's rows, with their places and packed flags. Unusable ones go nowhere."""
    rows, usable = pq.read_table(each.shard.path), checked.values(each, "position")
    place, flags = np.zeros(len(rows), np.int8), np.zeros(len(rows), np.uint32)
    place[usable], flags[usable] = places[each.span], checked.values(each, "flags")
    raised = (flags[:, None] & np.array(list(FLAG_BITS.values()))) != 0
    names = pa.array(list(FLAG_BITS)).take(raised.nonzero()[1])
    rows = _with(
        rows,
        id=pa.array(first_id + np.arange(len(rows))),
        flags=pa.ListArray.from_arrays(np.append(0, raised.sum(axis=1).cumsum()), names),
        corpus=pa.repeat(each.shard.corpus, len(rows)),
    )
    return rows, place, flags


def _with(rows: pa.Table, **columns: pa.Array) -> pa.Table:
    return pa.table({name: rows[name] for name in rows.column_names} | columns)


def _with_reasons(rows: pa.Table) -> pa.Table:
    reasons = pa.array(_REASONS).take(2 * is_blank(rows["source"]) + is_blank(rows["target"]))
    text = pc.binary_join_element_wise(rows["source"], rows["target"], "\t")
    return _with(rows, reason=reasons, text=text)


def spreadsheet_cell(value: str | int) -> str | int:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
