"""The experiment on labelled text, as a self-contained page and as Markdown for the dashboard."""

from pathlib import Path

from pocketmt.reports.ablation.forest_plot import forest_plot
from pocketmt.reports.classification import wording
from pocketmt.reports.html import render
from pocketmt.reports.tables import markdown_table, markdown_text
from pocketmt.storage.files import Summary

_WORDS_OF_A_LABEL = 12


def write_labelled_report(summary: Summary, path: Path) -> None:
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


def labelled_markdown(summary: Summary) -> str:
    parts = [f"# Cleaning and {markdown_text(Path(summary['file']).name)}"]
    parts += map(markdown_text, wording.conclusions(summary))
    for panel in _panels(summary, "steps"):
        if panel["plot"]:
            parts.append(f"![{panel['model']}]({panel['plot']})")
    for heading, table in wording.tables(summary).items():
        parts += [f"## {heading}", markdown_table(table)]
    parts.append("## The most telling words")
    for label, words in _words_by_label(summary).items():
        parts.append(markdown_text(f"{label}: {' '.join(each['word'] for each in words)}"))
    return "\n\n".join(parts)


def _panels(summary: Summary, table: str) -> list[Summary]:
    return [
        {"model": model, "results": results, "plot": table == "steps" and _plot(model, results)}
        for model, results in wording.by_model(wording.results_of(summary, table)).items()
    ]


def _plot(model: str, results: list[Summary]) -> str | None:
    arms = [
        result | {"low": result["gain_low"], "high": result["gain_high"]}
        for result in results
        if result["gain"] is not None
    ]
    return forest_plot(arms, f"Points of accuracy gained\n{model}") if arms else None


def _words_by_label(summary: Summary) -> dict[str, list[Summary]]:
    words = summary["telling_words"]
    found = {label: [w for w in words if w["label"] == label] for label in summary["labels"]}
    return {label: own[:_WORDS_OF_A_LABEL] for label, own in found.items() if own}
