"""Peak memory and time for files of 2 million words × 300 numbers. Needs 5 GB of free disk.

Usage: python benchmarks/vector_memory.py text|word2vec|fasttext [WORDS]
"""

import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import BinaryIO

import numpy as np

SIZE = 300
# Readers take no notice that the vectors repeat, and the files are written in seconds.
POOL = np.random.default_rng(0).normal(0, 0.1, (1000, SIZE)).astype("<f4")
# What a large word model would keep: the first tenth, and every fortieth word.
LOAD = """
import sys
from pathlib import Path
from pocketmt.embeddings.vector_file import load_vectors
path, count = Path(sys.argv[1]), int(sys.argv[2])
vectors, facts = load_vectors(path, {f"año{n}" for n in range(0, count, 40)}, count // 10)
assert facts.words == count and len(vectors) >= count // 10
"""


def word(number: int) -> bytes:
    return f"año{number}".encode()


def write_text(file: BinaryIO, count: int) -> None:
    rows = [" ".join(f"{value:.4f}" for value in row).encode() for row in POOL]
    file.write(b"%d %d\n" % (count, SIZE))
    file.writelines(b"%s %s\n" % (word(n), rows[n % len(rows)]) for n in range(count))


def write_word2vec(file: BinaryIO, count: int) -> None:
    file.write(b"%d %d\n" % (count, SIZE))
    file.writelines(b"%s %s\n" % (word(n), POOL[n % len(POOL)].tobytes()) for n in range(count))


def write_fasttext(file: BinaryIO, count: int) -> None:
    """With as many buckets as words, as in fastText's own published files."""
    settings = (SIZE, 5, 5, 5, 5, 1, 2, 2, count, 3, 6, 100, 1e-4)
    file.write(struct.pack("<2i12id3i2q", 793712314, 12, *settings, count, count, 0, count, -1))
    file.writelines(word(n) + b"\0" + struct.pack("<qb", 1, 0) for n in range(count))
    file.write(struct.pack("<?2q", False, 2 * count, SIZE))
    file.writelines(POOL[n % len(POOL)].tobytes() for n in range(2 * count))


def measure(task: str, *arguments: object) -> None:
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{task} failed.")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"| {task} | {peak:.0f} MB | {wall:.0f} s | {cpu:.0f} s |", flush=True)


def main(kind: str, count: int) -> None:
    write = {"text": write_text, "word2vec": write_word2vec, "fasttext": write_fasttext}[kind]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "vectors")
        with path.open("wb") as file:
            write(file, count)
        print(f"{count:,} words, {path.stat().st_size / 1e9:.1f} GB\n")
        print("| Task | Peak memory | Elapsed | CPU |\n| --- | --- | --- | --- |")
        query = ("-m", "pocketmt_cli", "embeddings", "neighbours", "año7", "--vectors", path)
        measure("Load", "-c", LOAD, path, count)
        measure("`neighbours`", *query)
        measure("`neighbours --first 0`", *query, "--first", 0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 2_000_000)
