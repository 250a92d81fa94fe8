"""The share of sentences that a bundle's saved packages and the Keras model translate alike.

    python benchmarks/export_agreement.py MODEL_FOLDER BUNDLE TEST_FILE

Keras keeps its trained weights, so for int8 and palettes the share includes what compression
changed. The target, for float16 and float32, is 98%.
"""

import argparse
import json
import sys
import time
from itertools import islice
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.reading import read_files
from pocketmt.corpus.rows import Pair
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.models.storage import load_model
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.translator import Translator

TARGET = 0.98


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_folder", type=Path, help="The train stage's `model` folder.")
    parser.add_argument("bundle", type=Path)
    parser.add_argument("test_file", type=Path, help="Any file that `pocketmt preview` reads.")
    parser.add_argument("--sentences", type=int, default=500)
    arguments = parser.parse_args()

    bundle = Bundle.open(arguments.bundle)
    manifest = bundle.manifest
    languages = CorpusSettings(source=manifest.source_language, target=manifest.target_language)
    rows = (row for each in read_files([arguments.test_file], languages) for row in each.rows)
    sources = list(islice((r.source for r in rows if isinstance(r, Pair)), arguments.sentences))

    packages = Translator.load(bundle.root)
    started, cpu_started = time.perf_counter(), time.process_time()
    found = packages.translate_many(sources)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    model = KerasStepper(load_model(arguments.model_folder))
    expected = Translator(model, packages.contract, packages.decoding).translate_many(sources)

    alike = sum(a.text == b.text for a, b in zip(found, expected, strict=True))
    report = {
        "precision": manifest.precision,
        "package_bytes": bundle.package_bytes,
        "sentences": len(sources),
        "alike": alike,
        "share": round(alike / len(sources), 4),
        "interpreter_seconds": round(seconds, 1),
        "interpreter_cpu_seconds": round(cpu_seconds, 1),
    }
    print(json.dumps(report, indent=2))
    return int(manifest.precision.startswith("float") and alike < TARGET * len(sources))


if __name__ == "__main__":
    sys.exit(main())
