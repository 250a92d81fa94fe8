"""Applying one cleaning to the training rows, and choosing the dev rows to score it on."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.ablation.results import CleanedResult
from pocketmt.cleaning.registry import apply_trial_steps, filter_rows, repair_rows
from pocketmt.corpus.tables import SPLIT
from pocketmt.corpus.twins import Digests
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import read_table, write_table
from pocketmt.storage.tables import TableWriter, count_rows, read_groups
from pocketmt.text.masking import twin_digests

DROPPED = pa.schema([("id", pa.int64()), ("reason", pa.string())])
_SIDES = ("source", "target")
_MAX_DEV_ROWS = 2500
# Translating long sentences with a weak model would otherwise take longer than training it.
_MAX_DEV_CHARACTERS = 120_000
_MIN_DEV_ROWS = 10


def write_cleaned(
    train: Path, dev: Path, test: Path, steps: Sequence[str], language: str, out: Path
) -> CleanedResult:
    """Apply `steps`, and write train.parquet, dev.parquet and dropped.parquet.

    Rewrites that belong to the text contract are not applied here; the tokenizer applies them.
    """
    scored = apply_trial_steps(_unflagged_sample(read_table(dev)), steps, language)
    write_table(out / "dev.parquet", scored, SPLIT)
    return clean_rows(train, [dev, test], steps, language, out)


def clean_rows(
    rows: Path, held_out: Sequence[Path], steps: Sequence[str], language: str, out: Path
) -> CleanedResult:
    """Apply `steps` one row group at a time, and write train.parquet and dropped.parquet."""
    if not steps:
        shutil.copyfile(rows, out / "train.parquet")
        TableWriter(out / "dropped.parquet", DROPPED).close()
        return {"rows": count_rows(rows), "dropped": 0}
    tables = [read_table(path, list(_SIDES)) for path in held_out]
    taken = np.concatenate([twin_digests(x[side]).ravel() for x in tables for side in _SIDES])
    with (
        TableWriter(out / "train.parquet", SPLIT) as train,
        TableWriter(out / "dropped.parquet", DROPPED) as dropped,
    ):
        for group in read_groups(rows):
            kept, lost = _clean_group(group.to_pandas(), taken, steps)
            train.add(apply_trial_steps(kept, steps, language))
            dropped.add(lost)
    if not train.count:
        raise CheckFailed(
            f"Cleaning with {', '.join(steps)} leaves no training rows. See the quality report, "
            "or take that step out of ablation.steps, ablation.arms and ablation.force."
        )
    return {"rows": train.count, "dropped": dropped.count}


def _clean_group(
    rows: pd.DataFrame, taken: Digests, steps: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that are kept, and the others with their reasons."""
    fixed = repair_rows(rows, steps)
    wanted = filter_rows(fixed, steps)
    kept = wanted.drop(_new_twins(wanted, rows, taken))
    dropped = rows.drop(kept.index)
    reasons = np.select(
        [dropped.index.isin(wanted.index), dropped.index.isin(fixed.index)],
        ["twin of a held-out sentence once repaired", "flagged"],
        "no text once repaired",
    )
    return kept, dropped.assign(reason=reasons)


def _new_twins(rows: pd.DataFrame, originals: pd.DataFrame, taken: Digests) -> pd.Index:
    """Find the rows that match a held-out sentence only after markup or mojibake is repaired."""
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
    fitting = max(_MIN_DEV_ROWS, int(_MAX_DEV_CHARACTERS / unflagged.source.str.len().mean()))
    size = min(_MAX_DEV_ROWS, fitting, len(unflagged))
    return unflagged.sample(size, random_state=0).sort_index()
