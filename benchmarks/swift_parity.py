"""Measure how closely a bundle's Swift code agrees with Python.

    python benchmarks/swift_parity.py BUNDLE TEST.tsv

TEST.tsv has a header, and the source in its first column. Swift's models are served by the
interpreter through the test-only Core ML stand-in, so this needs Linux and `swift`, and says
nothing about Apple's runtime. The exit status is 1 if anything differs.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pocketmt.errors import PocketMTError
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.manifest import TEXT_FILE
from pocketmt.runtime.translator import Translator
from tests.swift.parity import Harness, differences, random_ids
from tests.text.strings import random_strings

RANDOM_CASES = 10_000
REVIEWS = 30


def report(what: str, total: int, different: list[tuple]) -> bool:
    print(f"{what:<44}{total - len(different):>6} of {total} identical", flush=True)
    for given, python, swift in different[:5]:
        print(f"  {given!r:.200}\n    Python {python!r:.200}\n    Swift  {swift!r:.200}")
    return not different


def compare(harness: Harness, bundle: Bundle, sources: list[str], count: int) -> bool:
    text_file, manifest = bundle.model_folder / TEXT_FILE, bundle.manifest
    agreed = []
    for name, texts in (
        ("test sentences", sources),
        ("random strings", random_strings(RANDOM_CASES)),
    ):
        found = harness.text_differences(text_file, texts, manifest.max_length)
        agreed += [report(f"{step}: {name}", len(texts), found[step]) for step in found]
    ids = random_ids(RANDOM_CASES, manifest.vocabulary_size)
    agreed.append(
        report("decode: random ids", len(ids), harness.decoding_differences(text_file, ids))
    )

    sentences = sources[:: max(1, len(sources) // count)][:count]
    fives = [sources[start::REVIEWS][-5:] for start in range(min(REVIEWS, len(sources)))]
    reviews = [" ".join(five[:3]) + "\n\n" + " ".join(five[3:]) for five in fives]
    translator = Translator.load(bundle.root)
    for name, texts in ("test sentences", sentences), ("texts of five sentences", reviews):
        python = [each.text for each in translator.translate_many(texts)]
        swift = [best.text for [best] in harness.translate(bundle.root, texts)]
        agreed.append(report(f"translate: {name}", len(texts), differences(texts, python, swift)))
    return all(agreed)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bundle", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--sentences", type=int, default=300, help="how many to translate")
    arguments = parser.parse_args()
    if sys.platform != "linux" or not shutil.which("swift"):
        parser.error("this needs Linux and `swift`. On a Mac, run `swift test` in the bundle.")
    try:
        bundle = Bundle.open(arguments.bundle.resolve())
        rows = arguments.test.read_bytes().decode().split("\n")[1:]
    except (PocketMTError, OSError) as error:
        parser.error(str(error))
    sources = [row.split("\t")[0] for row in rows if row]
    with tempfile.TemporaryDirectory() as scratch:
        harness = Harness(bundle.root, Path(scratch))
        return 0 if compare(harness, bundle, sources, arguments.sentences) else 1


if __name__ == "__main__":
    sys.exit(main())
