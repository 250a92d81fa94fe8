"""The validate stage: flag doubtful rows, set aside unusable ones, split, and judge the whole."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.languages import base_code
from pocketmt.corpus.placements import Split
from pocketmt.corpus.splits import split_rows
from pocketmt.corpus.tables import SPLIT
from pocketmt.quality.checkpoint import Failure, run_checkpoint
from pocketmt.quality.drift import SIDES, Profile, measure_drift
from pocketmt.quality.line_shift import Stretch
from pocketmt.quality.outputs import FLAGGED, QUARANTINE, flag_lists, set_aside, write_spreadsheet
from pocketmt.quality.rules import is_blank
from pocketmt.quality.scoring import raise_flags, score_rows
from pocketmt.quality.snapshot import Snapshot
from pocketmt.quality.suites import load_suites
from pocketmt.storage.files import Summary, read_table, write_table

log = logging.getLogger(__name__)

_SETS = {Split.TRAIN: "train", Split.DEV: "dev", Split.TEST: "test", Split.NOWHERE: "quarantine"}
_MAX_STRETCHES_NAMED = 10


def validate(
    ingested: Path,
    memory: Path | None,
    settings: ValidationSettings,
    source: str,
    target: str,
    accept: bool,
    out: Path,
) -> Summary:
    """Bad data raises nothing: see `passed`, `blocking` and `split_problem` in the summary."""
    suites = load_suites(settings.suites)
    earlier = Snapshot.read(memory) if memory else Snapshot()
    rows, unusable = _read_rows(ingested)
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
        "totals": pd.DataFrame([{**totals, "usable": profile.figures["rows"]}]),
    }
    drift = None
    if not in_corpus.any():
        del tables["rows"]  # it has no rates to judge; `totals` fails it
    elif earlier.baseline:
        measures = measure_drift(earlier.baseline, profile)
        drift = {"before": earlier.baseline.figures, "now": profile.figures, "measures": measures}
        tables["drift"] = pd.DataFrame([measures])
    blocking, warnings, accepted = _sort_failures(run_checkpoint(suites, tables, out), accept)

    stretches = [_locate(stretch, rows) for stretch in scored.stretches[:_MAX_STRETCHES_NAMED]]
    warnings = [
        *map(_describe, stretches),
        *warnings,
        *_doubted_sets(rows, flagged),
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
        "rows": counts,
        "set_aside": reasons,
        "checked": len(rows),
        "flagged": int(flagged.sum()),
        "flags": {name: int(flags[name].sum()) for name in flags},
        "limits": scored.limits,
        "out_of_step": stretches,
        "drift": drift,
    }


def _read_rows(ingested: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable rows with their origins, and the others with their reasons."""
    rows = read_table(ingested / "pairs.parquet").merge(
        read_table(ingested / "origins.parquet"), "left", on="id", validate="one_to_one"
    )
    no_source, no_target = (is_blank(pa.array(rows[side])) for side in SIDES)
    unusable = [
        read_table(ingested / "unreadable.parquet"),
        set_aside(rows[no_source & ~no_target], "empty source"),
        set_aside(rows[no_target & ~no_source], "empty target"),
        set_aside(rows[no_source & no_target], "both sides empty"),
    ]
    return rows[~(no_source | no_target)].reset_index(drop=True), pd.concat(unusable)


def _write_tables(
    rows: pd.DataFrame, flagged: pd.Series, unusable: pd.DataFrame, out: Path
) -> tuple[dict[str, int], dict[str, int]]:
    """Returns the row counts, and how many rows were set aside for each reason."""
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
    counts = {
        "read": len(rows) + len(unusable),
        "kept": sum(sizes.values()),
        "set_aside": len(quarantine),
        **sizes,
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
            meant = " If the change was meant, run `pocketmt check` on it with --accept."
            blocking.append(f"{failure.finding} {failure.cure}{meant if drift else ''}")
        else:
            warnings.append(f"{failure.finding} {failure.cure}")
    return blocking, warnings, accepted


def _locate(stretch: Stretch, rows: pd.DataFrame) -> dict[str, Any]:
    return {
        "file": rows["file"][stretch.start],
        "line": int(rows["line"][stretch.start]),
        "last_line": int(rows["line"][stretch.stop - 1]),
        "offset": stretch.offset,
    }


def _describe(stretch: dict[str, Any]) -> str:
    distance = abs(stretch["offset"])
    rows = "1 row" if distance == 1 else f"{distance} rows"
    direction = "down" if stretch["offset"] > 0 else "up"
    return (
        f"{stretch['file']} goes out of step at about line {stretch['line']}, until line "
        f"{stretch['last_line']}: each source's translation stands {rows} further {direction}. "
        "Look there for a line that one side lost, gained or split."
    )


def _doubted_sets(rows: pd.DataFrame, flagged: pd.Series) -> list[str]:
    """The suites judge the corpus alone, and a supplied set is kept whatever its flags."""
    shares = flagged.groupby(rows["role"]).mean().drop("corpus", errors="ignore")
    return [
        f"{share:.0%} of your {role} set is flagged, so scores on it may mislead. It was kept "
        "whole; see flagged.csv for the rows to correct."
        for role, share in shares[shares > 0.1].items()
    ]
