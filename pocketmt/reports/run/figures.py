"""The run report's plots, each as a picture's address."""

from collections.abc import Mapping
from math import log2

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pocketmt.release.history import History
from pocketmt.reports.plots import BLUE, GREY, ORANGE, data_uri
from pocketmt.storage.files import Summary

_STATUS_STYLES = {
    "current": ("o", ORANGE),
    "superseded": ("o", BLUE),
    "held": ("s", GREY),
    "withdrawn": ("v", GREY),
    "rejected": ("x", GREY),
}


def training_curve(training: Summary) -> str:
    figure, [axes] = _panels(1)
    epochs = [entry["epoch"] for entry in training["history"]]
    curves = (("train_loss", "training (label-smoothed)", BLUE), ("dev_loss", "dev", ORANGE))
    for name, label, colour in curves:
        losses = [entry[name] for entry in training["history"]]
        axes.plot(epochs, losses, marker="o", markersize=3, label=label, color=colour)
    axes.set(xlabel="Epoch", ylabel="Loss a token")
    axes.legend(frameon=False)
    return data_uri(figure)


def search_curves(evaluation: Summary) -> str | None:
    """Dev chrF against width at the chosen alpha, and against alpha where that was varied."""
    trials, chosen = evaluation["trials"], evaluation["decoding"]
    if len(trials) == 1:
        return None
    varied = next((each["beam"] for each in trials if each["alpha"] != chosen["alpha"]), None)
    sweeps = [("beam", f"Beam width, at α {chosen['alpha']:g}", "alpha", chosen["alpha"])]
    if varied:
        sweeps.append(("alpha", f"α, at beam {varied}", "beam", varied))

    figure, panels = _panels(len(sweeps))
    greedy = trials[0]["chrf"]
    for axes, (name, label, fixed, value) in zip(panels, sweeps, strict=True):
        points = [each for each in trials if each[fixed] == value]
        places = [each["alpha"] if name == "alpha" else log2(each["beam"]) for each in points]
        axes.axhline(greedy, color=GREY, linestyle="--", linewidth=1, label="greedy")
        axes.plot(places, [each["chrf"] for each in points], marker="o", color=BLUE)
        lows, highs = ([greedy + each[end] for each in points] for end in ("low", "high"))
        axes.vlines(places, lows, highs, color=BLUE, alpha=0.4, label="95% interval of the gain")
        for place, each in zip(places, points, strict=True):
            if each[name] == chosen[name]:
                axes.plot(place, each["chrf"], "o", markersize=9, color=ORANGE, label="chosen")
        axes.set_xticks(places, [f"{each[name]:g}" for each in points])
        axes.set_xlabel(label)
    panels[0].set_ylabel("Dev chrF")
    figure.legend(
        *panels[0].get_legend_handles_labels(), frameon=False, ncols=3, loc="outside upper center"
    )
    return data_uri(figure)


def size_curve(export: Summary) -> str:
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


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(3.2 + 3.2 * count, 2.9), layout="constrained")
    panels = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels
