"""Try every cleaning step on clean Tatoeba, and compare arms that differ only by seed.

    POCKETMT_CORPORA=... python benchmarks/ablation_grid.py WORKSPACE

Arms are trained without augmentation, and cached in WORKSPACE. Exits with 1 unless removing stop
words hurts, and no seed does.
"""

import json
import subprocess
import sys
from pathlib import Path

from reference_data import corpora

from pocketmt.ablation.verdict import read_scores
from pocketmt.evaluation.significance import compare
from pocketmt.reports.ablation.wording import ablation_table, untried_sentences
from pocketmt.reports.run.record import RunRecord

STOP_WORDS = "remove_stop_words"


def ablate(workspace: Path, *settings: str) -> RunRecord:
    split = corpora() / "split"
    command = [
        *(sys.executable, "-m", "pocketmt_cli", "ablate", "--json", f"--workspace={workspace}"),
        f"--corpus={split / 'train.tsv.gz'}",
        *(f"--{name}={split / name}.tsv" for name in ("dev", "test")),
        "--set=augmentation.enabled=false",
        *(f"--set=ablation.{setting}" for setting in settings),
    ]
    return json.loads(subprocess.check_output(command))


def scores_files(workspace: Path, record: RunRecord) -> list[Path]:
    """Arm after arm, seed after seed, and the baseline first."""
    arms = (entry for entry in record["cache"] if entry.startswith("arm/"))
    return [workspace / "artifacts/cache" / entry / "scores.json" for entry in arms]


def seeds_are_not_told_apart(workspace: Path) -> bool:
    """Each way to deal an arm's four seeds into two arms, as an experiment of its own."""
    record = ablate(workspace, f"steps={STOP_WORDS}", "seeds=4")
    found = record["ablation"]
    assert found
    print(f"With four seeds: {found['baseline']} {found['arms']}")
    files, verdicts = scores_files(workspace, record), set()
    for name, four in (("baseline", files[:4]), (STOP_WORDS, files[4:])):
        for partner in four[1:]:
            half = [four[0], partner]
            rest = [file for file in four if file not in half]
            [result] = compare({0: read_scores(half), 1: read_scores(rest)}, [(0, 1)])
            print(f"{name} against itself: {result}")
            verdicts.add(result.verdict)
    return verdicts == {"no evidence"}


def main() -> None:
    workspace = Path(sys.argv[1]).resolve()
    found = ablate(workspace, "seeds=2")["ablation"]
    assert found
    table = ablation_table(found)
    for row in (table.header, ["---"] * len(table.header), *table.rows):
        print(f"| {' | '.join(row)} |")
    print(*untried_sentences(found), f"Baseline: {found['baseline']}", sep="\n")
    verdicts = {arm["arm"]: arm["verdict"] for arm in found["arms"]}
    same = seeds_are_not_told_apart(workspace)
    sys.exit(not (same and verdicts[STOP_WORDS] == "hurts"))


if __name__ == "__main__":
    main()
