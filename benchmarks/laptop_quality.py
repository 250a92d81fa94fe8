"""Train the laptop preset on the reference split, and hold it to its targets.

    POCKETMT_CORPORA=... python benchmarks/laptop_quality.py WORKSPACE [FLAGS OF RUN]...

Stages are cached in WORKSPACE, so only the first run trains. Exits with 1 if a target is missed.
"""

import argparse
from pathlib import Path

from command import pocketmt
from reference_data import split_flags
from targets import conclude


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    options, more = parser.parse_known_args()
    run = pocketmt("run", f"--workspace={options.workspace}", *split_flags(), *more)
    record = run.record

    test, stages = record["metrics"]["test"], record["stages"]
    print(
        f"{record['export']['precision']}: test BLEU {test['bleu']} {test['bleu_interval']}, "
        f"chrF {test['chrf']} {test['chrf_interval']}, in {record['release']['path']}"
    )
    print(", ".join(f"{name} {stage['seconds']:.0f} s" for name, stage in stages.items()))
    print(f"In all {run.seconds / 60:.1f} minutes, and {run.gigabytes:.2f} GB")
    over_greedy = record["evaluation"]["beam_over_greedy"]
    print(f"Search: {record['evaluation']['decoding']}, over greedy: {over_greedy}")
    precisions = {row["precision"]: row for row in record["export"]["precisions"]}
    for name, row in precisions.items():
        print(f"{name}: {row['bytes'] / 1e6:.2f} MB, dev chrF {row['chrf']}")

    targets = {
        "at most 4 epochs": record["training"]["epochs"] <= 4,
        "test BLEU of 45 or more": test["bleu"] >= 45,
        "beam search beats greedy": bool(over_greedy) and over_greedy["test"]["low"] > 0,
        "int8 within 3 MB": precisions["int8"]["bytes"] <= 3e6,
        "int8 within 0.3 dev chrF of float32": precisions["int8"]["chrf_loss"] <= 0.3,
    }
    if stages["ablate"]["status"] == stages["train"]["status"] == "ran":
        quicker = stages["ablate"]["seconds"] <= stages["train"]["seconds"]
        targets["ablation takes no longer than training"] = quicker
        targets["under 25 minutes"] = run.seconds < 25 * 60
        targets["under 4 GB"] = run.gigabytes < 4
    conclude(targets)


if __name__ == "__main__":
    main()
