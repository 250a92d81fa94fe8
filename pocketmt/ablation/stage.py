"""The ablate stage's last part: the table of arms, and the training set that goes on."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.ablation.verdict import FORMAT_VERSION, PASSED_OVER
from pocketmt.cleaning.registry import STEPS, rewrites_among
from pocketmt.storage.files import Summary, read_versioned, write_table

ARMS = pa.schema(
    [
        ("arm", pa.string()),
        ("steps", pa.list_(pa.string())),
        ("against", pa.list_(pa.string())),
        ("share_changed", pa.float64()),
        ("chrf", pa.float64()),
        ("chrf_by_seed", pa.list_(pa.float64())),
        *((name, pa.float64()) for name in ("gain", "low", "high", "detectable")),
        ("verdict", pa.string()),
        *((name, pa.int64()) for name in ("rows", "rows_touched", "tokens", "tokens_touched")),
        ("negations_deleted", pa.int64()),
        ("words_merged", pa.int64()),
    ]
)


def conclude(
    findings: Path, cleaned: Path, reused_from: str | None, out: Path
) -> tuple[Summary, Summary]:
    """The summary, and for the report each arm's effect on the text."""
    found = read_versioned(findings, FORMAT_VERSION)
    for name in ("train.parquet", "dropped.parquet"):
        shutil.copyfile(cleaned / name, out / name)
    rows = [_counts(found["effects"].get(arm["arm"])) | arm for arm in found["arms"]]
    write_table(out / "arms.parquet", {n: [row.get(n) for row in rows] for n in ARMS.names}, ARMS)

    judged = [arm for arm in found["arms"] if arm["verdict"] != PASSED_OVER]
    tried = {*found["forced"], *(step for arm in judged for step in arm["steps"])}
    summary = {name: found[name] for name in ("chosen", "forced", "baseline", "arms")} | {
        "rewrites": rewrites_among(found["chosen"]),
        "rows": pq.read_metadata(out / "train.parquet").num_rows,
        "not_tried": [step for step in STEPS if step not in tried],
        "reused_from": reused_from,
    }
    return summary, found["effects"]


def _counts(effect: Summary | None) -> Summary:
    if effect is None:
        return {}
    return effect | {"negations_deleted": sum(effect["negations_deleted"].values())}
