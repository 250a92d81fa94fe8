"""Ten minutes of training each, one after the other: Joey NMT, and pocketmt twice.

    POCKETMT_CORPORA=... python benchmarks/training_speed.py FOLDER

Each result is kept in FOLDER, so only missing ones are trained. Exits with 1 if a target is missed.
"""

import argparse
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from peer_environment import SCRIPTS, peer_python
from reference_data import split_pairs
from targets import conclude

from pocketmt.config.model import AugmentationSettings, TrainingSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.config.settings import Settings
from pocketmt.corpus.tables import SPLIT
from pocketmt.evaluation.metrics import score_corpus
from pocketmt.storage.files import read_json, read_table, write_json, write_table
from pocketmt.system.environment import import_tensorflow_quietly, set_library_defaults

JOEY = ("joeynmt==2.3.0", "importlib_metadata", "sentencepiece==0.2.0")
SETS = ("train", "dev", "test")


def train_joey(out: Path, minutes: float) -> None:
    for name in SETS:
        pairs = split_pairs(name)
        for language, texts in (("es", pairs.source), ("en", pairs.target)):
            (out / f"{name}.{language}").write_text("\n".join(texts) + "\n", "utf-8")
    subprocess.run([peer_python(*JOEY), SCRIPTS / "joey.py", out, str(minutes)], check=True)


def train_pocketmt(out: Path, minutes: float) -> None:
    """The laptop preset's stages from vocabulary to train, scored from saved float16 packages."""
    import_tensorflow_quietly()
    from pocketmt.embeddings.stage import embeddings
    from pocketmt.export.measuring import measure
    from pocketmt.models.storage import load_model
    from pocketmt.training.stage import train
    from pocketmt.vocabulary.stage import vocabulary

    def table(name: str) -> Path:
        return out / f"{name}.parquet"

    laptop, text = Settings(), out / "text.json"
    for name in SETS:
        write_table(table(name), split_pairs(name), SPLIT)
    augmentation = AugmentationSettings(enabled=out.name == "augmented")
    vocabulary(table("train"), table("dev"), [], laptop.text, out, augmentation=augmentation)
    embeddings(text, table("vocabulary"), None, laptop.model.width, 1, out)

    rates = [matrix_multiply_rate()]
    trained = train(
        *(table("train_ids"), table("dev_ids"), table("matrix")),
        laptop.model,
        laptop.text.max_length,
        TrainingSettings(minutes=minutes),
        out,
        variants=table("variants"),
    )
    rates.append(matrix_multiply_rate())
    held_out = {"translations": table("test")}
    measure(out / "model", text, held_out, ("es", "en"), DecodingSettings(), "float16", 4, out)

    tokens = read_table(table("train_ids"))[["source", "target"]].map(len).add(1).sum()
    token, step = operations(load_model(out / "model"), tokens.source / tokens.target)
    rate = token * trained["tokens_per_second"] + step * trained["steps"] / trained["seconds"]
    more = {
        "gflops": rate / 1e9,
        "machine_gflops": max(rates),
        "translations": read_table(table("translations")).translation.tolist(),
    }
    write_json(out / "result.json", trained | more)


def matrix_multiply_rate() -> float:
    """GFLOP/s of a large float32 product on all cores: the median of twenty."""
    size, seconds = 2048, []
    left, right, result = np.ones((3, size, size), np.float32)
    for _ in range(20):
        started = time.perf_counter()
        np.matmul(left, right, out=result)
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / float(np.median(seconds)) / 1e9


def operations(model: Any, sources_a_target: float) -> tuple[float, float]:
    """FLOP in products with weights, for each real target token; and Muon's, for each step.

    Padding, attention's own products and all else count for nothing.
    """

    def kernels(*layers: Any) -> list[tuple[int, int]]:
        return [each.shape for layer in layers for each in layer.weights if each.name == "kernel"]

    def size(*layers: Any) -> int:
        return sum(rows * columns for rows, columns in kernels(*layers))

    memory = size(*(part for x in model.decoder for part in (x.attention.key, x.attention.value)))
    source = size(*model.encoder) + memory
    target = size(*model.decoder) - memory + model.output_size * model.feature_width
    muon = sum(10 * min(shape) ** 2 * (2 * max(shape) + min(shape)) for shape in kernels(model))
    return 6 * (source * sources_a_target + target), muon


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    budget = options.folder / "minutes.json"
    if budget.exists() and read_json(budget) != options.minutes:
        parser.error(f"{options.folder} holds results of {read_json(budget)} minutes.")
    write_json(budget, options.minutes)
    results, references = {}, split_pairs("test").target.tolist()
    for name in ("joey", "plain", "augmented"):
        out = options.folder.resolve() / name
        if not (out / "result.json").exists():
            out.mkdir(parents=True, exist_ok=True)
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
                trainer = train_joey if name == "joey" else train_pocketmt
                fresh.submit(trainer, out, options.minutes).result()
        result = results[name] = read_json(out / "result.json")
        result |= score_corpus(result["translations"], references, "en")
        print(
            f"{name}: {result['parameters']:,} parameters, {result['steps']:,} steps, "
            f"{result['tokens_per_second']:,.0f} target tokens/s, "
            f"BLEU {result['bleu']:.1f}, chrF {result['chrf']:.1f}",
            flush=True,
        )

    joey, plain, augmented = results.values()
    times = plain["tokens_per_second"] / joey["tokens_per_second"]
    share = plain["gflops"] / plain["machine_gflops"]
    print(f"plain: {times:.2f} times Joey NMT's tokens a second")
    print(f"plain: {plain['gflops']:.0f} of {plain['machine_gflops']:.0f} GFLOP/s, {share:.0%}")
    conclude(
        {
            "3 times Joey NMT's tokens a second": times >= 3,
            "70% of the matrix-multiply rate": share >= 0.7,
            "BLEU 47 without augmentation": plain["bleu"] >= 47,
            "BLEU 46 with augmentation": augmented["bleu"] >= 46,
            "10 BLEU above Joey NMT": min(plain["bleu"], augmented["bleu"]) >= joey["bleu"] + 10,
        }
    )


if __name__ == "__main__":
    set_library_defaults()
    main()
