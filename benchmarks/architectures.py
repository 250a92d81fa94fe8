"""Compare the five architectures and four kinds of token on the reference split, at one budget.

    POCKETMT_CORPORA=... python benchmarks/architectures.py WORKSPACE [--set NAME=VALUE]...

Stages are cached in WORKSPACE. Later arguments go to `pocketmt compare`, and can raise the budget.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from command import PROGRAM, set_flags
from reference_data import split_flags

CONFIGS = Path(__file__).parent.parent / "configs/compare"
BUDGET = {
    "model.width": 64,
    "model.encoder_layers": 2,
    "model.decoder_layers": 1,
    "training.steps": 400,
    "training.batch_tokens": 1000,
    "training.muon_rate": 0.03,
    "training.adam_rate": 0.03,
    "training.checkpoints": 1,
    "decoding.beam": 1,
    "export.rows": 1,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    arguments, more = parser.parse_known_args()
    configs = map(str, sorted(CONFIGS.glob("*.yaml")))
    flags = (f"--workspace={arguments.workspace}", *split_flags(), *set_flags(BUDGET), *more)
    sys.exit(subprocess.call([*PROGRAM, "compare", *configs, *flags]))


if __name__ == "__main__":
    main()
