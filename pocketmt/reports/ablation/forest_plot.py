"""The forest plot: each arm's gain and interval, against the line of no difference."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from pocketmt.reports.plots import GREY, data_uri

_COLOURS = {"helps": "#1c7549", "hurts": "#b3261e"}


class Interval(TypedDict):
    """The keys of an arm's result that the plot draws."""

    arm: str
    gain: float | None
    low: float | None
    high: float | None
    verdict: str


def forest_plot(arms: Sequence[Interval], axis_label: str) -> str:
    """Draw the arms, which must all have a gain. Return the image as a data URI."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.6, 0.7 + 0.3 * len(arms)))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=1)
    for row, arm in enumerate(arms):
        colour = _COLOURS.get(arm["verdict"], "#5c6775")
        low, gain, high = arm["low"], arm["gain"], arm["high"]
        assert low is not None and gain is not None and high is not None
        axes.plot([low, high], [row, row], color=colour, linewidth=2)
        axes.plot(gain, row, marker="o", color=colour)
        beside = axes.get_yaxis_transform()
        axes.text(1.03, row, arm["verdict"], color=colour, va="center", transform=beside)
    axes.set_yticks(range(len(arms)), [_shorten(arm["arm"]) for arm in arms], parse_math=False)
    axes.set(xlabel=axis_label, ylim=(len(arms) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color="#eef0f3")
    axes.spines[["top", "right", "left"]].set_visible(False)
    return data_uri(figure)


def _shorten(name: str, width: int = 46) -> str:
    return name if len(name) <= width else f"{name[: width - 1]}…"
