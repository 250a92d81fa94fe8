"""How fast ingest is, and how often it finds the direction of a table with no header.

Usage: python benchmarks/ingest.py path/to/spa-eng.zip
"""

import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.columns import choose_columns
from pocketmt.corpus.ingest import ingest_part
from pocketmt.corpus.reading import read_files
from pocketmt.corpus.rows import Pair
from pocketmt.errors import InputError

COPIES = 10
TRIALS = 200


def speed(pairs: list[Pair]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.tsv")
        with path.open("w", encoding="utf-8") as file:
            for copy in range(COPIES):
                file.writelines(f"{pair.target} {copy}\t{pair.source} {copy}\n" for pair in pairs)
        wall, cpu = time.perf_counter(), time.process_time()
        summary = ingest_part([path], CorpusSettings(), Path(scratch))["files"][0]
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{summary['pairs']:,} pairs: {wall:.1f} s, {cpu:.1f} s of CPU, peak {megabytes:.0f} MB")


def direction(pairs: list[Pair]) -> None:
    chance = random.Random(0)
    for size in (1, 3, 10, 30):
        outcomes = Counter(right=0, asks=0, wrong=0)
        for _ in range(TRIALS):
            rows = [(pair.target, pair.source) for pair in chance.sample(pairs, size)]
            try:
                choice, _ = choose_columns("sample", None, rows, CorpusSettings())
                outcomes["right" if choice == (1, 0) else "wrong"] += 1
            except InputError:
                outcomes["asks"] += 1
        print(f"{TRIALS} tables of {size} rows: {dict(outcomes)}")


if __name__ == "__main__":
    readings = read_files([Path(sys.argv[1])], CorpusSettings())
    corpus = [row for reading in readings for row in reading.rows if isinstance(row, Pair)]
    speed(corpus)
    direction(corpus)
