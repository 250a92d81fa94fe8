"""Judging the corpora: the suites on all rows together, and their bounds on each corpus."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.corpus.results import TRAINING_ROLES
from pocketmt.quality.checked import FLAG_BITS, CheckedRows, CheckedShard
from pocketmt.quality.checkpoint import Failure, Outcome, run_checkpoint
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.drift import (
    SIDES,
    Comparison,
    Profile,
    Profiles,
    beyond_chance,
    match_corpora,
    measure_drift,
)
from pocketmt.quality.results import DriftResult
from pocketmt.quality.snapshot import UNNAMED
from pocketmt.quality.suites import Suite

# A share of fewer rows says nothing. Such a corpus still counts among all the rows.
_MIN_ROWS_JUDGED = 20
# Counts are left out: a bound on one is meant for all the rows.
_COUNTS = ("rows_added", "rows_removed")
# Public corpora overlap, so one may well repeat another.
_BLOCK_ONLY_TOGETHER = ("duplicate", "near_duplicate")
_MAX_NAMES = 4

Measures = dict[str, dict[str, float]]
"""By what a message calls the corpus, then by a suite's column."""


@dataclass(frozen=True)
class Drift:
    """The comparison with the last accepted corpora."""

    together: DriftResult | None
    by_corpus: dict[tuple[str, str], DriftResult]
    """By role and name, for the corpora that were there before."""
    judged_together: dict[str, float]
    judged: Measures


@dataclass(frozen=True)
class Verdict:
    """Blocking failures, warnings, and the drift that was accepted."""

    blocking: list[str]
    warnings: list[str]
    accepted: list[str]


def compare(before: Profiles, now: Profiles) -> Drift:
    """Measure the drift of each corpus, and of all together but those that were simply added."""
    comparisons = match_corpora(before, now)
    by_corpus: dict[tuple[str, str], DriftResult] = {}
    judged: Measures = {}
    for each in comparisons:
        old = Profile.merged([before[key] for key in each.before])
        measures = {"size_ratio": 0.0, "removed_share": 1.0}
        if each.now:
            result, measures = _measure(old, Profile.merged([now[key] for key in each.now]))
            by_corpus |= {each.now[0]: result} if len(each.now) == 1 else {}
        if old.stats["rows"] >= _MIN_ROWS_JUDGED or len(before) == 1:
            judged[_label(each)] = {x: measures[x] for x in measures if x not in _COUNTS}
    if not (before and now):
        return Drift(None, by_corpus, {}, judged)

    compared = [key for each in comparisons for key in each.now] or list(now)
    old = Profile.merged(list(before.values()))
    result, measures = _measure(old, Profile.merged([now[key] for key in compared]))
    added = sum(len(profile.pairs) for key, profile in now.items() if key not in compared)
    measures["rows_added"] = result["measures"]["rows_added"] = measures["rows_added"] + added
    return Drift(result, by_corpus, measures, judged)


def judge(
    suites: dict[str, Suite],
    checked: CheckedRows,
    totals: dict[str, float],
    shares: Measures,
    drift: Drift,
    accept: bool,
    out: Path,
) -> Verdict:
    """Run the suites, and write their results to `out`. With `accept`, drift does not block.

    `shares` has each corpus's `rows`, `unusable_share` and flag rates.
    """
    tables = {"totals": pd.DataFrame([totals])}
    if totals["usable"]:  # Otherwise the `totals` suite fails.
        tables = {"rows": _rows_table(checked, suites["rows"]), **tables}
        if drift.together:
            tables["drift"] = pd.DataFrame([drift.judged_together])
    shares = {
        name: {column: value for column, value in each.items() if column != "rows"}
        for name, each in shares.items()
        if each["rows"] >= _MIN_ROWS_JUDGED or len(shares) == 1
    }
    measures = {"rows": shares, "totals": shares, "drift": drift.judged}
    failures = [
        failure
        for outcome in run_checkpoint(suites, tables, out)
        if (failure := _failure(outcome, measures[outcome.suite]))
    ]
    # A measure that blocks also fails its warning level; report it once.
    blocked = {(each.suite, each.column) for each in failures if each.blocking}
    verdict = Verdict([], [], [])
    for failure in failures:
        is_drift = failure.suite == "drift"
        if not failure.blocking and (failure.suite, failure.column) in blocked:
            continue
        if is_drift and accept:
            verdict.accepted.append(failure.finding)
        elif failure.blocking:
            hint = " If the change is intended, run `pocketmt check` on it with --accept."
            verdict.blocking.append(f"{failure.finding} {failure.cure}{hint if is_drift else ''}")
        else:
            verdict.warnings.append(f"{failure.finding} {failure.cure}")
    return verdict


def _failure(outcome: Outcome, measures: Measures) -> Failure | None:
    """Name the corpora that miss the expectation, or else give the failure of all rows together."""
    column = outcome.column or ""
    values = {name: each[column] for name, each in measures.items() if column in each}
    missed = {name: value for name, value in values.items() if outcome.rejects_mean(value)}
    if outcome.blocking and column in _BLOCK_ONLY_TOGETHER and outcome.passed:
        return None
    if missed:
        return outcome.failure_in(missed)
    return None if outcome.passed else outcome.failure()


def _measure(before: Profile, now: Profile) -> tuple[DriftResult, dict[str, float]]:
    measures = measure_drift(before, now)
    result: DriftResult = {"before": before.stats, "now": now.stats, "measures": measures}
    return result, beyond_chance(measures, before, now)


def _label(comparison: Comparison) -> str:
    before, now = _names(comparison.before), _names(comparison.now)
    if not now:
        return f"{before}, which is gone"
    return now if before in (now, UNNAMED) else f"{now}, in place of {before}"


def _names(corpora: Sequence[tuple[str, str]]) -> str:
    names = [name for _, name in corpora]
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _rows_table(checked: CheckedRows, suite: Suite) -> pd.DataFrame:
    """The usable rows of the corpora and the domain. Text is read only if the suite asks for it."""
    shards = [each for each in checked.shards if each.shard.role in TRAINING_ROLES]

    def numbers(column: str) -> np.ndarray:
        return np.concatenate([checked.values(each, column) for each in shards])

    def text(each: CheckedShard, column: str) -> pa.Array:
        usable = checked.values(each, "position")
        if column == "corpus":
            return pa.repeat(each.shard.corpus, len(usable))
        return (
            pq.read_table(each.shard.path, columns=[column])[column].take(usable).combine_chunks()
        )

    columns: dict[str, pd.Series | np.ndarray] = {
        name: pa.chunked_array([text(each, name) for each in shards]).to_pandas()
        for name in (*SIDES, "file", "corpus")
        if any(_reads(expectation, name) for expectation in suite["expectations"])
    }
    columns |= {f"{side}_characters": numbers(f"{side}_characters") for side in SIDES}
    flags = numbers("flags")
    return pd.DataFrame(columns | {x: (flags & FLAG_BITS[x]) != 0 for x in CHECKS}, copy=False)


def _reads(expectation: object, column: str) -> bool:
    if not isinstance(expectation, Mapping):
        return False
    if str(expectation.get("type")).startswith("expect_table_column"):
        return column != "corpus"  # Suites that list the columns were written without it.
    return bool(re.search(rf"\b{column}\b", json.dumps(expectation.get("kwargs"))))
