"""The experiment on labelled text, as a self-contained page and as Markdown for the dashboard."""

from pathlib import Path
from typing import NamedTuple

from pocketmt.classification.results import LabelledResult, TrialResult, WordResult
from pocketmt.reports.ablation.forest_plot import Interval, forest_plot
from pocketmt.reports.classification import wording
from pocketmt.reports.html import render
from pocketmt.reports.tables import markdown_table, markdown_text

_WORDS_PER_LABEL = 12


class _Panel(NamedTuple):
    model: str
    results: list[TrialResult]
    plot: str | None


def write_labelled_report(summary: LabelledResult, path: Path) -> None:
    """Write the report as one HTML page, with its plots embedded."""
    sections = {table: _panels(summary, table) for table in wording.HEADINGS}
    page = render(
        "classification/report.html",
        summary=summary,
        name=Path(summary["file"]).name,
        sections=sections,
        words=_words_by_label(summary),
        wording=wording,
    )
    path.write_text(page, "utf-8")


def labelled_markdown(summary: LabelledResult) -> str:
    """Render the conclusions, plots and tables for Prefect's dashboard."""
    parts = [f"# Cleaning and {markdown_text(Path(summary['file']).name)}"]
    parts += map(markdown_text, wording.conclusions(summary))
    for panel in _panels(summary, "steps"):
        if panel.plot:
            parts.append(f"![{panel.model}]({panel.plot})")
    for heading, table in wording.tables(summary).items():
        parts += [f"## {heading}", markdown_table(table)]
    parts.append("## The most telling words")
    for label, words in _words_by_label(summary).items():
        parts.append(markdown_text(f"{label}: {' '.join(each['word'] for each in words)}"))
    return "\n\n".join(parts)


def _panels(summary: LabelledResult, table: str) -> list[_Panel]:
    return [
        _Panel(model, results, _plot(model, results) if table == "steps" else None)
        for model, results in wording.by_model(wording.results_of(summary, table)).items()
    ]


def _plot(model: str, results: list[TrialResult]) -> str | None:
    arms = [
        Interval(
            arm=result["arm"],
            gain=result["gain"],
            low=result["gain_low"],
            high=result["gain_high"],
            verdict=result["verdict"],
        )
        for result in results
        if result["gain"] is not None
    ]
    return forest_plot(arms, f"Points of accuracy gained\n{model}") if arms else None


def _words_by_label(summary: LabelledResult) -> dict[str, list[WordResult]]:
    words = summary["telling_words"]
    found = {label: [w for w in words if w["label"] == label] for label in summary["labels"]}
    return {label: own[:_WORDS_PER_LABEL] for label, own in found.items() if own}
