"""The validate stage: split the checked rows, set aside unusable ones, and run the suites."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.placements import Split, Splits
from pocketmt.corpus.results import TRAINING_ROLES, IngestResult
from pocketmt.corpus.rows import NOT_UTF8
from pocketmt.corpus.splits import (
    SplitResult,
    Supplied,
    split_domain,
    split_general,
    with_former_domain,
)
from pocketmt.quality.batches import Part, in_order, list_shards
from pocketmt.quality.checked import FLAG_BITS, CheckedRows, CheckedShard
from pocketmt.quality.outputs import write_tables
from pocketmt.quality.results import (
    CorpusResult,
    DriftResult,
    LineShiftResult,
    RowCounts,
    ValidationResult,
)
from pocketmt.quality.snapshot import Snapshot
from pocketmt.quality.suites import load_suites
from pocketmt.quality.verdict import compare, judge
from pocketmt.system.process import return_freed_memory

log = logging.getLogger(__name__)

_SUPPLIED = {"dev": Split.DEV, "test": Split.TEST}
_MAX_SHIFTS_REPORTED = 10
_NOISY_SET = 0.1
# A file whose encoding was guessed blocks from this many garbled rows, and this share of those that
# are not ASCII.
_MISREAD_ROWS, _MISREAD_SHARE = 5, 0.3


def validate(
    parts: Sequence[Part],
    reading: IngestResult,
    findings: Sequence[Path],
    snapshot: Path | None,
    settings: ValidationSettings,
    source: str,
    target: str,
    accept: bool,
    out: Path,
    machine_made: Sequence[str] = (),
) -> ValidationResult:
    """Split and judge the ingested rows, writing the tables and a new snapshot to `out`.

    `findings` has the folder that `check_batch` wrote for each of `list_shards(parts)`.
    `snapshot` is the project's last one, if any. With `accept`, drift does not block. Bad data
    raises nothing: see `passed`, `blocking` and `split_problem` in the result. No row of the
    corpora `machine_made` is held out.
    """
    suites = load_suites(settings.suites)
    parts = in_order(parts)
    has_domain = any(part.role == "domain" for part in parts)
    checked = CheckedRows(list_shards(parts), findings)
    corpora: dict[tuple[str, str], list[CheckedShard]] = {
        (part.role, part.corpus): [] for part in parts if part.role in TRAINING_ROLES
    }
    for each in checked.shards:
        corpora.get((each.shard.role, each.shard.corpus), []).append(each)

    earlier = Snapshot.read(snapshot) if snapshot else Snapshot()
    splits = _split(_kept_for_training(checked, machine_made), earlier, settings, has_domain)
    places = {role: each.places for role, each in splits.items()} | {
        role: np.full(len(rows), _SUPPLIED[role.removeprefix("general_")], np.int8)
        for role, rows in checked.tables.items()
        if role not in TRAINING_ROLES
    }
    problem = next((each.problem for each in splits.values() if each.problem), None)
    split_warnings = [warning for each in splits.values() for warning in each.warnings]
    profiles = {key: x for key, shards in corpora.items() if (x := checked.profile(shards))}
    drift = compare(earlier.profiles, profiles)
    domain = splits["domain"].placements if has_domain else earlier.domain_placements
    Snapshot(splits["corpus"].placements, domain, profiles or earlier.profiles).write(
        out / "memory"
    )
    stats = {key: profile.stats for key, profile in profiles.items()}
    del earlier, splits, profiles
    if len(places["corpus"]) > 1_000_000:
        return_freed_memory()

    written = write_tables(parts, checked, places, out)
    kept, set_aside = sum(written.sets.values()), written.reasons.total()
    counts = {"read": kept + set_aside, "kept": kept, "set_aside": set_aside, **written.sets}
    totals = {
        **counts,
        "unusable_share": written.unusable.total() / max(counts["read"], 1),
        "usable": sum(each["rows"] for each in stats.values()),
    }
    shares = {}
    for key in corpora:
        usable, rates = (stats[key]["rows"], stats[key]["flag_rates"]) if key in stats else (0, {})
        read = usable + written.unusable[key]
        shares[key[1]] = {"rows": read, "unusable_share": 1 - usable / read if read else 0, **rates}
    verdict = judge(suites, checked, totals, shares, drift, accept, out)

    blocking = [*_misread_files(checked, reading), *verdict.blocking]
    shifts = _line_shifts(checked)[:_MAX_SHIFTS_REPORTED]
    results = {
        key[1]: _corpus_result(
            key[0], shards, checked, places, written.unusable[key], drift.by_corpus.get(key)
        )
        for key, shards in corpora.items()
    }
    sizes = ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in written.sets.items())
    log.info("Kept %s of %s rows: %s", f"{kept:,}", f"{counts['read']:,}", sizes)
    return {
        "passed": not blocking,
        "blocking": blocking,
        "warnings": [
            *map(_describe, shifts),
            *verdict.warnings,
            *_noisy_sets(checked.tables, has_domain),
            *split_warnings,
        ],
        "accepted": verdict.accepted,
        "split_problem": problem,
        "source": source,
        "target": target,
        "has_domain": has_domain,
        "corpora": results,
        "rows": cast(RowCounts, counts),
        "set_aside": dict(written.reasons.most_common()),
        "checked": sum(map(len, checked.tables.values())),
        "flagged": checked.total(checked.shards, "flagged"),
        "flags": checked.flag_counts(checked.shards),
        "limits": _shared_limits(list(results.values())),
        "out_of_step": shifts,
        "drift": drift.together,
    }


def _kept_for_training(checked: CheckedRows, corpora: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The tables, with the rows of `corpora` marked as those are that the split never holds out."""
    tables = dict(checked.tables)
    for each in checked.shards:
        if each.shard.corpus in corpora and each.shard.role in TRAINING_ROLES:
            rows = tables[each.shard.role]
            is_own = np.zeros(len(rows), bool)
            is_own[each.span] = True
            marked = rows.assign(faulty=rows.faulty | is_own, listed=rows.listed | is_own)
            tables[each.shard.role] = marked
    return tables


