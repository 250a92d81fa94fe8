"""The job that checks a batch of shards row by row, and leaves digests and flags for each.

It writes a numbered folder for each shard, in the layout that `quality/checked.py` reads.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.languages import base_code
from pocketmt.corpus.twins import digests
from pocketmt.quality.checked import ROWS, WORDS, ShardNotes, pack_flags
from pocketmt.quality.drift import SIDES
from pocketmt.quality.results import BatchResult, LineShiftResult
from pocketmt.quality.rules import is_blank
from pocketmt.quality.scoring import raise_flags, score_rows
from pocketmt.storage.files import write_json, write_table
from pocketmt.storage.tables import count_rows, sample_rows

_CONTEXT_ROWS = 3_000


def check_batch(
    shards: Sequence[Path],
    context: Sequence[Path],
    settings: ValidationSettings,
    source: str,
    target: str,
    out: Path,
) -> BatchResult:
    """Flag the rows of `shards`. The checks learn from them, and from a sample of `context`."""
    tables = [_usable(pq.read_table(path)) for path in shards]
    rows = pd.concat(tables, ignore_index=True)
    scored = score_rows(rows, base_code(source), base_code(target), _sample(context))
    flags = raise_flags(scored.scores, settings)
    columns = scored.scores.assign(flags=pack_flags(flags), position=rows["position"])
    word_digests = {side: digests(words.vocabulary) for side, words in scored.words.items()}
    accented = ~(rows["source"].str.isascii() & rows["target"].str.isascii())

    start = 0
    for number, table in enumerate(tables):
        span, folder = slice(start, start := start + len(table)), out / str(number)
        folder.mkdir()
        write_table(folder / "rows.parquet", columns[span], ROWS)
        for side, words in scored.words.items():
            counts = words.counts[span].astype(np.int64).sum(axis=0)
            found = {"digest": word_digests[side][counts > 0], "count": counts[counts > 0]}
            write_table(folder / f"{side}_words.parquet", found, WORDS)
        shifts: list[LineShiftResult] = [
            {
                "file": rows["file"][shift.start],
                "line": int(rows["line"][shift.start]),
                "last_line": int(rows["line"][shift.stop - 1]),
                "offset": shift.offset,
            }
            for shift in scored.shifts
            if span.start <= shift.start < span.stop
        ]
        files = table.assign(accented=accented[span].array, garbled=flags["garbled"][span].array)
        notes: ShardNotes = {
            "limits": scored.limits,
            "shifts": shifts,
            "files": {
                str(name): {
                    "last_line": int(each["line"].iloc[-1]),
                    "accented": int(each["accented"].sum()),
                    "garbled": int(each["garbled"].sum()),
                }
                for name, each in files.drop(columns=list(SIDES)).groupby("file", sort=False)
            },
        }
        write_json(folder / "notes.json", notes)
    return {"checked": len(rows)}


def _usable(shard: pa.Table) -> pd.DataFrame:
    """The rows with text on both sides, and the `position` of each in the shard."""
    blank = is_blank(shard["source"]) | is_blank(shard["target"])
    return shard.filter(~blank).to_pandas().assign(position=np.flatnonzero(~blank))


def _sample(shards: Sequence[Path]) -> pd.DataFrame | None:
    if not shards:
        return None
    share = _CONTEXT_ROWS / sum(map(count_rows, shards))
    return pd.concat(_usable(sample_rows(x, round(share * count_rows(x)))) for x in shards)
