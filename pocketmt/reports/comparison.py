"""A comparison of configs, for the terminal and the dashboard."""

from collections.abc import Sequence

from pocketmt.evaluation.results import RankingRow
from pocketmt.reports.tables import Table


def ranking_tables(rows: Sequence[RankingRow]) -> tuple[Table, Table]:
    """A table of the configs' scores, and one of their size and speed."""
    quality = [
        (
            row["config"],
            f"{row['dev_bleu']:.1f}",
            f"{row['dev_chrf']:.1f}",
            "best" if row is rows[0] else _gap(row),
            f"{row['test_bleu']:.1f}",
            f"{row['test_chrf']:.1f}",
        )
        for row in rows
    ]
    cost = [
        (
            row["config"],
            f"{row['architecture']}, {row['tokenizer']}",
            f"{row['parameters']:,}",
            f"{row['package_bytes'] / 1e6:.2f} MB, {row['precision']}",
            f"{row['epochs']:.2f} epochs, {row['training_seconds']:,.0f} s",
            f"{row['sentences_per_second']:,.0f}",
        )
        for row in rows
    ]
    scores = ("Dev BLEU", "Dev chrF", "Gap (95% interval)", "Test BLEU", "Test chrF")
    costs = ("Model", "Parameters", "Packages", "Training", "Sentences/s")
    return Table(("Config", *scores), quality), Table(("Config", *costs), cost)


def ranking_sentence(rows: Sequence[RankingRow]) -> str:
    """Name the best config, and any that are not significantly worse."""
    best, *others = rows
    close = [row["config"] for row in others if row["gap_high"] >= 0]
    but = f", but is not significantly ahead of {' or '.join(close)}" if close else ""
    return (
        f"{best['config']} has the best dev chrF{but}. Choose on dev, and only report test. "
        "Each config was trained once, so the intervals exclude variance between seeds."
    )


def _gap(row: RankingRow) -> str:
    return f"{row['gap']:+.1f} ({row['gap_low']:+.1f} to {row['gap_high']:+.1f})"
