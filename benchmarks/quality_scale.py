"""`pocketmt check` on 120,000 and on 1.2 million pairs.

Exits 1 if the larger needs 4 GB, or more than 12 times as long. Each pair is two Tatoeba pairs
joined at random, so that the rows are all different, and twice as long as Tatoeba's.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reference_data import Pair, tatoeba

SIZES = (120_000, 1_200_000)


def write_corpus(path: Path, pairs: list[Pair], rows: int) -> None:
    rng = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        file.write("es\ten\n")
        for _ in range(rows):
            first, second = rng.sample(pairs, 2)
            file.write(f"{first[0]} {second[0]}\t{first[1]} {second[1]}\n")


def measure(pairs: list[Pair], rows: int) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the largest process."""
    with tempfile.TemporaryDirectory() as workspace:
        corpus = Path(workspace) / "corpus.tsv"
        write_corpus(corpus, pairs, rows)
        command = [
            sys.executable,
            "-m",
            "pocketmt_cli",
            "check",
            str(corpus),
            "--workspace",
            workspace,
        ]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"The check of {rows:,} pairs failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{rows:,} pairs: {seconds:.0f} s; CPU {cpu:.0f} s; {peak:.2f} GB", flush=True)
    return seconds, peak


if __name__ == "__main__":
    pairs = tatoeba()
    (short, _), (long, peak) = (measure(pairs, rows) for rows in SIZES)
    print(f"{long / short:.1f} times as long; load average {os.getloadavg()[0]:.1f}")
    sys.exit(peak >= 4 or long > 12 * short)
