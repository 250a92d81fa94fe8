"""A finished run, as a self-contained page and as Markdown for the dashboard."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from pocketmt.evaluation.attention import CAUTION
from pocketmt.release.history import History
from pocketmt.release.record import Lineage, Record
from pocketmt.reports.ablation import wording as ablation_wording
from pocketmt.reports.html import render
from pocketmt.reports.run import advice, figures, vocabulary, wording
from pocketmt.reports.tables import markdown_table, markdown_text
from pocketmt.storage.files import Summary, atomic_file


def write_run_report(
    record: Summary,
    lineage: Lineage,
    earlier: Record | None,
    history: History | None,
    attention: Sequence[Summary],
    plots: Mapping[str, str | None],
    path: Path,
) -> None:
    """`earlier` is the release that was current when this one came to the gate."""
    ablation = record["ablation_report"]
    page = render(
        "run/report.html",
        run=record,
        scores=wording.scores_table(record["metrics"] | record["test_sets"]),
        settings=yaml.safe_dump(record["settings"], allow_unicode=True, sort_keys=False),
        lineage=lineage,
        earlier=earlier,
        history=history,
        attention=attention,
        caution=CAUTION,
        ablation_link=ablation and Path(ablation).relative_to(path.parent).as_posix(),
        plots={
            **plots,
            "search": figures.search_curves(record["evaluation"]),
            "size": figures.size_curve(record["export"]),
        },
        vocabulary=vocabulary.section(record),
        ablation_wording=ablation_wording,
        advice=advice,
        wording=wording,
    )
    with atomic_file(path) as scratch:
        scratch.write_text(page, "utf-8")


def training_markdown(training: Summary, curve: str) -> str:
    return f"{wording.training_sentence(training)}\n\n![Training and dev loss]({curve})"


def scores_markdown(record: Summary) -> str:
    sentences = (
        "From the saved Core ML packages.",
        wording.search_sentence(record["evaluation"]),
        wording.errors_sentence(record["evaluation"]),
        *wording.left_out_sentences(record["test_sets"]),
    )
    tables = (
        wording.scores_table(record["metrics"] | record["test_sets"]),
        wording.behaviour_table(record["behaviour"]),
        wording.precision_table(record["export"]),
    )
    return "\n\n".join([*map(markdown_text, sentences), *map(markdown_table, tables)])


def verdict_markdown(release: Summary) -> str:
    sentences = [
        wording.verdict_sentence(release),
        *wording.comparison_sentences(release),
        f"Bundle: {release['path']}",
    ]
    return "\n\n".join(map(markdown_text, sentences))