def _split(
    tables: Mapping[str, pd.DataFrame],
    earlier: Snapshot,
    settings: ValidationSettings,
    has_domain: bool,
) -> dict[str, SplitResult]:
    """By role. General rows are placed first, so that the domain's rows cannot move them."""

    def supplied(prefix: str) -> Supplied:
        sets = {place: tables[prefix + name] for name, place in _SUPPLIED.items()}
        return {place: rows for place, rows in sets.items() if len(rows)}

    sizes = {Split.DEV: settings.dev_size, Split.TEST: settings.test_size}
    rows, sets = tables["corpus"], supplied("general_")
    domain_tables = [tables["domain"], *supplied("").values()]
    placed = with_former_domain(earlier.placements, earlier.domain_placements, rows, domain_tables)
    general = split_general(rows, sets, placed, sizes, supplied("") if has_domain else None)
    if not has_domain:
        return {"corpus": general}
    domain = split_domain(
        tables["domain"], supplied(""), earlier.domain_placements, sizes, rows, sets, general
    )
    return {"corpus": general, "domain": domain}


def _corpus_result(
    role: str,
    shards: Sequence[CheckedShard],
    checked: CheckedRows,
    places: Mapping[str, Splits],
    unusable: int,
    drift: DriftResult | None,
) -> CorpusResult:
    where = [places[role][each.span] for each in shards]
    counts = sum((np.bincount(x, minlength=len(Split)) for x in where), np.zeros(len(Split), int))

    def characters(side: str) -> int:
        return sum(
            int(checked.values(each, f"{side}_characters")[place == Split.TRAIN].sum())
            for each, place in zip(shards, where, strict=True)
        )

    return {
        "role": role,
        "rows": int(counts[Split.TRAIN]),
        "source_characters": characters("source"),
        "target_characters": characters("target"),
        "held_out": int(counts[Split.DEV] + counts[Split.TEST]),
        "set_aside": int(counts[Split.NOWHERE]) + unusable,
        "checked": int(counts.sum()),
        "flagged": checked.total(shards, "flagged"),
        "flags": checked.flag_counts(shards),
        "limits": {name: why for each in shards for name, why in each.notes["limits"].items()},
        "drift": drift,
    }


def _shared_limits(corpora: Sequence[CorpusResult]) -> dict[str, str]:
    limits = [each["limits"] for each in corpora if each["checked"]] or [{}]
    return {name: why for name, why in limits[0].items() if all(name in x for x in limits)}


def _line_shifts(checked: CheckedRows) -> list[LineShiftResult]:
    """A shard that is shifted throughout has nothing to learn from, and is merely misaligned."""
    shifts: list[LineShiftResult] = []
    reaches_end = False
    for each in checked.shards:
        files = each.notes["files"]
        misaligned = checked.values(each, "flags") & FLAG_BITS["misaligned"]
        if each.notes["shifts"]:
            shifts += [shift.copy() for shift in each.notes["shifts"]]
            reaches_end = shifts[-1]["last_line"] == files[shifts[-1]["file"]]["last_line"]
        elif reaches_end and shifts[-1]["file"] in files and (misaligned != 0).mean() > 0.5:
            shifts[-1]["last_line"] = files[shifts[-1]["file"]]["last_line"]
        else:
            reaches_end = False
    return shifts


def _describe(shift: LineShiftResult) -> str:
    distance = abs(shift["offset"])
    rows = "1 row" if distance == 1 else f"{distance} rows"
    direction = "down" if shift["offset"] > 0 else "up"
    return (
        f"{shift['file']} goes out of step at about line {shift['line']}, until line "
        f"{shift['last_line']}: each source's translation is {rows} further {direction}. "
        "Look there for a line that one side lost, gained or split."
    )


def _misread_files(checked: CheckedRows, reading: IngestResult) -> list[str]:
    guessed = {
        note.partition(f": {NOT_UTF8}")[0] for note in reading["warnings"] if NOT_UTF8 in note
    }
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in checked.shards:
        for file, notes in each.notes["files"].items():
            counts[file].update(garbled=notes["garbled"], accented=notes["accented"])
    return [
        f"{file} is not valid UTF-8, and reading it as Windows-1252 garbles {rows['garbled']:,} "
        "rows. Name its encoding with --encoding, such as mac-roman or cp1251. --encoding utf-8 "
        "sets damaged rows aside and keeps the rest."
        for file, rows in counts.items()
        if Path(file).name in guessed
        and rows["garbled"] >= max(_MISREAD_ROWS, _MISREAD_SHARE * rows["accented"])
    ]


def _noisy_sets(tables: Mapping[str, pd.DataFrame], has_domain: bool) -> list[str]:
    """Warn of a noisy dev or test set, which the suites do not check and which is kept whole."""
    return [
        f"{share:.0%} of your {role.replace('general_', 'general ' if has_domain else '')} set is "
        "flagged, so scores on it may mislead. It was kept whole; see flagged.csv for the rows to "
        "correct."
        for role, rows in tables.items()
        if role not in TRAINING_ROLES and (share := rows["faulty"].mean()) > _NOISY_SET
    ]
