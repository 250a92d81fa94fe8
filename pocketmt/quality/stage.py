"""The validate stage: flag suspect rows, set aside unusable ones, split, and run the suites."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.languages import base_code
from pocketmt.corpus.placements import Split
from pocketmt.corpus.splits import split_rows
from pocketmt.corpus.tables import ORIGINS, SPLIT
from pocketmt.quality.checkpoint import Failure, run_checkpoint
from pocketmt.quality.drift import SIDES, Profile, measure_drift
from pocketmt.quality.line_shift import LineShift
from pocketmt.quality.outputs import FLAGGED, QUARANTINE, flag_lists, set_aside, write_spreadsheet
from pocketmt.quality.results import (
    CorpusResult,
    DriftResult,
    LineShiftResult,
    RowCounts,
    ValidationResult,
)
from pocketmt.quality.rules import is_blank
from pocketmt.quality.scoring import raise_flags, score_rows
from pocketmt.quality.snapshot import Snapshot
from pocketmt.quality.suites import load_suites
from pocketmt.storage.files import read_table, write_table

log = logging.getLogger(__name__)

_SETS = {Split.TRAIN: "train", Split.DEV: "dev", Split.TEST: "test", Split.NOWHERE: "quarantine"}
_MAX_SHIFTS_REPORTED = 10


def validate(
    parts: Sequence[tuple[str, str, Path]],
    snapshot: Path | None,
    settings: ValidationSettings,
    source: str,
    target: str,
    accept: bool,
    out: Path,
) -> ValidationResult:
    """Check and split the ingested rows, writing the tables and a new snapshot to `out`.

    `snapshot` is the project's last one, if any. With `accept`, drift does not block. Bad data
    raises nothing: see `passed`, `blocking` and `split_problem` in the result.
    """
    suites = load_suites(settings.suites)
    earlier = Snapshot.read(snapshot) if snapshot else Snapshot()
    rows, unusable = _read_rows(parts, out)
    in_corpus = (rows["role"] == "corpus").to_numpy()

    log.info("Checking %s rows", f"{len(rows):,}")
    scored = score_rows(rows, base_code(source), base_code(target))
    scores, flags = scored.scores, raise_flags(scored.scores, settings)
    flagged = flags.any(axis=1)
    split = split_rows(
        scores.assign(role=rows["role"], flagged=flagged),
        earlier.placements,
        settings.dev_size,
        settings.test_size,
    )
    rows["flags"], rows["set"] = flag_lists(flags), pd.Series(split.places).map(_SETS)
    counts, reasons = _write_tables(rows, flagged, unusable, out)

    profile = Profile.of(scores, flags, scored.words, in_corpus)
    Snapshot(split.placements, profile if in_corpus.any() else earlier.baseline).write(
        out / "memory"
    )

    totals = {**counts, "unusable_share": len(unusable) / max(counts["read"], 1)}
    lengths = scores[[f"{side}_characters" for side in SIDES]]
    tables = {
        "rows": pd.concat([rows[[*SIDES, "file"]], lengths, flags], axis=1)[in_corpus],
        "totals": pd.DataFrame([{**totals, "usable": profile.stats["rows"]}]),
    }
    drift: DriftResult | None = None
    if not in_corpus.any():
        del tables["rows"]  # No rows to check; the `totals` suite fails instead.
    elif earlier.baseline:
        measures = measure_drift(earlier.baseline, profile)
        drift = {"before": earlier.baseline.stats, "now": profile.stats, "measures": measures}
        tables["drift"] = pd.DataFrame([measures])
    blocking, warnings, accepted = _sort_failures(run_checkpoint(suites, tables, out), accept)

    shifts = [_locate(shift, rows) for shift in scored.shifts[:_MAX_SHIFTS_REPORTED]]
    warnings = [
        *map(_describe, shifts),
        *warnings,
        *_supplied_set_warnings(rows, flagged),
        *split.warnings,
    ]
    log.info(
        "Kept {kept:,} of {read:,} rows: train {train:,}, dev {dev:,}, test {test:,}".format(
            **counts
        )
    )
    return {
        "passed": not blocking,
        "blocking": blocking,
        "warnings": warnings,
        "accepted": accepted,
        "split_problem": split.problem,
        "source": source,
        "target": target,
        "has_domain": False,
        "corpora": {
            str(name): _training_rows(x)
            for name, x in rows[rows["set"] == "train"].groupby("corpus")
        },
        "rows": counts,
        "set_aside": reasons,
        "checked": len(rows),
        "flagged": int(flagged.sum()),
        "flags": {name: int(flags[name].sum()) for name in flags},
        "limits": scored.limits,
        "out_of_step": shifts,
        "drift": drift,
    }


def _training_rows(rows: pd.DataFrame) -> CorpusResult:
    source, target = (int(rows[side].str.len().sum()) for side in SIDES)
    return {
        "role": "corpus",
        "rows": len(rows),
        "source_characters": source,
        "target_characters": target,
    }


def _read_rows(
    parts: Sequence[tuple[str, str, Path]], out: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable rows with their origins, and the others with their reasons."""
    shards = [
        read_table(path).assign(role=role, corpus=corpus)
        for corpus, role, folder in parts
        for path in sorted(folder.glob("pairs-*.parquet"))
    ]
    rows = pd.concat(shards, ignore_index=True).reset_index(names="id")
    write_table(out / "origins.parquet", rows, ORIGINS)
    no_source, no_target = (is_blank(pa.array(rows[side])) for side in SIDES)
    unusable = [
        *(read_table(folder / "unreadable.parquet") for _, _, folder in parts),
        set_aside(rows[no_source & ~no_target], "empty source"),
        set_aside(rows[no_target & ~no_source], "empty target"),
        set_aside(rows[no_source & no_target], "both sides empty"),
    ]
    return rows[~(no_source | no_target)].reset_index(drop=True), pd.concat(unusable)


