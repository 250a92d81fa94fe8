"""The run report's section on the vocabulary: what reached training, and coverage against size."""

from dataclasses import dataclass

from pocketmt.reports.html import percent
from pocketmt.reports.plots import BLUE, ORANGE, data_uri
from pocketmt.reports.run.record import RunRecord
from pocketmt.vocabulary.results import CoverageCurve, LeftOutList, VocabularyResult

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
class EncodedText:
    """How the general rows or the domain's were encoded."""

    name: str
    sentence: str
    tokens_per_word: dict[str, float]
    left_out: LeftOutList | None


@dataclass(frozen=True)
class Section:
    """The encoded texts, the coverage plot as a data URI, and the table beneath it."""

    texts: list[EncodedText]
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
    results = {"general": record["vocabulary"], "domain": record.get("domain_vocabulary")}
    left_out = record.get("left_out", {})
    texts = [
        EncodedText(name, encoding_sentence(each), each["tokens_per_word"], left_out.get(name))
        for name, each in results.items()
        if each
    ]
    return Section(texts, _coverage_plot(curves, row_megabytes), sizes)


def encoding_sentence(result: VocabularyResult) -> str:
    """Say how many rows were split, and how much of the text was left out and why."""
    total, words = result["rows"] + result["left_out"], result["words"] + result["words_left_out"]
    text = f"{result['rows']:,} of {total:,} rows are trained on."
    if result["split"]:
        text += f" {result['split']:,} long ones were split into sentences."
    reasons = {
        f"longer than text.max_length={result['max_length']}": result["too_long"],
        "twins of a held-out sentence": result["twins"],
    }
    if found := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
        share = percent(result["words_left_out"] / words)
        text += f" Rows or parts left out, with {share} of the words: {' and '.join(found)}."
    return text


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
