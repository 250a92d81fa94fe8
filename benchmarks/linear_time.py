"""Whether ten times the sentences in a text, or items in a row, take about ten times as long.

The model is one that repeats its source at almost no cost, since a real one's time, which is
linear, would hide the rest. Splitting, protection, search and assembly are the real ones.

Usage: python benchmarks/linear_time.py
"""

import gzip
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray
from targets import conclude

from pocketmt.config.model import TextSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.stepper import Tensors
from pocketmt.runtime.translator import Translator
from pocketmt.system.resources import resource
from pocketmt.tokenizers.special import PAD, STOP
from pocketmt.vocabulary.learning import learn_contract

SIZES = (5_000, 50_000)
REPEATS = 3
# Linear time gives 10 and quadratic 100. Larger inputs also fit the processor's caches less well.
LARGEST_RATIO = 15


class Echo:
    """Writes its source back."""

    max_length = 64

    def __init__(self, vocabulary_size: int) -> None:
        self._size = vocabulary_size

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        padded = np.pad(source_ids, [(0, 0), (0, self.max_length)])
        return {}, {"source": np.where(padded == PAD, STOP, padded)}

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, memory: Tensors
    ) -> tuple[NDArray[np.float32], Tensors, None]:
        logits = np.zeros((len(tokens), self._size), np.float32)
        logits[np.arange(len(tokens)), state["source"][:, position].astype(int)] = 20
        return logits, state, None


def cases() -> dict[str, Callable[[int], Callable[[], object]]]:
    """By name: what makes the call to time, for an input of a given size."""
    with gzip.open(resource("data/starter/starter.es-en.tsv.gz"), "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in islice(file, 1, 2000)]
    sources, targets = zip(*(row for row in rows if len(row) == 2), strict=True)
    contract = learn_contract(sources, targets, TextSettings(vocabulary_size=600))
    translator = Translator(Echo(len(contract.tokens)), contract, DecodingSettings(beam=4))

    def text(size: int, separator: str) -> str:
        return separator.join(islice(cycle(["Hola, Ana.", "¿Tienes 25 años?", "No lo sé."]), size))

    def row(size: int, step: int = 1) -> str:
        return " y ".join(map(str, range(100_000, 100_000 + size)[::step]))

    return {
        "translate, sentences in a line": lambda n: partial(translator.translate, text(n, " ")),
        "translate, lines in a text": lambda n: partial(translator.translate, text(n, "\n")),
        "n_best, sentences in a line": lambda n: partial(translator.n_best, text(n, " "), 4),
        "translate, items in a sentence": lambda n: partial(translator.translate, row(n)),
        "hide_pair, items in a row": lambda n: partial(
            contract.protector.hide_pair, row(n), row(n, step=-1)
        ),
    }


def seconds(make: Callable[[int], Callable[[], object]]) -> list[float]:
    """For each size, the least processor time of a call.

    Sizes take turns, and each sample holds the same amount of text, so noise hits them alike.
    """
    calls = {size: make(size) for size in SIZES}
    samples: dict[int, list[float]] = {size: [] for size in SIZES}
    for size in SIZES * REPEATS:
        count, start = SIZES[-1] // size, time.process_time()
        for _ in range(count):
            calls[size]()
        samples[size].append((time.process_time() - start) / count)
    return [min(samples[size]) for size in SIZES]


if __name__ == "__main__":
    print(f"| Case | {SIZES[0]:,} | {SIZES[1]:,} | Ratio |\n" + "| --- " * 4 + "|")
    met = {}
    for name, make in cases().items():
        small, large = seconds(make)
        print(f"| {name} | {small:.3f} s | {large:.3f} s | {large / small:.1f} |", flush=True)
        met[f"{name}: at most {LARGEST_RATIO} times as long"] = large / small <= LARGEST_RATIO
    conclude(met)
