"""How long a user waits for one translation, and for a run that has nothing to do.

    POCKETMT_CORPORA=... python benchmarks/waiting.py WORKSPACE

WORKSPACE is that of laptop_quality.py. Exits with 1 if a target is missed.
"""

import json
import statistics
import subprocess
import sys
import time

from command import PROGRAM
from reference_data import split_flags
from targets import conclude

ROUNDS = 3
_SETTLE_SECONDS = 10


def median_seconds(what: str, *arguments: str) -> float:
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        done = subprocess.run([*PROGRAM, *arguments, "--json"], capture_output=True, check=True)
        seconds.append(time.perf_counter() - started)
        stages = json.loads(done.stdout).get("stages", {})
        if ran := {name for name in stages if stages[name]["status"] == "ran"} - {"release"}:
            sys.exit(f"{', '.join(ran)} had to run. Now that they are cached, try again.")
    print(f"{what}: {', '.join(f'{each:.1f}' for each in seconds)} s", flush=True)
    return statistics.median(seconds)


def main() -> None:
    workspace = f"--workspace={sys.argv[1]}"
    run = ("run", workspace, *split_flags())
    translation = median_seconds("translate", "translate", workspace, "Hola.")
    alone = median_seconds("cached run, no server", *run)
    no_schedules = (f"--schedule={flow}=off" for flow in ("retrain", "data-quality"))
    up = [*PROGRAM, "up", workspace, "--port=0", "--json", *no_schedules]
    with subprocess.Popen(up, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            server.stdout.readline()
            time.sleep(_SETTLE_SECONDS)
            served = median_seconds("cached run, server up", *run)
        finally:
            server.terminate()
    conclude(
        {
            "translate in under 2 s": translation < 2,
            "a cached run in under 10 s with a server": served < 10,
            "a cached run in under 30 s without": alone < 30,
        }
    )


if __name__ == "__main__":
    main()
