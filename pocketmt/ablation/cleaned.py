"""The training rows under one cleaning, and the dev sentences on which it is judged."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.cleaning.registry import filtered, repaired, with_trials
from pocketmt.corpus.tables import SPLIT
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import Summary, read_table, write_table
from pocketmt.text.masking import twin_digests

DROPPED = pa.schema([("id", pa.int64()), ("reason", pa.string())])
_SIDES = ("source", "target")
_MOST_DEV_ROWS = 2500
_FEWEST_DEV_ROWS = 10


def write_cleaned(
    train: Path, dev: Path, test: Path, steps: Sequence[str], language: str, out: Path
) -> Summary:
    """The rewrites that the text contract carries out are left to it."""
    rows, dev_rows = read_table(train), read_table(dev)
    mended = repaired(rows, steps)
    wanted = filtered(mended, steps)
    kept = wanted.drop(_new_twins(wanted, rows, pd.concat([dev_rows, read_table(test)])))
    if kept.empty:
        raise CheckFailed(
            f"Cleaning with {', '.join(steps)} leaves no training rows. See the quality report, "
            "or take that step out of ablation.steps, ablation.arms and ablation.force."
        )
    write_table(out / "train.parquet", with_trials(kept, steps, language), SPLIT)
    write_table(out / "dev.parquet", with_trials(_trusted(dev_rows), steps, language), SPLIT)

    gone = rows.drop(kept.index)
    reasons = np.select(
        [gone.index.isin(wanted.index), gone.index.isin(mended.index)],
        ["twin of a held-out sentence once repaired", "flagged"],
        "no text once repaired",
    )
    write_table(out / "dropped.parquet", gone.assign(reason=reasons), DROPPED)
    return {"rows": len(kept), "dropped": len(gone)}


def _new_twins(rows: pd.DataFrame, originals: pd.DataFrame, held_out: pd.DataFrame) -> pd.Index:
    """Markup or garbling can hide from the split that a row holds a held-out sentence."""
    taken = np.concatenate([twin_digests(held_out[side]) for side in _SIDES])
    twins = pd.Index([], int)
    for side in _SIDES:
        changed = rows[side][rows[side] != originals[side][rows.index]]
        twins = twins.union(changed.index[np.isin(twin_digests(changed), taken).any(axis=0)])
    return twins


def _trusted(dev: pd.DataFrame) -> pd.DataFrame:
    """A supplied dev set may hold flagged rows, whose noise would reward a noisy model."""
    sound = dev[dev["flags"].map(len) == 0]
    if len(sound) < min(_FEWEST_DEV_ROWS, len(dev)):
        raise CheckFailed(
            f"Only {len(sound)} of the {len(dev)} dev rows are not flagged, too few to judge "
            "cleaning on. Correct them (see flagged.csv), or set ablation.enabled=false."
        )
    return sound.sample(min(_MOST_DEV_ROWS, len(sound)), random_state=0).sort_index()
