"""The whole pipeline on as many pairs as the reference split has, and on ten times as many.

    POCKETMT_CORPORA=... python benchmarks/scale.py FOLDER

Each pair is a training pair with a very short one after it, so that nearly all are different.
One in ten also gets a made-up name, so that the vocabulary grows with the corpus. Trainings
count steps and cost the same at any size, so they are cut short, or they would hide the growth.
Exits with 1 if a target is missed.
"""

import random
import sys
from pathlib import Path

import pandas as pd
from command import Measured, pocketmt, set_flags
from reference_data import split_flags, split_pairs, write_pairs
from targets import conclude

TIMES = 10
SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]
SHORT_TRAININGS = {
    "ablation.proxy.steps": 20,
    "ablation.proxy.width": 16,
    "model.width": 32,
    "model.encoder_layers": 1,
    "model.decoder_layers": 1,
    "training.steps": 200,
    "training.checkpoints": 1,
    "decoding.beam": 1,
    "export.precision": "float32",
    "export.rows": 1,
}


def corpus(times: int) -> pd.DataFrame:
    pairs = split_pairs("train")[["source", "target"]]
    short = pairs.loc[pairs.source.str.len().nsmallest(3000).index]
    ends = short.sample(times * len(pairs), replace=True, random_state=1).reset_index(drop=True)
    rows = pd.concat([pairs] * times, ignore_index=True) + " " + ends
    draw = random.Random(1).choices
    names = [f"{''.join(draw(SYLLABLES, k=3)).title()}, " for _ in rows[::10].index]
    for side in rows:
        rows.loc[::10, side] = names + rows.loc[::10, side]
    return rows


def run(workspace: Path, times: int) -> Measured:
    workspace.mkdir(parents=True)
    write_pairs(file := workspace / "train.jsonl", corpus(times))
    done = pocketmt(
        "run", f"--workspace={workspace}", *split_flags(file), *set_flags(SHORT_TRAININGS)
    )
    rows = done.record["quality"]["rows"]["read"]
    print(f"{rows:,} pairs: {done.seconds:.0f} s, {done.gigabytes:.2f} GB", flush=True)
    return done


def main() -> None:
    small, large = (run(Path(sys.argv[1], str(times)), times) for times in (1, TIMES))
    targets = {"under 6 GB": large.gigabytes < 6}
    for stage, seconds in small.stage_seconds().items():
        longer = large.stage_seconds()[stage]
        print(f"{stage}: {seconds:.1f} s, then {longer:.1f} s")
        # Times are recorded to a tenth of a second.
        targets[f"{stage} takes at most 20% more a pair"] = longer <= 1.2 * TIMES * max(
            seconds, 0.1
        )
    conclude(targets)


if __name__ == "__main__":
    main()
