"""The cleaning steps that an ablation can try.

A filter removes training rows. A rewrite changes the source side, and is carried out by the text
contract, so that training, Python and the phone all see the same text.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pocketmt.text.rewrites import REWRITES

if TYPE_CHECKING:
    import pandas as pd

FILTERS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "drop_flagged": lambda rows: rows["flags"].map(len) == 0,
}
"""Each says which rows to keep."""

STEPS = (*FILTERS, *REWRITES)


def filtered(rows: pd.DataFrame, steps: Sequence[str]) -> pd.DataFrame:
    for step in steps:
        if step in FILTERS:
            rows = rows[FILTERS[step](rows)]
    return rows


def rewrites_among(steps: Sequence[str]) -> list[str]:
    return [step for step in steps if step in REWRITES]


def rows_touched(rows: pd.DataFrame, step: str) -> int:
    if step in FILTERS:
        return int((~FILTERS[step](rows)).sum())
    change = REWRITES[step].change
    changed = {each for each in set("".join(rows.source)) if change(each) != each}
    return sum(not changed.isdisjoint(source) for source in rows.source)
