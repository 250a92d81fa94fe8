"""The run report's section on the vocabulary: text coverage against size."""

from dataclasses import dataclass

from pocketmt.reports.plots import BLUE, ORANGE, data_uri
from pocketmt.reports.run.record import RunRecord
from pocketmt.vocabulary.results import CoverageCurve

_BYTES_PER_WEIGHT = 2


@dataclass(frozen=True)
class SizeRow:
    """A possible vocabulary size for one side, and the share of training text that it covers."""

    side: str
    size: int
    share: float
    megabytes: float
    is_kept: bool
    """It is the size that the run used."""


@dataclass(frozen=True)
class Section:
    """The coverage plot, as a data URI, and the table beneath it."""

    plot: str
    sizes: list[SizeRow]


def section(record: RunRecord) -> Section:
    """Compute what vocabulary.html needs besides the run's record."""
    curves = record["vocabulary"]["coverage"]
    row_megabytes = record["embeddings"]["width"] * _BYTES_PER_WEIGHT / 1e6
    sizes = [
        SizeRow(side, size, share, size * row_megabytes, size == curve["kept"])
        for side, curve in curves.items()
        for size, share in _sizes_to_show(curve)
    ]
    return Section(_coverage_plot(curves, row_megabytes), sizes)


def _sizes_to_show(curve: CoverageCurve) -> list[tuple[int, float]]:
    """The size in use, and the smallest sizes that cover 90%, 95%, 99% and 100% of the text."""
    shares = {int(size): share for size, share in curve["points"]}
    reaching = (
        min(size for size, share in shares.items() if share >= wanted)
        for wanted in (0.9, 0.95, 0.99, 1)
    )
    return [(size, shares[size]) for size in sorted({*reaching, curve["kept"]})]


def _coverage_plot(curves: dict[str, CoverageCurve], row_megabytes: float) -> str:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(6.4, 2.8))
    axes = figure.subplots()
    for (side, curve), colour in zip(curves.items(), (BLUE, ORANGE), strict=False):
        shares = {int(size): share for size, share in curve["points"]}
        axes.plot(list(shares), list(shares.values()), color=colour, label=side)
        axes.plot(curve["kept"], shares[curve["kept"]], "o", color=colour)
    axes.set(xlabel="Tokens in the vocabulary", ylabel="Training text covered", ylim=(0.5, 1.02))
    axes.set_xlim(left=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    scale = (lambda size: size * row_megabytes, lambda megabytes: megabytes / row_megabytes)
    axes.secondary_xaxis("top", functions=scale).set_xlabel("Megabytes in float16")
    axes.spines["right"].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    return data_uri(figure)
