"""Small word models on the reference split: vectors, and what to do with unknown words.

    POCKETMT_CORPORA=... python benchmarks/word_models.py FOLDER [--only NAME...]

Each model's translations are kept in FOLDER, so only missing ones are trained, two at a time.
Strategies that differ only at inference share the fine-tuned model.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from reference_data import corpora, split_pairs

from pocketmt.config.model import Link, ModelSettings, TextSettings, TrainingSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.corpus.tables import SPLIT
from pocketmt.evaluation.metrics import chrf, chrf_difference, score_corpus
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json, write_json, write_table
from pocketmt.system.environment import set_library_defaults

CORPORA = corpora()
VECTORS = CORPORA / "vectors/es.300d.top20k.vec.gz"
MODEL = ModelSettings(width=96, encoder_layers=2, decoder_layers=1)
CHAIN: tuple[Link, ...] = ("case", "lemma", "spelling", "stem", "ngrams")
NAME = "Xiomara"
BASE = "fine-tuned"


@dataclass(frozen=True)
class Arm:
    vectors: Path | None = VECTORS
    frozen: float = 0
    tags: bool = True
    treebank: Path | None = None
    unknown: str = "random"
    extra_words: int = 0


ARMS = {
    BASE: Arm(),
    "no vectors": Arm(vectors=None),
    "frozen": Arm(frozen=1),
    "frozen, 5,000 extra words": Arm(frozen=1, extra_words=5000),
    "frozen for half": Arm(frozen=0.5),
    "one <UNK>, random": Arm(tags=False),
    "one <UNK>, mean": Arm(tags=False, unknown="mean"),
    "perceptron, mean by tag": Arm(
        treebank=CORPORA / "pos/es_gsd-ud-dev.conllu.gz", unknown="part_of_speech"
    ),
}
# The links in use, and the way of copying.
STRATEGIES = {
    "exact only, <UNK> dropped": ((), "none"),
    "exact only, copy by order": ((), "order"),
    "exact only, copy by attention": ((), "attention"),
    **{f"+ {link}": (CHAIN[:count], "attention") for count, link in enumerate(CHAIN, 1)},
}


class Remembering(Translator):
    """Most sentences have the same ids under every strategy, and are searched once."""

    found: dict[Any, Any]

    def search(self, parts: Any) -> Any:
        new = [part for part in parts if part not in self.found]
        self.found.update(zip(new, super().search(new), strict=True))
        return [self.found[part] for part in parts]


def train_arm(root: Path, steps: int, name: str) -> None:
    from pocketmt.decoding.keras_stepper import KerasStepper
    from pocketmt.embeddings.stage import embeddings
    from pocketmt.embeddings.word_resources import load_word_resources
    from pocketmt.models.storage import load_model
    from pocketmt.training.stage import train
    from pocketmt.vocabulary.stage import vocabulary

    arm, out = ARMS[name], root / str(list(ARMS).index(name))
    out.mkdir(exist_ok=True)
    text = TextSettings(tokenizer="word", vocabulary_size=10_000, unknown_tags=arm.tags)
    resources = load_word_resources("es", arm.treebank, arm.vectors, None, arm.extra_words)
    vocabulary(root / "train.parquet", root / "dev.parquet", [], text, out, resources=resources)
    inputs = (out / "text.json", out / "vocabulary.parquet", arm.vectors, MODEL.width, 1, out)
    embeddings(*inputs, ("es", "en"), unknown=arm.unknown)
    recipe = TrainingSettings(
        steps=steps, batch_tokens=2000, muon_rate=0.02, adam_rate=0.015, checkpoints=1
    )
    ids, dev_ids, matrix = (out / f"{each}.parquet" for each in ("train_ids", "dev_ids", "matrix"))
    trained = train(ids, dev_ids, matrix, MODEL, 64, recipe, out, frozen_share=arm.frozen)

    model, contract = KerasStepper(load_model(out / "model")), TextContract.load(out / "text.json")
    test, dev = split_pairs("test").source.tolist(), split_pairs("dev").source.tolist()
    texts = {"test": test, "named": [each.replace("Tom", NAME) for each in test if "Tom " in each]}
    texts["dev"] = [each for each in dev if contract.unknown_words(each)] if name == BASE else []
    variants = {label: varied(contract, *each) for label, each in STRATEGIES.items()}
    results, found = {}, {}  # type: ignore[var-annotated]
    for label, each in ({name: contract} | (variants if name == BASE else {})).items():
        translator = Remembering(model, each, DecodingSettings())
        translator.found = found
        results[label] = {
            kind: [translation.text for translation in translator.translate_many(sources)]
            for kind, sources in texts.items()
        }
    write_json(out / "translations.json", {"training": trained, "results": results})


def varied(contract: TextContract, links: tuple[str, ...], copying: str) -> TextContract:
    rules: Any = contract.rules.tokenizer
    kept = [link for link in rules.links if link.name in links]
    tokenizer = rules.model_copy(update={"links": kept, "copying": copying})
    return TextContract(contract.rules.model_copy(update={"tokenizer": tokenizer}))


def print_tables(root: Path) -> None:
    saved = [read_json(path) for path in sorted(root.glob("*/translations.json"))]
    results = {label: each for arm in saved for label, each in arm["results"].items()}
    contract = TextContract.load(root / "0/text.json")
    test, dev = split_pairs("test"), split_pairs("dev")
    is_hard = test.source.map(contract.unknown_words).astype(bool)
    hard, hard_dev = (
        test.target[is_hard],
        dev.target[dev.source.map(contract.unknown_words).astype(bool)],
    )
    print(f"{len(test)} test sentences; {len(hard)} with an unknown word ({len(hard_dev)} in dev)")
    print(
        "Epochs and seconds:", [(a["training"]["epochs"], a["training"]["seconds"]) for a in saved]
    )
    for labels in (ARMS, STRATEGIES):
        print(
            "\n| | BLEU | chrF | Unknown: BLEU | chrF | Against the first | Name kept | Dev chrF |"
        )
        first = None
        for label in filter(results.__contains__, labels):
            found = results[label]
            subset = pd.Series(found["test"])[is_hard].tolist()
            first = first or subset
            scores = [
                score_corpus(texts, references.tolist(), "en")
                for texts, references in ((found["test"], test.target), (subset, hard))
            ]
            gain = chrf_difference(subset, first, hard.tolist())
            cells = [f"{each[metric]:.1f}" for each in scores for metric in ("bleu", "chrf")]
            cells.append(f"{gain.value:+.1f} [{gain.low:+.1f}, {gain.high:+.1f}]")
            cells.append(
                f"{sum(NAME in each for each in found['named']) / len(found['named']):.0%}"
            )
            cells.append(f"{chrf(found['dev'], hard_dev.tolist()):.1f}" if found["dev"] else "")
            print(f"| {label} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*", choices=ARMS, default=list(ARMS))
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()
    root = options.folder
    root.mkdir(parents=True, exist_ok=True)
    for name in ("train", "dev"):
        write_table(root / f"{name}.parquet", split_pairs(name), SPLIT)
    threads = ("TF_NUM_INTRAOP", "TF_NUM_INTEROP", "OMP_NUM", "OPENBLAS_NUM")
    os.environ.update({f"{name}_THREADS": "1" for name in threads})
    missing = [
        name
        for number, name in enumerate(ARMS)
        if name in {BASE, *options.only} and not (root / f"{number}/translations.json").exists()
    ]
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        list(pool.map(partial(train_arm, root, options.steps), missing))
    print_tables(root)


if __name__ == "__main__":
    set_library_defaults()
    main()
