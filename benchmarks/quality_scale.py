"""The two halves of validation, each in a fresh process, without Prefect.

    python benchmarks/quality_scale.py [PAIRS]

The row checks run on one shard of made-up pairs; a larger corpus is more such jobs. The global
step runs on PAIRS rows (ten million by default), made of that shard's text with new digests, once
for a new project and once more against the snapshot that it left. Exits 1 if it needs 3.5 GB.
"""

import multiprocessing
import resource
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from made_up import write_made_up
from targets import conclude

from pocketmt.config.data import CorpusSettings, ValidationSettings
from pocketmt.corpus.ingest import ingest
from pocketmt.corpus.results import IngestResult
from pocketmt.corpus.splits import DIGESTS
from pocketmt.quality.batches import Part, list_shards
from pocketmt.quality.checked import ROWS
from pocketmt.storage.files import read_table, write_table

SHARD_ROWS = 100_000
PAIRS = 10_000_000


def row_checks(part: Part, out: Path) -> None:
    from pocketmt.quality.row_checks import check_batch

    out.mkdir()
    check_batch([x.path for x in list_shards([part])], [], ValidationSettings(), "es", "en", out)


def global_step(
    part: Part, reading: IngestResult, findings: list[Path], snapshot: Path | None, out: Path
) -> None:
    from pocketmt.quality.stage import validate

    out.mkdir()
    parts = [part] * len(findings)
    validate(parts, reading, findings, snapshot, ValidationSettings(), "es", "en", False, out)


def with_new_digests(findings: Path, number: int) -> Path:
    """A copy that has no twin in any other, but for one source in fifty."""
    copy = Path(shutil.copytree(findings, findings.with_name(f"copy-{number}")))
    rows, salt = read_table(copy / "rows.parquet"), np.random.default_rng(number).bytes(8)
    shared = rows.index % 50 == 0
    for name in (*DIGESTS, "pair"):
        keep = shared & name.startswith("source")
        rows[name] = np.where(keep, rows[name], rows[name] ^ np.frombuffer(salt, np.uint64))
    write_table(copy / "rows.parquet", rows, ROWS)
    return copy


def usage(work: Callable[..., None], *arguments: object) -> tuple[float, float]:
    work(*arguments)
    used = resource.getrusage(resource.RUSAGE_SELF)
    scale = 1 if sys.platform == "darwin" else 1024
    return used.ru_utime + used.ru_stime, used.ru_maxrss * scale / 1e9


def measure(label: str, work: Callable[..., None], *arguments: object) -> float:
    """Print the CPU seconds, imports included, and the peak gigabytes. Return the latter."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, gigabytes = pool.submit(usage, work, *arguments).result()
    print(f"{label}: CPU {seconds:.0f} s; {gigabytes:.2f} GB", flush=True)
    return gigabytes


def main() -> None:
    shards = (int(sys.argv[1]) if sys.argv[1:] else PAIRS) // SHARD_ROWS
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = CorpusSettings(paths=(str(write_made_up(folder / "raw", SHARD_ROWS)),))
        ((_, ingested),), reading = ingest(settings, folder, folder / "ingested")
        part = Part("pairs", "corpus", ingested)
        measure(f"Row checks, {SHARD_ROWS:,} pairs", row_checks, part, folder / "checked")
        findings = [with_new_digests(folder / "checked/0", number) for number in range(shards)]
        label, first = f"Global step, {shards * SHARD_ROWS:,} pairs", folder / "first"
        peaks = [
            measure(label, global_step, part, reading, findings, None, first),
            measure(
                "Again", global_step, part, reading, findings, first / "memory", folder / "second"
            ),
        ]
    conclude({"under 3.5 GB": max(peaks) < 3.5})


if __name__ == "__main__":
    main()
