"""The run report's plots, each returned as a data URI."""

from collections.abc import Callable, Collection, Mapping
from math import log2

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pocketmt.evaluation.results import ConfidenceResult, EvaluationResult, TrialResult
from pocketmt.export.results import ExportResult
from pocketmt.release.history import History
from pocketmt.reports.plots import BLUE, GREY, ORANGE, data_uri
from pocketmt.training.results import TrainingResult

_STATUS_STYLES = {
    "current": ("o", ORANGE),
    "superseded": ("o", BLUE),
    "held": ("s", GREY),
    "withdrawn": ("v", GREY),
    "rejected": ("x", GREY),
}


def training_curve(training: TrainingResult) -> str:
    """Training and dev loss by epoch."""
    figure, [axes] = _panels(1)
    history = training["history"]
    epochs = [entry["epoch"] for entry in history]
    for losses, label, colour in (
        ([entry["train_loss"] for entry in history], "training (label-smoothed)", BLUE),
        ([entry["dev_loss"] for entry in history], "dev", ORANGE),
    ):
        axes.plot(epochs, losses, marker="o", markersize=3, label=label, color=colour)
    axes.set(xlabel="Epoch", ylabel="Loss per token")
    axes.legend(frameon=False)
    return data_uri(figure)


def coverage_curve(confidence: ConfidenceResult) -> str:
    """Test chrF against the share of translations that are shown, the most confident first."""
    figure, [axes] = _panels(1)
    shown, chrf = zip(*((100 * x["shown"], x["chrf"]) for x in confidence["curve"]), strict=True)
    axes.plot(shown, chrf, marker="o", markersize=3, color=BLUE, label="the most confident")
    if point := confidence["reliable"]:
        where = 100 * point["shown"], point["chrf"]
        axes.plot(*where, "o", markersize=9, color=ORANGE, label="those marked reliable")
    axes.set(xlabel="Translations shown (%)", ylabel="Their chrF")
    axes.legend(frameon=False)
    return data_uri(figure)


def search_curves(evaluation: EvaluationResult) -> str | None:
    """Dev chrF against beam width, and against alpha if it was swept. None for a single trial."""
    trials, chosen = evaluation["trials"], evaluation["decoding"]
    if len(trials) == 1:
        return None
    beam, alpha = chosen["beam"], chosen["alpha"]
    swept_beam = next((each["beam"] for each in trials if each["alpha"] != alpha), None)
    figure, panels = _panels(2 if swept_beam else 1)
    greedy = trials[0]["chrf"]

    by_beam = {each["beam"]: each for each in trials if each["alpha"] == alpha}
    _plot_sweep(panels[0], by_beam.items(), log2, beam, greedy)
    panels[0].set_xlabel(f"Beam width, at α {alpha:g}")
    if swept_beam:
        by_alpha = {each["alpha"]: each for each in trials if each["beam"] == swept_beam}
        _plot_sweep(panels[1], by_alpha.items(), float, alpha, greedy)
        panels[1].set_xlabel(f"α, at beam {swept_beam}")
    panels[0].set_ylabel("Dev chrF")
    figure.legend(
        *panels[0].get_legend_handles_labels(), frameon=False, ncols=3, loc="outside upper center"
    )
    return data_uri(figure)


def size_curve(export: ExportResult) -> str:
    """Dev chrF against package size, with a point for each weight precision."""
    figure, [axes] = _panels(1)
    rows = export["precisions"]
    axes.plot([row["bytes"] / 1e6 for row in rows], [row["chrf"] for row in rows], color=GREY)
    for index, row in enumerate(rows):
        point = (row["bytes"] / 1e6, row["chrf"])
        axes.plot(*point, "o", color=ORANGE if row["precision"] == export["precision"] else BLUE)
        offset = (4, 7 if index % 2 else -13)
        axes.annotate(row["precision"], point, offset, textcoords="offset points", fontsize=9)
    axes.margins(x=0.12, y=0.3)
    axes.ticklabel_format(useOffset=False)
    axes.set(xlabel="Both packages, MB", ylabel="Dev chrF", xlim=(0, None))
    return data_uri(figure)


def history_chart(history: History, statuses: Mapping[int, str]) -> str:
    """Each release's chrF on one set. The line joins those that have been current."""
    figure, [axes] = _panels(1)
    scores = dict(sorted(history.chrf.items()))
    shipped = [each for each in scores if statuses[each] in ("superseded", "current")]
    axes.plot(shipped, [scores[each] for each in shipped], color=BLUE, linewidth=1)
    for status, (marker, colour) in _STATUS_STYLES.items():
        if versions := [each for each in scores if statuses[each] == status]:
            axes.plot(
                versions, [scores[each] for each in versions], marker, color=colour, label=status
            )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Release", ylabel=f"chrF on dev of release {history.dev_set}")
    figure.legend(frameon=False, ncols=5, loc="outside upper center")
    return data_uri(figure)


def _plot_sweep(
    axes: Axes,
    trials: Collection[tuple[float, TrialResult]],
    scale: Callable[[float], float],
    chosen: float,
    greedy: float,
) -> None:
    """Plot chrF against the value of the swept setting. `scale` maps a value to its x position."""
    xs = [scale(value) for value, _ in trials]
    axes.axhline(greedy, color=GREY, linestyle="--", linewidth=1, label="greedy")
    axes.plot(xs, [each["chrf"] for _, each in trials], marker="o", color=BLUE)
    lows = [greedy + each["low"] for _, each in trials]
    highs = [greedy + each["high"] for _, each in trials]
    axes.vlines(xs, lows, highs, color=BLUE, alpha=0.4, label="95% interval of the gain")
    for value, each in trials:
        if value == chosen:
            axes.plot(scale(value), each["chrf"], "o", markersize=9, color=ORANGE, label="chosen")
    axes.set_xticks(xs, [f"{value:g}" for value, _ in trials])


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(3.2 + 3.2 * count, 2.9), layout="constrained")
    panels = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels
