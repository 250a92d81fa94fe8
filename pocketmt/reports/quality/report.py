"""The data quality report, as one HTML page and as a summary for the dashboard."""

import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pocketmt.corpus.results import IngestResult
from pocketmt.quality.checks import CHECKS, Check
from pocketmt.quality.results import ValidationResult
from pocketmt.reports.html import percent, render
from pocketmt.reports.plots import BLUE, GREY, ORANGE, data_uri
from pocketmt.reports.tables import markdown_text
from pocketmt.storage.files import read_table

_EXAMPLES = 5
_EXAMPLE_CHARACTERS = 300


@dataclass(frozen=True, kw_only=True)
class _CheckResult(Check):
    name: str
    count: int
    share: float
    limit: str | None


def write_quality_report(
    validated: Path, summary: ValidationResult, ingest_summary: IngestResult, path: Path
) -> None:
    """Write a self-contained page. Its links to the tables work if it is in `validated`."""
    warnings = [*summary["warnings"], *ingest_summary["warnings"]]
    page = render(
        "quality/report.html",
        summary=summary,
        ingested=ingest_summary,
        warnings=warnings,
        verdict=_verdict(summary, warnings),
        checks=_checks(summary),
        examples=_flagged_examples(validated),
        set_aside=_set_aside_examples(validated),
        lengths=_length_plot(validated, summary),
        drift=_drift_rows(summary),
        clip=_clip,
        short_name=_short_names([file["name"] for file in ingest_summary["files"]]),
    )
    path.write_text(page, "utf-8")


def quality_markdown(validated: Path, summary: ValidationResult) -> str:
    """Summarise the report for Prefect's dashboard, with one example of each flag."""
    rows, examples = summary["rows"], _flagged_examples(validated)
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
        _table(["Drift", "Last accepted", "Now"], _drift_rows(summary)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _verdict(summary: ValidationResult, warnings: list[str]) -> dict[str, str]:
    if not summary["passed"]:
        return {"tone": "bad", "title": "Blocked"}
    if summary["split_problem"]:
        return {"tone": "warn", "title": "Passed, but cannot be trained on yet"}
    if warnings:
        return {"tone": "warn", "title": "Passed, with warnings"}
    return {"tone": "good", "title": "Passed"}


def _checks(summary: ValidationResult) -> list[_CheckResult]:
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


def _flagged_examples(validated: Path) -> dict[str, list[dict[str, Any]]]:
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    table = pq.read_table(validated / "flagged.parquet")
    names, owners = pc.list_flatten(table["flags"]), pc.list_parent_indices(table["flags"])
    examples = {}
    for name in pc.unique(names).to_pylist():
        rows = owners.filter(pc.equal(names, name))
        examples[name] = table.take(rows.take(_sample_positions(len(rows)))).to_pylist()
    return examples


def _set_aside_examples(validated: Path) -> dict[str, list[dict[str, Any]]]:
    return {
        reason: rows.iloc[_sample_positions(len(rows))].to_dict("records")
        for reason, rows in read_table(validated / "quarantine.parquet").groupby("reason")
    }


def _length_plot(validated: Path, summary: ValidationResult) -> str | None:
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    if not summary["rows"]["kept"]:
        return None
    sides = ["source", "target"]
    kept = pd.concat(
        read_table(validated / f"{name}.parquet", sides) for name in ("train", "dev", "test")
    )
    source, target = (kept[side].str.len().to_numpy() for side in sides)
    longest = int(np.quantile(np.maximum(source, target), 0.995)) + 1
    step = longest // 60 + 1

    figure = Figure(figsize=(11, 2.8), layout="constrained")
    lengths, ratios = figure.subplots(1, 2)
    for side, values, colour in (("source", source, BLUE), ("target", target, ORANGE)):
        bins = range(0, longest + step + 1, step)
        lengths.hist(values, bins, color=colour, histtype="step", linewidth=1.8, label=side)
    lengths.set(xlabel="Characters in a sentence (the longest 0.5% are left out)", ylabel="Rows")
    lengths.legend(frameon=False)
    ratios.hist(
        np.log2(source / target).clip(-3, 3), np.linspace(-3.05, 3.05, 62), color=GREY, log=True
    )
    ratios.set_xticks(range(-3, 4), ["≤1/8", "1/4", "1/2", "1", "2", "4", "≥8"])
    ratios.set(xlabel="Source length ÷ target length", ylabel="Rows (log scale)")
    for axes in (lengths, ratios):
        axes.spines[["top", "right"]].set_visible(False)
    return data_uri(figure)


def _drift_rows(summary: ValidationResult) -> list[list[str]]:
    if not (drift := summary["drift"]):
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


def _table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *([*map(markdown_text, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