def _write_tables(
    rows: pd.DataFrame, flagged: pd.Series, unusable: pd.DataFrame, out: Path
) -> tuple[RowCounts, dict[str, int]]:
    """Write the splits. Return the row counts, and the rows set aside by reason."""
    sizes = {}
    for name in ("train", "dev", "test"):
        members = rows[rows["set"] == name]
        write_table(out / f"{name}.parquet", members, SPLIT)
        sizes[name] = len(members)
    twins = set_aside(rows[rows["set"] == "quarantine"], "twin of a held-out sentence")
    quarantine = pd.concat([unusable, twins]).sort_values(["file", "line"], kind="stable")
    write_table(out / "quarantine.parquet", quarantine, QUARANTINE)
    write_table(out / "flagged.parquet", rows[flagged], FLAGGED)
    write_spreadsheet(out / "flagged.parquet", out / "flagged.csv")
    counts: RowCounts = {
        "read": len(rows) + len(unusable),
        "kept": sum(sizes.values()),
        "set_aside": len(quarantine),
        "train": sizes["train"],
        "dev": sizes["dev"],
        "test": sizes["test"],
    }
    return counts, quarantine["reason"].value_counts().to_dict()


def _sort_failures(failures: list[Failure], accept: bool) -> tuple[list[str], list[str], list[str]]:
    """Blocking failures, warnings, and the drift that was accepted."""
    blocking, warnings, accepted = [], [], []
    for failure in failures:
        drift = failure.suite == "drift"
        if drift and accept:
            accepted.append(failure.finding)
        elif failure.blocking:
            hint = " If the change is intended, run `pocketmt check` on it with --accept."
            blocking.append(f"{failure.finding} {failure.cure}{hint if drift else ''}")
        else:
            warnings.append(f"{failure.finding} {failure.cure}")
    return blocking, warnings, accepted


def _locate(shift: LineShift, rows: pd.DataFrame) -> LineShiftResult:
    return {
        "file": rows["file"][shift.start],
        "line": int(rows["line"][shift.start]),
        "last_line": int(rows["line"][shift.stop - 1]),
        "offset": shift.offset,
    }


def _describe(shift: LineShiftResult) -> str:
    distance = abs(shift["offset"])
    rows = "1 row" if distance == 1 else f"{distance} rows"
    direction = "down" if shift["offset"] > 0 else "up"
    return (
        f"{shift['file']} goes out of step at about line {shift['line']}, until line "
        f"{shift['last_line']}: each source's translation is {rows} further {direction}. "
        "Look there for a line that one side lost, gained or split."
    )


def _supplied_set_warnings(rows: pd.DataFrame, flagged: pd.Series) -> list[str]:
    """Warn of a noisy dev or test set, which the suites do not check and which is kept whole."""
    shares = flagged.groupby(rows["role"]).mean().drop("corpus", errors="ignore")
    return [
        f"{share:.0%} of your {role} set is flagged, so scores on it may mislead. It was kept "
        "whole; see flagged.csv for the rows to correct."
        for role, share in shares[shares > 0.1].items()
    ]
