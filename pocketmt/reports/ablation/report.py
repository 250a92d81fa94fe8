"""The ablation's report, as a self-contained page and as Markdown for the dashboard."""

from pathlib import Path

from pocketmt.ablation.results import AblationResult
from pocketmt.cleaning.registry import STEPS
from pocketmt.cleaning.results import EffectResult
from pocketmt.config.data import ProxySettings
from pocketmt.reports.ablation import wording
from pocketmt.reports.ablation.forest_plot import forest_plot
from pocketmt.reports.html import render
from pocketmt.reports.tables import markdown_table, markdown_text


def write_ablation_report(
    ablation: AblationResult, effects: dict[str, EffectResult], proxy: ProxySettings, folder: Path
) -> None:
    """Write report.html and dashboard.md."""
    trained = wording.trained_arms(ablation)
    plot = forest_plot(trained, "Gain in dev chrF") if trained else None
    page = render(
        "ablation/report.html",
        ablation=ablation,
        trained=trained,
        effects=effects,
        proxy=proxy,
        plot=plot,
        steps=STEPS,
        wording=wording,
    )
    (folder / "report.html").write_text(page, "utf-8")

    parts = [markdown_text(wording.cleaning_sentence(ablation))]
    if plot:
        parts += [f"![Each arm's gain]({plot})", markdown_table(wording.ablation_table(ablation))]
    parts += map(markdown_text, wording.untried_sentences(ablation))
    (folder / "dashboard.md").write_text("\n\n".join(parts), "utf-8")
