"""`pocketmt run` on a million made-up pairs and on ten million, and `check` on a Dask cluster.

    POCKETMT_CORPORA=... python benchmarks/scale.py FOLDER [PAIRS]

PAIRS is the larger size. Memory is the peak of the resident memory of the command and all its
children, the Prefect server too. Trainings count steps and cost the same at any size, so they are
cut short, or they would hide the growth; the gate may well refuse such a model. The cluster, of two
workers on loopback, must write the same Parquet files as the smaller run did without it.
Exits with 1 if a target is missed.
"""

import sys
from collections import defaultdict
from pathlib import Path

from command import Measured, pocketmt, set_flags
from made_up import write_made_up
from targets import conclude

from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import file_digest, read_json

PAIRS = 10_000_000
TIMES = 10
FILES = 2
SHARDED_STAGES = ("ingest", "check", "validate")
SHORT_TRAININGS = {
    "ablation.proxy.steps": 20,
    "ablation.proxy.width": 16,
    "model.width": 32,
    "model.encoder_layers": 1,
    "model.decoder_layers": 1,
    "training.steps": 20,
    "training.checkpoints": 1,
    "decoding.beam": 1,
    "export.precision": "float32",
    "export.rows": 1,
    "validation.dev_size": 200,
    "validation.test_size": 200,
}


def run(workspace: Workspace, corpus: Path) -> Measured:
    peaks: defaultdict[str, float] = defaultdict(float)

    def note_peak(gigabytes: float) -> None:
        for record in workspace.runs.glob("*/run.json"):
            for name, stage in read_json(record)["stages"].items():
                if stage["status"] == "running":
                    peaks[name] = max(peaks[name], gigabytes)

    workspace.root.mkdir()
    flags = (f"--workspace={workspace.root}", f"--corpus={corpus}", *set_flags(SHORT_TRAININGS))
    done = pocketmt("run", *flags, watch=note_peak, may_be_rejected=True)
    rows = done.record["quality"]["rows"]["read"]
    print(f"{rows:,} pairs: {done.seconds:.0f} s, {done.gigabytes:.2f} GB")
    for name, seconds in done.stage_seconds().items():
        print(f"  {name}: {seconds:.1f} s, {peaks[name]:.2f} GB", flush=True)
    return done


def until_trained(done: Measured) -> dict[str, float]:
    """Seconds by stage, up to the end of the first few training steps."""
    seconds = done.stage_seconds()
    return dict(list(seconds.items())[: list(seconds).index("train") + 1])


def tables(workspace: Workspace) -> dict[Path, str]:
    return {
        path.relative_to(workspace.cache): file_digest(path)
        for stage in SHARDED_STAGES
        for path in (workspace.cache / stage).rglob("*.parquet")
    }


def cluster_agrees(local: Workspace, workspace: Workspace, corpus: Path) -> bool:
    from distributed import LocalCluster

    workspace.root.mkdir()
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **on_loopback) as cluster:
        settings = SHORT_TRAININGS | {"cluster.scheduler": cluster.scheduler_address}
        done = pocketmt("check", corpus, f"--workspace={workspace.root}", *set_flags(settings))
    expected, found = tables(local), tables(workspace)
    same = sum(found.get(path) == digest for path, digest in expected.items())
    print(f"On Dask: {done.seconds:.0f} s; {same} of {len(expected)} Parquet files are the same")
    return bool(expected) and found == expected


def main() -> None:
    folder, pairs = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else PAIRS
    few = write_made_up(folder / "few", pairs // TIMES, FILES)
    small = run(local := Workspace(folder / "small"), few)
    agrees = cluster_agrees(local, Workspace(folder / "dask"), few)
    large = run(Workspace(folder / "large"), write_made_up(folder / "many", pairs, FILES))

    short, long = (sum(until_trained(each).values()) for each in (small, large))
    print(f"From files to the first training steps: {short:.0f} s, then {long:.0f} s")
    conclude(
        {
            "under 6 GB": large.gigabytes < 6,
            f"{TIMES} times the pairs take at most {1.2 * TIMES:g} times as long": (
                long <= 1.2 * TIMES * short
            ),
            "Dask writes the same files": agrees,
        }
    )


if __name__ == "__main__":
    main()
