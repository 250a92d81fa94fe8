"""The run report's section on tokens: coverage against size, and where unknown words went."""

from pocketmt.reports.plots import BLUE, ORANGE, data_uri
from pocketmt.storage.files import Summary

_BYTES_A_WEIGHT = 2


def section(record: Summary) -> Summary:
    """What vocabulary.html needs beside the run's record."""
    curves = record["vocabulary"]["coverage"]
    row_megabytes = record["embeddings"]["width"] * _BYTES_A_WEIGHT / 1e6
    sizes = [
        {"side": side, "size": size, "share": share, "megabytes": size * row_megabytes}
        | {"is_kept": size == curve["kept"]}
        for side, curve in curves.items()
        for size, share in _landmarks(curve)
    ]
    return {"plot": _coverage_plot(curves, row_megabytes), "sizes": sizes}


def _landmarks(curve: Summary) -> list[tuple[int, float]]:
    """The size that was kept, and the first to reach each of a few shares."""
    shares = dict(curve["points"])
    reaching = (
        min(size for size, share in shares.items() if share >= wanted)
        for wanted in (0.9, 0.95, 0.99, 1)
    )
    return [(size, shares[size]) for size in sorted({*reaching, curve["kept"]})]


def _coverage_plot(curves: Summary, row_megabytes: float) -> str:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(6.4, 2.8))
    axes = figure.subplots()
    for (side, curve), colour in zip(curves.items(), (BLUE, ORANGE), strict=False):
        shares = dict(curve["points"])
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
