"""A finished run, as a self-contained page and as Markdown for the dashboard."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from pocketmt.evaluation.attention import CAUTION, AttentionMap
from pocketmt.release.history import History
from pocketmt.release.record import Lineage, Record
from pocketmt.release.results import ReleaseResult
from pocketmt.reports.ablation import wording as ablation_wording
from pocketmt.reports.html import render
from pocketmt.reports.run import advice, figures, scoreboard, vocabulary, wording
from pocketmt.reports.run.record import RunRecord
from pocketmt.reports.tables import markdown_table, markdown_text
from pocketmt.storage.files import atomic_file
from pocketmt.training.results import TrainingResult


def write_run_report(
    record: RunRecord,
    lineage: Lineage,
    earlier: Record | None,
    history: History | None,
    attention: Sequence[AttentionMap],
    plots: Mapping[str, str | None],
    path: Path,
) -> None:
    """Write a retraining run's HTML report to `path`.

    `earlier` is the release that was current before this run. `plots` has the data URIs of the
    `training`, `adaptation` and `history` plots.
    """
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
        sources_link=Path(record["test_sources"]).name,
        plots={
            **plots,
            "search": figures.search_curves(record["evaluation"]),
            "confidence": figures.coverage_curve(record["confidence"]),
            "size": figures.size_curve(record["export"]),
        },
        vocabulary=vocabulary.section(record),
        ablation_wording=ablation_wording,
        advice=advice,
        scoreboard=scoreboard,
        wording=wording,
    )
    with atomic_file(path) as scratch:
        scratch.write_text(page, "utf-8")


def training_markdown(training: TrainingResult, curve: str) -> str:
    """The dashboard's summary of training. `curve` is the data URI of the loss plot."""
    return f"{wording.training_sentence(training)}\n\n![Training and dev loss]({curve})"


def scores_markdown(record: RunRecord) -> str:
    """The dashboard's tables of scores, behaviour checks and weight precisions."""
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
    leading = scoreboard.scoreboard_markdown(record["scoreboard"])
    return "\n\n".join([leading, *map(markdown_text, sentences), *map(markdown_table, tables)])


def verdict_markdown(release: ReleaseResult) -> str:
    """The dashboard's account of the gate's decision."""
    sentences = [
        wording.verdict_sentence(release),
        *wording.comparison_sentences(release),
        f"Bundle: {release['path']}",
    ]
    return "\n\n".join(map(markdown_text, sentences))
