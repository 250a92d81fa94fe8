"""Applying one cleaning to the training rows, and choosing the dev rows to score it on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.ablation.results import CleanedResult
from pocketmt.cleaning.registry import apply_trial_steps, filter_rows, repair_rows
from pocketmt.corpus.tables import SPLIT
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import read_table, write_table
from pocketmt.text.masking import twin_digests

DROPPED = pa.schema([("id", pa.int64()), ("reason", pa.string())])
_SIDES = ("source", "target")
_MAX_DEV_ROWS = 2500
_MIN_DEV_ROWS = 10


def write_cleaned(
    train: Path, dev: Path, test: Path, steps: Sequence[str], language: str, out: Path
) -> CleanedResult:
    """Apply `steps`, and write train.parquet, dev.parquet and dropped.parquet.

    Rewrites that belong to the text contract are not applied here; the tokenizer applies them.
    """
    rows, dev_rows = read_table(train), read_table(dev)
    fixed = repair_rows(rows, steps)
    wanted = filter_rows(fixed, steps)
    kept = wanted.drop(_new_twins(wanted, rows, pd.concat([dev_rows, read_table(test)])))
    if kept.empty:
        raise CheckFailed(
            f"Cleaning with {', '.join(steps)} leaves no training rows. See the quality report, "
            "or take that step out of ablation.steps, ablation.arms and ablation.force."
        )
    write_table(out / "train.parquet", apply_trial_steps(kept, steps, language), SPLIT)
    write_table(
        out / "dev.parquet", apply_trial_steps(_unflagged_sample(dev_rows), steps, language), SPLIT
    )

    dropped = rows.drop(kept.index)
    reasons = np.select(
        [dropped.index.isin(wanted.index), dropped.index.isin(fixed.index)],
        ["twin of a held-out sentence once repaired", "flagged"],
        "no text once repaired",
    )
    write_table(out / "dropped.parquet", dropped.assign(reason=reasons), DROPPED)
    return {"rows": len(kept), "dropped": len(dropped)}


def _new_twins(rows: pd.DataFrame, originals: pd.DataFrame, held_out: pd.DataFrame) -> pd.Index:
    """Find the rows that match a held-out sentence only after markup or mojibake is repaired."""
    taken = np.concatenate([twin_digests(held_out[side]) for side in _SIDES])
    twins = pd.Index([], int)
    for side in _SIDES:
        changed = rows[side][rows[side] != originals[side][rows.index]]
        twins = twins.union(changed.index[np.isin(twin_digests(changed), taken).any(axis=0)])
    return twins


def _unflagged_sample(dev: pd.DataFrame) -> pd.DataFrame:
    """Sample dev without its flagged rows, whose noise would reward a noisy model."""
    unflagged = dev[dev["flags"].map(len) == 0]
    if len(unflagged) < min(_MIN_DEV_ROWS, len(dev)):
        raise CheckFailed(
            f"Only {len(unflagged)} of the {len(dev)} dev rows are not flagged, too few to judge "
            "cleaning on. Correct them (see flagged.csv), or set ablation.enabled=false."
        )
    return unflagged.sample(min(_MAX_DEV_ROWS, len(unflagged)), random_state=0).sort_index()
