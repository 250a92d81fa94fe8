"""The rank stage: a table of several configs, ordered by dev chrF."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.evaluation.metrics import chrf_stats
from pocketmt.evaluation.results import MeasuredConfig, RankingResult, RankingRow
from pocketmt.storage.files import read_table, write_table

RANKING_FILE = "comparison.parquet"
RANKING = pa.schema(
    [
        *((name, pa.string()) for name in ("config", "architecture", "tokenizer", "precision")),
        *((name, pa.int64()) for name in ("parameters", "package_bytes", "steps")),
        *(
            (name, pa.float64())
            for name in (
                *("epochs", "training_seconds", "sentences_per_second"),
                *("dev_bleu", "dev_chrf", "test_bleu", "test_chrf"),
                *("gap", "gap_low", "gap_high"),
            )
        ),
    ]
)


def rank(configs: Sequence[MeasuredConfig], dev: Mapping[str, Path], out: Path) -> RankingResult:
    """Rank the configs, and write the table to `out`. `dev` has each one's dev translations."""
    tables = {name: read_table(path) for name, path in dev.items()}
    stats = {
        name: chrf_stats(table.translation.tolist(), table.target.tolist())
        for name, table in tables.items()
    }
    ranked = sorted(configs, key=lambda each: -stats[each["config"]].score)
    best = stats[ranked[0]["config"]]

    def row(config: MeasuredConfig) -> RankingRow:
        gap = stats[config["config"]].gain_over(best)
        metrics = config["metrics"]
        return {
            "config": config["config"],
            "architecture": config["architecture"],
            "tokenizer": config["tokenizer"],
            "precision": config["precision"],
            "parameters": config["parameters"],
            "package_bytes": config["package_bytes"],
            "steps": config["steps"],
            "epochs": config["epochs"],
            "training_seconds": config["training_seconds"],
            "sentences_per_second": config["sentences_per_second"],
            "dev_bleu": metrics["dev"]["bleu"],
            "dev_chrf": metrics["dev"]["chrf"],
            "test_bleu": metrics["test"]["bleu"],
            "test_chrf": metrics["test"]["chrf"],
            "gap": gap.value,
            "gap_low": gap.low,
            "gap_high": gap.high,
        }

    rows = list(map(row, ranked))
    write_table(out / RANKING_FILE, pd.DataFrame(rows), RANKING)
    return {"comparison": rows}
