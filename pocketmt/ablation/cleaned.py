from collections.abc import Sequence
from pathlib import Path

from pocketmt.corpus.tables import SPLIT
from pocketmt.errors import CheckFailed
from pocketmt.store import read_table, write_table
from pocketmt.text.cleaning import filtered, with_trials


def write_cleaned(train: Path, steps: Sequence[str], language: str, path: Path) -> int:
    """Write the training rows that the steps keep, and count them."""
    rows = with_trials(filtered(read_table(train), steps), steps, language)
    if rows.empty:
        raise CheckFailed(
            f"Cleaning with {', '.join(steps)} leaves no training rows. See the quality report, "
            "or take that step out of ablation.steps and ablation.force."
        )
    write_table(path, rows, SPLIT)
    return len(rows)
