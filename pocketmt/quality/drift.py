"""How a corpus differs from the last one that its project accepted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pocketmt.corpus.twins import Digests, digests
from pocketmt.quality.results import CorpusStats
from pocketmt.quality.words import Words

SIDES = ("source", "target")


@dataclass(frozen=True)
class Profile:
    """A corpus's statistics, and digests of its pairs and words. It holds no text."""

    stats: CorpusStats
    pairs: Digests
    words: dict[str, pd.Series]
    """By side: how often each word occurs, indexed by its digest."""

    @classmethod
    def of(
        cls, scores: pd.DataFrame, flags: pd.DataFrame, words: dict[str, Words], mask: np.ndarray
    ) -> Profile:
        """Build the profile of the rows where `mask` (rows,) is true."""
        rows = int(mask.sum())

        def mean(column: pd.Series) -> float:
            return int(column[mask].sum()) / max(rows, 1)

        def occurrences(side: Words) -> pd.Series:
            counts = pd.Series(mask.astype(float) @ side.counts, digests(side.vocabulary))
            return counts[counts > 0].astype(np.int64)

        stats: CorpusStats = {
            "rows": rows,
            "lengths": {side: mean(scores[f"{side}_characters"]) for side in SIDES},
            "flag_rates": {name: mean(flags[name]) for name in flags},
        }
        pairs = np.unique(scores["pair"].to_numpy()[mask])
        return cls(stats, pairs, {side: occurrences(words[side]) for side in SIDES})


def measure_drift(before: Profile, now: Profile) -> dict[str, float]:
    """Compute the measures that the `drift` suite checks. `before` has at least one row."""
    old, new = before.stats, now.stats
    common = len(np.intersect1d(before.pairs, now.pairs, assume_unique=True))
    measures = {
        "size_ratio": new["rows"] / old["rows"],
        "rows_added": len(now.pairs) - common,
        "rows_removed": len(before.pairs) - common,
        "removed_share": 1 - common / len(before.pairs),
    }
    for side in SIDES:
        words = now.words[side]
        unseen = words[~words.index.isin(before.words[side].index)]
        measures[f"{side}_length_ratio"] = new["lengths"][side] / old["lengths"][side]
        measures[f"{side}_new_word_share"] = int(unseen.sum()) / max(int(words.sum()), 1)
    for name, rate in new["flag_rates"].items():
        measures[f"{name}_rise"] = rate - old["flag_rates"].get(name, rate)
    return measures
