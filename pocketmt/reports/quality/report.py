"""The data quality report, as one HTML page and as a summary for the dashboard."""

import math
import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from pocketmt.corpus.results import IngestResult
from pocketmt.quality.checks import CHECKS, Check
from pocketmt.quality.results import CorpusResult, DriftResult, ValidationResult
from pocketmt.reports.html import percent, render
from pocketmt.reports.plots import BLUE, GREY, ORANGE, data_uri
from pocketmt.reports.tables import markdown_text

CORPUS_HEADER = ("Corpus", "Training", "Held out", "Set aside", "Flagged", "Commonest flags")
_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 300
_PLOTTED_ROWS = 100_000
_FLAGS_NAMED = 2

_Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _CheckResult(Check):
    name: str
    count: int
    share: float
    limit: str | None


@dataclass(frozen=True)
class _Section:
    """One corpus's part of the page."""

    name: str
    result: CorpusResult
    checks: list[_CheckResult]
    examples: dict[str, list[_Row]]
    drift: list[list[str]]


def write_quality_report(
    validated: Path, summary: ValidationResult, ingest_summary: IngestResult, path: Path
) -> None:
    """Write a self-contained page. Its links to the tables work if it is in `validated`."""
    warnings = [*summary["warnings"], *ingest_summary["warnings"]]
    examples = _examples(validated / "flagged.parquet", "flags")
    sections = [
        _Section(name, each, _checks(each), _pick(examples, name), _drift_rows(each["drift"]))
        for name, each in summary["corpora"].items()
    ]
    page = render(
        "quality/report.html",
        summary=summary,
        ingested=ingest_summary,
        warnings=warnings,
        verdict=_verdict(summary, warnings),
        checks=_checks(summary),
        examples=_pick(examples),
        overview=corpus_rows(summary),
        overview_header=CORPUS_HEADER,
        sections=sections if len(sections) > 1 else [],
        set_aside=_pick(_examples(validated / "quarantine.parquet", "reason")),
        lengths=_length_plot(validated, summary),
        drift=_drift_rows(summary["drift"]),
        clip=_clip,
        short_name=_short_names([file["name"] for file in ingest_summary["files"]]),
    )
    path.write_text(page, "utf-8")


