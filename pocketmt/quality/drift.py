"""How the corpora differ from the last ones that their project accepted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import copysign, sqrt

import numpy as np
import pandas as pd

from pocketmt.corpus.twins import Digests
from pocketmt.quality.results import CorpusStats

SIDES = ("source", "target")
# A corpus is not gone if this share of its pairs is found under other names.
_MOVED_SHARE = 0.6
_COUNTS_AT_ONCE = 16


@dataclass(frozen=True)
class Profile:
    """A corpus's statistics, and digests of its pairs and words. It holds no text."""

    stats: CorpusStats
    pairs: Digests
    """Distinct, in ascending order."""
    words: dict[str, pd.Series]
    """By side: how often each word occurs, indexed by its digest."""

    @classmethod
    def merged(cls, profiles: Sequence[Profile]) -> Profile:
        """The profile of one or more corpora taken together."""
        if len(profiles) == 1:
            return profiles[0]
        sizes = [each.stats["rows"] for each in profiles]

        def means(values: list[dict[str, float]]) -> dict[str, float]:
            return {
                name: float(np.average([each[name] for each in values], weights=sizes))
                for name in values[0]
            }

        stats: CorpusStats = {
            "rows": sum(sizes),
            "lengths": means([each.stats["lengths"] for each in profiles]),
            "flag_rates": means([each.stats["flag_rates"] for each in profiles]),
        }
        words = {side: add_counts(each.words[side] for each in profiles) for side in SIDES}
        return cls(stats, distinct([each.pairs for each in profiles]), words)


Profiles = Mapping[tuple[str, str], Profile]
"""By role and name."""


@dataclass(frozen=True)
class Comparison:
    """Corpora of the last accepted run, and those that stand for them now, if any."""

    before: list[tuple[str, str]]
    now: list[tuple[str, str]]


def distinct(digests: Sequence[Digests]) -> Digests:
    """The sorted union. For millions of digests, this is several times faster than `np.unique`."""
    merged = np.concatenate(digests)
    merged.sort()
    return merged[np.append(True, merged[1:] != merged[:-1])]


def add_counts(counts: Iterable[pd.Series]) -> pd.Series:
    """Add up word counts, a few tables at a time."""
    remaining = iter(counts)
    total = next(remaining).sort_index()
    while more := list(islice(remaining, _COUNTS_AT_ONCE)):
        total = pd.concat([total, *more]).groupby(level=0).sum()
    return total


def match_corpora(before: Profiles, now: Profiles) -> list[Comparison]:
    """Pair corpora by role and name. Within a role, new names replace those that are gone.

    A weekly export may be named by its date. A corpus that is simply added is in no comparison.
    """
    comparisons = [Comparison([key], [key]) for key in before if key in now]
    gone = [key for key in before if key not in now]
    new = [key for key in now if key not in before]
    # A corpus that became the domain, or the reverse, is known by its pairs.
    for old in list(gone):
        heirs = [key for key in new if key[0] != old[0] and _overlap(before[old], now[key])]
        if _are_in(before[old].pairs, [now[key] for key in heirs]):
            comparisons.append(Comparison([old], heirs))
            gone.remove(old)
            new = [key for key in new if key not in heirs]
    for role in dict.fromkeys(role for role, _ in gone):
        lost, found = ([key for key in keys if key[0] == role] for keys in (gone, new))
        if found:
            comparisons.append(Comparison(lost, found))
        else:
            missing = [key for key in lost if not _are_in(before[key].pairs, now.values())]
            comparisons += [Comparison([key], []) for key in missing]
    return comparisons


def measure_drift(before: Profile, now: Profile) -> dict[str, float]:
    """Compute the measures that the `drift` suite checks. `before` has at least one row."""
    old, new = before.stats, now.stats
    common = _common(before.pairs, now.pairs)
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


def beyond_chance(measures: dict[str, float], before: Profile, now: Profile) -> dict[str, float]:
    """Take off what more text of the same kind would bring, which is much in a small corpus."""
    measures = dict(measures)
    added = measures["rows_added"] / len(now.pairs)
    for side in SIDES:
        # Good-Turing: new text has as many unseen words as the old has words seen once.
        words = before.words[side]
        expected = added * int((words == 1).sum()) / max(int(words.sum()), 1)
        measures[f"{side}_new_word_share"] = max(0, measures[f"{side}_new_word_share"] - expected)
    for name, rate in now.stats["flag_rates"].items():
        rise, error = measures[f"{name}_rise"], sqrt(rate * (1 - rate) / now.stats["rows"])
        measures[f"{name}_rise"] = copysign(max(0, abs(rise) - 2 * error), rise)
    return measures


def _overlap(one: Profile, other: Profile) -> bool:
    return _are_in(one.pairs, [other]) or _are_in(other.pairs, [one])


def _are_in(pairs: Digests, profiles: Iterable[Profile]) -> bool:
    return sum(_common(pairs, each.pairs) for each in profiles) >= _MOVED_SHARE * len(pairs)


def _common(one: Digests, other: Digests) -> int:
    fewer, more = sorted((one, other), key=len)
    return int(np.count_nonzero(more.take(np.searchsorted(more, fewer), mode="clip") == fewer))
