"""The cleaning steps that an ablation can try.

A filter removes training rows. A rewrite changes the source side, and is carried out by the text
contract, so that training, Python and the phone all see the same text. A trial changes the source
side in a way that the phone cannot, so it can be measured and never released.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pocketmt.text.rewrites import REWRITES

if TYPE_CHECKING:
    import pandas as pd


def _stem(language: str) -> Callable[[str], str]:
    from pocketmt.text.stemming import text_stemmer

    return text_stemmer(language)


FILTERS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "drop_flagged": lambda rows: rows["flags"].map(len) == 0,
}
"""Each says which rows to keep."""

TRIALS = {"stem": _stem}
"""Each takes the source language, and gives the change to a sentence."""

RELEASABLE = (*FILTERS, *REWRITES)
STEPS = (*RELEASABLE, *TRIALS)


def filtered(rows: pd.DataFrame, steps: Sequence[str]) -> pd.DataFrame:
    for step in steps:
        if step in FILTERS:
            rows = rows[FILTERS[step](rows)]
    return rows


def with_trials(rows: pd.DataFrame, steps: Sequence[str], language: str) -> pd.DataFrame:
    for step in steps:
        if step in TRIALS:
            rows = rows.assign(source=rows.source.map(TRIALS[step](language)))
    return rows


def rewrites_among(steps: Sequence[str]) -> list[str]:
    return [step for step in steps if step in REWRITES]


def rows_touched(rows: pd.DataFrame, step: str, language: str) -> int:
    if step in FILTERS:
        return int((~FILTERS[step](rows)).sum())
    if step in TRIALS:
        return int((with_trials(rows, [step], language).source != rows.source).sum())
    change = REWRITES[step].change
    changed = {each for each in set("".join(rows.source)) if change(each) != each}
    return sum(not changed.isdisjoint(source) for source in rows.source)
