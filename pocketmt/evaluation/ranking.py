"""Several configs side by side, ranked by dev chrF."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.evaluation.metrics import chrf_tally
from pocketmt.storage.files import Summary, read_table, write_table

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


def rank(configs: Sequence[Summary], dev: Mapping[str, Path], out: Path) -> Summary:
    """`dev` has each config's translations. A gap is dev chrF less the best's, with its interval.

    Each of `configs` has a `config` name, `metrics`, and the other columns of `RANKING`.
    """
    tables = {name: read_table(path) for name, path in dev.items()}
    tallies = {
        name: chrf_tally(table.translation.tolist(), table.target.tolist())
        for name, table in tables.items()
    }
    ranked = sorted(configs, key=lambda each: -tallies[each["config"]].score)
    best = tallies[ranked[0]["config"]]

    def row(config: Summary) -> Summary:
        gap = tallies[config["config"]].above(best)
        scores = {
            f"{name}_{metric}": found[metric]
            for name, found in config["metrics"].items()
            for metric in ("bleu", "chrf")
        }
        values = config | scores | {"gap": gap.value, "gap_low": gap.low, "gap_high": gap.high}
        return {name: values[name] for name in RANKING.names}

    rows = list(map(row, ranked))
    write_table(out / RANKING_FILE, pd.DataFrame(rows), RANKING)
    return {"comparison": rows}
