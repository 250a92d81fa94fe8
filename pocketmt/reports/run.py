"""A finished run, as a self-contained page and as Markdown for the dashboard."""

from pathlib import Path

from pocketmt.reports import wording
from pocketmt.reports.html import markdown_text, render
from pocketmt.reports.plots import BLUE, ORANGE, data_uri
from pocketmt.store import Summary


def write_run_report(record: Summary, curve: str, path: Path) -> None:
    page = render("run.html", run=record, curve=curve, wording=wording)
    path.write_text(page, "utf-8")


def training_curve(training: Summary) -> str:
    """The losses as a picture's address."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 2.8))
    axes = figure.subplots()
    epochs = [entry["epoch"] for entry in training["history"]]
    curves = (("train_loss", "training (label-smoothed)", BLUE), ("dev_loss", "dev", ORANGE))
    for name, label, colour in curves:
        losses = [entry[name] for entry in training["history"]]
        axes.plot(epochs, losses, marker="o", markersize=3, label=label, color=colour)
    axes.set(xlabel="Epoch", ylabel="Loss a token")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return data_uri(figure)


def markdown_table(table: wording.Table) -> str:
    def line(cells: tuple[str, ...]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    rule = "|" + " --- |" * len(table.header)
    return "\n".join([line(table.header), rule, *map(line, table.rows)])


def ablation_markdown(ablation: Summary) -> str:
    conclusion = markdown_text(wording.cleaning_sentence(ablation))
    return f"{conclusion}\n\n{markdown_table(wording.ablation_table(ablation))}"


def training_markdown(training: Summary, curve: str) -> str:
    return (
        f"{training['steps']:,} steps, {training['epochs']} epochs. The weights of step "
        f"{training['best_step']:,} are kept, with a dev loss of {training['dev_loss']:.3f}.\n\n"
        f"![Training and dev loss]({curve})"
    )


def scores_markdown(metrics: Summary, export: Summary) -> str:
    tables = (wording.scores_table(metrics), wording.precision_table(export))
    return "\n\n".join(["From the saved Core ML packages.", *map(markdown_table, tables)])


def verdict_markdown(release: Summary) -> str:
    sentences = [
        wording.verdict_sentence(release),
        *map(wording.comparison_sentence, release["comparisons"]),
        f"Bundle: {release['path']}",
    ]
    return "\n\n".join(map(markdown_text, sentences))
