"""English to Spanish and Chinese to English, each from corpus to verified bundle.

    POCKETMT_CORPORA=... python benchmarks/directions.py FOLDER

The two runs differ only in corpus, --source and --target, and go side by side on a core each.
Their budget is small, so the scores show that they work and not what they can reach.
"""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from command import PROGRAM
from reference_data import corpora, split_flags

DIRECTIONS = {"en-es": split_flags(), "zh-en": [f"--corpus={corpora() / 'other/cmn.txt.gz'}"]}
TEXTS = {
    "en": "My brother has three cats. Where is my red shirt?",
    "zh": "我哥哥有三只猫。我不喜欢这个故事！你在哪里？",
}
BUDGET = (
    "ablation.enabled=false export.precision=float16 decoding.beam=4 decoding.alpha=0.7 "
    "model.width=96 model.encoder_layers=2 model.decoder_layers=1 "
    "training.steps=300 training.batch_tokens=2000 training.checkpoints=1"
)


def pocketmt(*arguments: str) -> str:
    threads = ("TF_NUM_INTRAOP", "TF_NUM_INTEROP", "OMP_NUM", "OPENBLAS_NUM")
    environment = os.environ | {f"{name}_THREADS": "1" for name in threads}
    return subprocess.check_output([*PROGRAM, *arguments], env=environment, encoding="utf-8")


def table_row(folder: Path, pair: str) -> str:
    (workspace := folder / pair).mkdir(parents=True, exist_ok=True)
    source, target = pair.split("-")
    options = [f"--workspace={workspace}", f"--source={source}", f"--target={target}"]
    settings = (f"--set={setting}" for setting in BUDGET.split())
    record = json.loads(pocketmt("run", "--json", *options, *DIRECTIONS[pair], *settings))
    bundle, test = record["release"]["path"], record["metrics"]["test"]
    pocketmt("verify", bundle)
    translation = pocketmt("translate", f"--bundle={bundle}", TEXTS[source]).strip()
    cells = (pair, record["training"]["epochs"], test["bleu"], test["chrf"], translation)
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.absolute()
    print("| Direction | Epochs | Test BLEU | chrF | A translation |")
    with ThreadPoolExecutor() as pool:
        for row in pool.map(partial(table_row, folder), DIRECTIONS):
            print(row)


if __name__ == "__main__":
    main()
