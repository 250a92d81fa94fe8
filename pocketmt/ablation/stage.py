"""The last task of the ablate stage: write the table of arms and the chosen training set."""

import shutil
from pathlib import Path
from typing import cast

import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.ablation.results import AblationResult, Findings
from pocketmt.ablation.verdict import FORMAT_VERSION, NOT_TRIED
from pocketmt.cleaning.registry import STEPS, rewrites_among
from pocketmt.cleaning.results import EffectResult
from pocketmt.storage.files import read_versioned, write_table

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
) -> tuple[AblationResult, dict[str, EffectResult]]:
    """Write arms.parquet and copy the cleaned rows. Return the result, and each arm's effect."""
    found = cast(Findings, read_versioned(findings, FORMAT_VERSION))
    for name in ("train.parquet", "dropped.parquet"):
        shutil.copyfile(cleaned / name, out / name)
    rows = [{**_counts(found["effects"].get(arm["arm"])), **arm} for arm in found["arms"]]
    write_table(out / "arms.parquet", {n: [row.get(n) for row in rows] for n in ARMS.names}, ARMS)

    judged = [arm for arm in found["arms"] if arm["verdict"] != NOT_TRIED]
    tried = {*found["forced"], *(step for arm in judged for step in arm["steps"])}
    summary: AblationResult = {
        "chosen": found["chosen"],
        "forced": found["forced"],
        "baseline": found["baseline"],
        "arms": found["arms"],
        "rewrites": rewrites_among(found["chosen"]),
        "rows": pq.read_metadata(out / "train.parquet").num_rows,
        "not_tried": [step for step in STEPS if step not in tried],
        "reused_from": reused_from,
    }
    return summary, found["effects"]


def _counts(effect: EffectResult | None) -> dict[str, object]:
    if effect is None:
        return {}
    return {**effect, "negations_deleted": sum(effect["negations_deleted"].values())}
