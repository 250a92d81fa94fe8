"""The test set at beam 4, tokenising included: pocketmt's two engines, and CTranslate2.

    POCKETMT_CORPORA=... python benchmarks/translation_speed.py WORKSPACE FOLDER

WORKSPACE is that of laptop_quality.py. FOLDER is that of training_speed.py, whose Joey NMT model
CTranslate2 runs. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from peer_environment import SCRIPTS, peer_python
from reference_data import split_pairs
from targets import conclude

from pocketmt.evaluation.metrics import score_corpus

ROUNDS = 3
CORES = os.cpu_count() or 1
# Weights, workers, threads a worker, and sentences a batch.
CTRANSLATE2_SETTINGS = [
    *((weights, CORES, 1, batch) for weights in ("float32", "int8") for batch in (16, 32, 64, 256)),
    ("float32", 1, CORES, 256),
]

Pass = dict[str, Any]


def distinct_test() -> pd.DataFrame:
    """pocketmt would search a repeated source only once."""
    return split_pairs("test").drop_duplicates("source")


def pocketmt_pass(workspace: Path, engine: str) -> Pass:
    """As `pocketmt translate` loads it. Like the peer, it first translates some of dev."""
    from pocketmt.project.workspace import Workspace
    from pocketmt.release.registry import Registry
    from pocketmt.system.environment import set_library_defaults
    from pocketmt_cli.translators import Engine, load_translator

    set_library_defaults()
    started = time.perf_counter()
    release = Registry(Workspace(workspace).existing_project(None)).require_current()
    translator = load_translator(release.bundle, release, 4, Engine(engine))
    loading = time.perf_counter() - started
    if engine == "keras":
        translator.translate_many(split_pairs("dev").source[:1000])
    sources = distinct_test().source.tolist()
    started = time.perf_counter()
    texts = [each.text for each in translator.translate_many(sources)]
    return {"seconds": time.perf_counter() - started, "loading": loading, "translations": texts}


def in_a_new_process(*arguments: Any) -> Pass:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        return fresh.submit(pocketmt_pass, *arguments).result()


def report(name: str, passes: list[Pass]) -> float:
    references = distinct_test().target.tolist()
    rates = [len(references) / each["seconds"] for each in passes]
    bleu = score_corpus(passes[0]["translations"], references, "en")["bleu"]
    loading = f"; loading {passes[0]['loading']:.1f} s" if "loading" in passes[0] else ""
    print(
        f"{name}: {', '.join(f'{rate:.0f}' for rate in rates)} sentences/s; "
        f"{passes[0]['seconds']:.1f} s; BLEU {bleu:.1f}{loading}",
        flush=True,
    )
    return statistics.median(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    python = peer_python("ctranslate2==4.9.4", "sentencepiece")
    script = [python, SCRIPTS / "ctranslate.py", options.folder / "joey"]
    subprocess.run(script, check=True)
    sources = distinct_test().source
    (options.folder / "joey/distinct.es").write_text("\n".join(sources) + "\n", "utf-8")
    print(f"{len(sources):,} different sentences")

    def peer_pass(settings: tuple[object, ...]) -> Pass:
        return json.loads(subprocess.check_output([*script, *map(str, settings)]))

    best = max(CTRANSLATE2_SETTINGS, key=lambda x: report(f"CTranslate2 {x}", [peer_pass(x)]))
    rivals: dict[str, Callable[[], Pass]] = {
        f"CTranslate2 at its best {best}": partial(peer_pass, best),
        "Keras": partial(in_a_new_process, options.workspace, "keras"),
    }
    # In turns, so that a slow minute falls on both.
    rounds = [[each() for each in rivals.values()] for _ in range(ROUNDS)]
    peer, keras = map(report, rivals, map(list, zip(*rounds, strict=True)))
    packages = in_a_new_process(options.workspace, "packages")
    report("Saved packages", [packages])
    conclude(
        {
            "Keras is as fast as CTranslate2": keras >= peer,
            "the saved packages take under a minute": packages["seconds"] + packages["loading"]
            < 60,
        }
    )


if __name__ == "__main__":
    main()
