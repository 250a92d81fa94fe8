"""A comparison of configs, for the terminal and the dashboard."""

from collections.abc import Sequence

from pocketmt.reports.tables import Table
from pocketmt.storage.files import Summary


def ranking_tables(rows: Sequence[Summary]) -> tuple[Table, Table]:
    """Quality, and then cost."""
    quality = [
        (
            row["config"],
            *(f"{row[name]:.1f}" for name in ("dev_bleu", "dev_chrf")),
            "best" if row is rows[0] else _gap(row),
            *(f"{row[name]:.1f}" for name in ("test_bleu", "test_chrf")),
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


def ranking_sentence(rows: Sequence[Summary]) -> str:
    best, *others = rows
    close = [row["config"] for row in others if row["gap_high"] >= 0]
    but = f", but dev cannot tell it from {' or '.join(close)}" if close else ""
    return (
        f"{best['config']} has the best dev chrF{but}. Choose on dev, and only report test. "
        "Each config was trained once, so the intervals leave out the luck of the seed."
    )


def _gap(row: Summary) -> str:
    return f"{row['gap']:+.1f} ({row['gap_low']:+.1f} to {row['gap_high']:+.1f})"
