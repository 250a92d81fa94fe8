"""The ablate stage's last part: compare the arms, and pass the winner's training set on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.ablation.cleaned import write_cleaned
from pocketmt.evaluation.metrics import Difference, chrf, chrf_difference
from pocketmt.store import Summary, read_table, write_table
from pocketmt.text.cleaning import RELEASABLE, rewrites_among, rows_touched

BASELINE = "baseline"
ARMS = pa.schema(
    [
        ("arm", pa.string()),
        ("rows_touched", pa.int64()),
        ("chrf", pa.float64()),
        ("gain", pa.float64()),
        ("gain_low", pa.float64()),
        ("gain_high", pa.float64()),
        ("verdict", pa.string()),
    ]
)


def judge(gain: Difference, min_gain: float) -> str:
    """The interval covers the choice of sentences; `min_gain` stands in for the seed."""
    if gain.low > 0 and gain.value >= min_gain:
        return "helps"
    if gain.high < 0 and gain.value <= -min_gain:
        return "hurts"
    return "no evidence"


def choose_cleaning(
    train: Path,
    arms: Mapping[str, Path],
    forced: Sequence[str],
    min_gain: float,
    language: str,
    out: Path,
) -> Summary:
    """`arms` holds the dev translations of the baseline and of each step; it may be empty."""
    results = _compare(read_table(train), arms, min_gain, language) if arms else []
    helpful = [each for each in results if each["verdict"] == "helps" and each["arm"] in RELEASABLE]
    winners = [max(helpful, key=lambda result: result["gain"])["arm"]] if helpful else []
    chosen = [*forced, *winners]
    write_table(out / "arms.parquet", pd.DataFrame(results, columns=ARMS.names), ARMS)
    return {
        "arms": results,
        "forced": list(forced),
        "chosen": chosen,
        "rewrites": rewrites_among(chosen),
        "rows": write_cleaned(train, chosen, language, out / "train.parquet"),
    }


def _compare(
    train: pd.DataFrame, arms: Mapping[str, Path], min_gain: float, language: str
) -> list[Summary]:
    baseline = read_table(arms[BASELINE])
    references = baseline.target.tolist()
    results = []
    for name, table in arms.items():
        translations = read_table(table).translation.tolist()
        gain = chrf_difference(translations, baseline.translation.tolist(), references)
        results.append(
            {
                "arm": name,
                "rows_touched": 0 if name == BASELINE else rows_touched(train, name, language),
                "chrf": round(chrf(translations, references), 2),
                "gain": gain.value,
                "gain_low": gain.low,
                "gain_high": gain.high,
                "verdict": BASELINE if name == BASELINE else judge(gain, min_gain),
            }
        )
    return results
