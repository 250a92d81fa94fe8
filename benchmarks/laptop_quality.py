"""Train the laptop preset on the reference split, and hold it to its targets.

    POCKETMT_CORPORA=... python benchmarks/laptop_quality.py WORKSPACE

Stages are cached in WORKSPACE, so only the first run trains. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from pocketmt.store import Summary


def run(workspace: Path, precision: str) -> Summary:
    split = Path(os.environ["POCKETMT_CORPORA"]) / "split"
    command = [
        *(sys.executable, "-m", "pocketmt", "run", "--json", f"--workspace={workspace}"),
        f"--corpus={split / 'train.tsv.gz'}",
        *(f"--{name}={split / name}.tsv" for name in ("dev", "test")),
        *("--set=ablation.enabled=false", f"--set=export.precision={precision}"),
    ]
    return json.loads(subprocess.check_output(command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    workspace = parser.parse_args().workspace
    float16, auto = run(workspace, "float16"), run(workspace, "auto")

    for record in (float16, auto):
        test = record["metrics"]["test"]
        print(
            f"{record['export']['precision']}: test BLEU {test['bleu']} {test['bleu_interval']}, "
            f"chrF {test['chrf']} {test['chrf_interval']}, in {record['release']['path']}"
        )
    precisions = {row["precision"]: row for row in auto["export"]["precisions"]}
    for name, row in precisions.items():
        print(f"{name}: {row['bytes'] / 1e6:.2f} MB, dev chrF {row['chrf']}")

    targets = {
        f"at most 4 epochs ({auto['training']['epochs']})": auto["training"]["epochs"] <= 4,
        "test BLEU of 45 or more": all(r["metrics"]["test"]["bleu"] >= 45 for r in (float16, auto)),
        "int8 within 3 MB": precisions["int8"]["bytes"] <= 3e6,
        "int8 within 0.3 dev chrF of float32": precisions["int8"]["chrf_loss"] <= 0.3,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
