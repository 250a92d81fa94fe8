"""The rule checks beside OpusFilter's, on Tatoeba. Exits 1 unless they are 5 times as fast.

Each reads two text files, checks, and writes the pairs that pass; imports are not timed.
OpusFilter is installed into an environment of its own, in the temporary folder.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
from peer_environment import peer_python
from reference_data import tatoeba

from pocketmt.quality.rules import is_blank, rule_scores

OPUSFILTER = "opusfilter==3.3.1"
JOBS = 2
ROUNDS = 3
FILTERS = [
    {"LengthFilter": {"unit": "char", "min_length": 1, "max_length": 1000}},
    {"LengthRatioFilter": {"unit": "char", "threshold": 3}},
    {"HtmlTagFilter": {}},
    {"NonZeroNumeralsFilter": {}},
    {"TerminalPunctuationFilter": {}},
    {"SimilarityFilter": {}},
    {"RegExpFilter": {"regexps": r"[\x00-\x08\ufffd]|[ÃÂ][\x80-\xbf]"}},
]
RUN_OPUSFILTER = """
import json, sys, time
import bs4, rapidfuzz, opusfilter.filters
from opusfilter.opusfilter import OpusFilter
start = time.perf_counter()
OpusFilter(json.loads(sys.argv[1])).execute_steps(overwrite=True)
print(time.perf_counter() - start)
"""


def time_opusfilter(python: Path, folder: Path) -> float:
    def files(before: str, after: str) -> dict[str, list[str]]:
        return {
            "inputs": [f"{before}.es", f"{before}.en"],
            "outputs": [f"{after}.es", f"{after}.en"],
        }

    config = {
        "common": {"output_directory": str(folder), "default_n_jobs": JOBS},
        "steps": [
            {"type": "remove_duplicates", "parameters": files("all", "distinct")},
            {"type": "filter", "parameters": {**files("distinct", "peer"), "filters": FILTERS}},
        ],
    }
    command = [str(python), "-c", RUN_OPUSFILTER, json.dumps(config)]
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def time_pocketmt(folder: Path) -> float:
    start = time.perf_counter()
    sides = {
        language: pa.array((folder / f"all.{language}").read_text("utf-8").split("\n")[:-1])
        for language in ("es", "en")
    }
    scores = rule_scores(sides["es"], sides["en"])
    failed = scores.select_dtypes(bool).any(axis=1) | (scores["length_ratio"] > 2)
    failed |= scores[["source_characters", "target_characters"]].max(axis=1) > 1000
    failed |= is_blank(sides["es"]) | is_blank(sides["en"])
    for language, texts in sides.items():
        kept = texts.filter(~failed.to_numpy()).to_pylist()
        (folder / f"ours.{language}").write_text("\n".join(kept) + "\n", "utf-8")
    return time.perf_counter() - start


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> int:
    pairs, python = tatoeba(), peer_python(OPUSFILTER)
    medians = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for language, texts in zip(("es", "en"), zip(*pairs, strict=True), strict=True):
            (folder / f"all.{language}").write_text("\n".join(texts) + "\n", "utf-8")
        for tool, run in (
            ("OpusFilter", lambda: time_opusfilter(python, folder)),
            ("pocketmt", lambda: time_pocketmt(folder)),
        ):
            before = cpu_seconds()
            medians[tool] = seconds = statistics.median(run() for _ in range(ROUNDS))
            cpu = (cpu_seconds() - before) / ROUNDS
            print(f"{tool}: {seconds:.2f} s, {len(pairs) / seconds:,.0f} pairs/s; CPU {cpu:.2f} s")
    ratio = medians["OpusFilter"] / medians["pocketmt"]
    print(f"{ratio:.1f} times as fast; load average {os.getloadavg()[0]:.1f}")
    return int(ratio < 5)


if __name__ == "__main__":
    sys.exit(main())
