"""The full preset, scored on the reference split, the Tatoeba Challenge test set and FLORES.

    POCKETMT_CORPORA=... python benchmarks/full_quality.py WORKSPACE [FLAGS OF RUN]...

Twins of the two public sets are first taken out of training. Without a GPU, add a budget such as
`--set training.minutes=30`. Exits with 1 if a target is missed.
"""

import argparse
from pathlib import Path

import pandas as pd
from command import pocketmt
from reference_data import corpora, split_flags, split_pairs, write_pairs
from targets import conclude

from pocketmt.corpus.twins import twin_keys

PUBLIC_SETS = {"challenge": "tatoeba-test-v2021-08-07", "flores": "flores200-devtest"}


def public_pairs(name: str) -> pd.DataFrame:
    files = {"source": f"{name}.spa", "target": f"{name}.eng"}
    texts = {side: (corpora() / "testsets" / file).read_bytes() for side, file in files.items()}
    return pd.DataFrame({side: text.decode().split("\n")[:-1] for side, text in texts.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--engine", default="packages", help="For the two public sets.")
    options, more = parser.parse_known_args()
    data, where = options.workspace / "data", f"--workspace={options.workspace}"
    data.mkdir(parents=True, exist_ok=True)
    public = {name: public_pairs(stem) for name, stem in PUBLIC_SETS.items()}
    held = {key for pairs in public.values() for key in twin_keys(pairs.to_numpy().ravel())}
    train = split_pairs("train")
    has_twin = [pd.Series(twin_keys(train[side])).isin(held) for side in ("source", "target")]
    kept = train[~(has_twin[0] | has_twin[1])]
    print(f"{len(kept):,} of {len(train):,} training pairs have no twin in the public sets.")
    for name, pairs in (public | {"train": kept}).items():
        write_pairs(data / f"{name}.jsonl", pairs)

    flags = ("--preset=full", "--set=ablation.enabled=false", *split_flags(data / "train.jsonl"))
    run = pocketmt("run", where, *flags, *more).record
    tests = (f"--test={name}={data / name}.jsonl" for name in public)
    scores = pocketmt("evaluate", where, f"--engine={options.engine}", *tests).record["metrics"]
    test, training, export = run["metrics"]["test"], run["training"], run["export"]
    print({name: value for name, value in training.items() if name != "history"})
    print(f"{export['precision']}: {export['package_bytes'] / 1e6:.2f} MB; {export['precisions']}")
    for name, each in ({"split": test} | scores).items():
        print(
            f"{name}: {each['sentences']:,} sentences, {each.get('twins', 0)} left out as twins; "
            f"BLEU {each['bleu']:.1f}, chrF {each['chrf']:.1f}"
        )
    conclude({"test BLEU 57": test["bleu"] >= 57, "8 MB": export["package_bytes"] <= 8e6})


if __name__ == "__main__":
    main()