def quality_markdown(validated: Path, summary: ValidationResult) -> str:
    """Summarise the report for Prefect's dashboard, with one example of each flag."""
    rows, examples = summary["rows"], _pick(_examples(validated / "flagged.parquet", "flags"))
    notes = [*summary["blocking"], *summary["warnings"]]
    notes += [f"Accepted. {change}" for change in summary["accepted"]]
    notes += [summary["split_problem"]] if summary["split_problem"] else []
    parts = [
        f"# Data quality: {_verdict(summary, summary['warnings'])['title']}",
        "\n".join(f"- {markdown_text(note)}" for note in notes),
        _table(
            [name.replace("_", " ").capitalize() for name in rows],
            [[f"{count:,}" for count in rows.values()]],
        ),
        _table(CORPUS_HEADER, corpus_rows(summary)),
        _table(
            ["Set aside", "Rows"],
            [[reason, f"{count:,}"] for reason, count in summary["set_aside"].items()],
        ),
        _table(
            ["Flag", "Rows", "Share", "For example", "Source", "Target"],
            [
                [check.title, f"{check.count:,}", percent(check.share), *_cells(example)]
                for check in _checks(summary)
                for example in examples.get(check.name, [])[:1]
            ],
        ),
        _table(["Drift", "Last accepted", "Now"], _drift_rows(summary["drift"])),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def corpus_rows(summary: ValidationResult) -> list[list[str]]:
    """A row under `CORPUS_HEADER` for each corpus, if there are several."""
    rows = []
    for name, each in summary["corpora"].items():
        found = [check for check in _checks(each)[:_FLAGS_NAMED] if check.count]
        rows.append(
            [
                f"{name} (domain)" if each["role"] == "domain" else name,
                *(f"{n:,}" for n in (each["rows"], each["held_out"], each["set_aside"])),
                percent(each["flagged"] / max(each["checked"], 1)),
                ", ".join(f"{check.name} {percent(check.share)}" for check in found),
            ]
        )
    return rows if len(rows) > 1 else []


def _verdict(summary: ValidationResult, warnings: list[str]) -> dict[str, str]:
    if not summary["passed"]:
        return {"tone": "bad", "title": "Blocked"}
    if summary["split_problem"]:
        return {"tone": "warn", "title": "Passed, but cannot be trained on yet"}
    if warnings:
        return {"tone": "warn", "title": "Passed, with warnings"}
    return {"tone": "good", "title": "Passed"}


def _checks(summary: ValidationResult | CorpusResult) -> list[_CheckResult]:
    """List every check, the most often failed first."""
    return [
        _CheckResult(
            **vars(CHECKS[name]),
            name=name,
            count=count,
            share=count / max(summary["checked"], 1),
            limit=summary["limits"].get(name),
        )
        for name, count in sorted(summary["flags"].items(), key=lambda item: -item[1])
    ]


def _sample_positions(count: int) -> list[int]:
    """Pick evenly spaced rows, since a table's first rows are seldom typical."""
    return sorted({count * part // _EXAMPLES for part in range(_EXAMPLES if count else 0)})


def _examples(path: Path, column: str) -> dict[tuple[str, str], list[_Row]]:
    """A few rows of each row group, by corpus and by each value in `column`."""
    from pocketmt.storage.tables import read_groups

    found: dict[tuple[str, str], list[_Row]] = {}
    for group in read_groups(path):
        keys = group.select(["corpus", column]).to_pandas().explode(column)
        for key, rows in keys.groupby(["corpus", column]).groups.items():
            chosen = group.take(rows[_sample_positions(len(rows))].to_numpy())
            found.setdefault(key, []).extend(chosen.to_pylist())
    return found


def _pick(
    examples: dict[tuple[str, str], list[_Row]], corpus: str | None = None
) -> dict[str, list[_Row]]:
    """The examples to show, of one corpus or of all."""
    pooled: dict[str, list[_Row]] = {}
    for (name, value), rows in examples.items():
        if corpus in (None, name):
            pooled.setdefault(value, []).extend(rows)
    return {key: [rows[at] for at in _sample_positions(len(rows))] for key, rows in pooled.items()}


def _length_plot(validated: Path, summary: ValidationResult) -> str | None:
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from pocketmt.storage.tables import sample_rows

    if not (total := summary["rows"]["kept"]):
        return None
    sides, share = ["source", "target"], min(1, _PLOTTED_ROWS / total)
    kept = pd.concat(
        sample_rows(
            validated / f"{name}.parquet", math.ceil(share * rows), columns=sides
        ).to_pandas()
        for name, rows in cast(dict[str, int], summary["rows"]).items()
        if name not in ("read", "kept", "set_aside")
    )
    source, target = (kept[side].str.len().to_numpy() for side in sides)
    longest = int(np.quantile(np.maximum(source, target), 0.995)) + 1
    step = longest // 60 + 1

    unit = "Rows" if share == 1 else "Sampled rows"
    figure = Figure(figsize=(11, 2.8), layout="constrained")
    lengths, ratios = figure.subplots(1, 2)
    for side, values, colour in (("source", source, BLUE), ("target", target, ORANGE)):
        bins = range(0, longest + step + 1, step)
        lengths.hist(values, bins, color=colour, histtype="step", linewidth=1.8, label=side)
    lengths.set(xlabel="Characters in a sentence (the longest 0.5% are left out)", ylabel=unit)
    lengths.legend(frameon=False)
    ratios.hist(
        np.log2(source / target).clip(-3, 3), np.linspace(-3.05, 3.05, 62), color=GREY, log=True
    )
    ratios.set_xticks(range(-3, 4), ["≤1/8", "1/4", "1/2", "1", "2", "4", "≥8"])
    ratios.set(xlabel="Source length ÷ target length", ylabel=f"{unit} (log scale)")
    for axes in (lengths, ratios):
        axes.spines[["top", "right"]].set_visible(False)
    return data_uri(figure)


def _drift_rows(drift: DriftResult | None) -> list[list[str]]:
    if not drift:
        return []
    before, now, measures = drift["before"], drift["now"], drift["measures"]
    rows = [
        ["Usable rows", f"{before['rows']:,}", f"{now['rows']:,}"],
        ["Pairs added", "", f"{measures['rows_added']:,}"],
        ["Pairs removed", "", f"{measures['rows_removed']:,}"],
    ]
    for side in ("source", "target"):
        rows += [
            [f"Mean {side} length", *(f"{each['lengths'][side]:.1f}" for each in (before, now))],
            [f"New words in the {side} text", "", percent(measures[f"{side}_new_word_share"])],
        ]
    for name, rate in now["flag_rates"].items():
        if (earlier := before["flag_rates"].get(name, rate)) != rate:
            rows.append([CHECKS[name].title, percent(earlier), percent(rate)])
    return rows


def _short_names(files: list[str]) -> Callable[[str], str]:
    """Return a function that strips the files' common folder from a message."""
    folder = os.path.commonpath([Path("/", file).parent for file in files] or [Path("/")])
    return lambda text: text.replace(f"{folder}/", "") if folder != "/" else text


def _clip(text: str) -> str:
    """Short enough for a table cell, with control characters made visible."""
    shown = "".join(
        f"\\u{ord(char):04x}" if unicodedata.category(char) == "Cc" and char not in "\t\n" else char
        for char in text[:_EXAMPLE_CHARACTERS]
    )
    return shown + "…" if len(text) > _EXAMPLE_CHARACTERS else shown


def _cells(example: dict[str, Any]) -> list[str]:
    where = f"{example['file']}:{example['line']}"
    return [where, _clip(example["source"]), _clip(example["target"])]


def _table(header: Sequence[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *([*map(markdown_text, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
