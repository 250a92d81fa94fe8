"""Importing Marian checkpoints, against transformers. No published weights are used.

    POCKETMT_CORPORA=... python benchmarks/marian_import.py WORKSPACE [--part P]...

The parts, all of them by default:

    tokenizer  Python's and Swift's ids with a real OPUS-MT tokenizer; needs a `--bundle`
    agreement  logits and greedy output of a small model that transformers trains on Tatoeba
    tuning     that model as it is, and adapted to reviews
    full-size  a briefly trained model of opus-mt-es-en's shape, to a verified bundle

`--python` has torch, transformers and sentencepiece; by default they are installed.
Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from command import PROGRAM, pocketmt, set_flags
from general_quality import test_sets
from peer_environment import SCRIPTS, peer_python
from reference_data import corpora, split_file, split_pairs
from targets import conclude

from pocketmt.config.model import TextSettings
from pocketmt.export.probes import EDGE_CASE_TEXTS
from pocketmt.export.silence import converter_silenced
from pocketmt.pretrained.checkpoint import Checkpoint, read_config
from pocketmt.pretrained.pieces import read_tokenizer
from pocketmt.reports.run.wording import verdict_sentence
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json, write_json
from pocketmt.vocabulary.learning import learn_contract
from tests.commands import write_corpus
from tests.pretrained.parity import Pieces, Whole
from tests.swift.parity import Harness
from tests.text.strings import random_strings

Targets = dict[str, bool]

REAL = "marian/opus-mt-tc-big-fr-en"
SENTENCES = 300


def config(width: int, heads: int, layers: int) -> dict[str, Any]:
    own = {"attention_heads": heads, "layers": layers, "ffn_dim": 4 * width}
    both = {f"{side}_{name}": x for side in ("encoder", "decoder") for name, x in own.items()}
    return both | {"d_model": width, "activation_function": "swish", "scale_embedding": True}


class Benchmark:
    def __init__(self, workspace: Path, python: Path | None, bundle: Path | None) -> None:
        self.workspace, self.bundle, self._python = workspace, bundle, python
        workspace.mkdir(parents=True, exist_ok=True)

    @cached_property
    def python(self) -> Path:
        return self._python or peer_python("transformers", "torch", "sentencepiece")

    def peer(self, *arguments: object) -> None:
        subprocess.run([self.python, SCRIPTS / "marian.py", *map(str, arguments)], check=True)

    def trained(self, name: str, **recipe: Any) -> Path:
        folder, pairs = self.workspace / name, split_pairs("train")
        if not (folder / "tokenizer_config.json").exists():
            table = write_corpus(
                self.workspace / "pairs.tsv", zip(pairs.source, pairs.target, strict=True)
            )
            write_json(self.workspace / "recipe.json", recipe)
            self.peer("make", folder, table, self.workspace / "recipe.json")
        return folder

    def small(self) -> Path:
        recipe = {"pieces": 3000, "stop_id": 0, "steps": 4000, "batch_rows": 96, "rate": 0.002}
        return self.trained("small", config=config(128, 4, 2), **recipe)

    def recorded(self, folder: Path, texts: list[str]) -> dict[str, Any]:
        given, found = self.workspace / "texts.json", self.workspace / "recorded.json"
        given.write_text(json.dumps(texts))
        self.peer("record", folder, given, found)
        return read_json(found)

    def tokenizer(self) -> Targets:
        if not self.bundle:
            sys.exit("Give --bundle, for its Swift sources.")
        folder, flores = corpora() / REAL, test_sets()["flores"]
        ids = read_json(folder / "vocab.json")
        real = Checkpoint(
            folder, read_config(folder / "config.json", REAL), folder, ids, ids, ("fr", "en")
        )
        pieces, harness = Pieces(real), Harness(self.bundle, self.workspace)
        contract = learn_contract(["a"], ["b"], TextSettings(tokenizer="byte"))
        contract = contract.changed(tokenizer=read_tokenizer(real, "en"))
        contract.save(text_file := self.workspace / "text.json")
        # MarianTokenizer reads these as its own syntax. Here they are text, and marks are ours.
        syntax = ("</s>", "<unk>", "<pad>", ">>", *map(chr, range(0xFDD0, 0xFDE0)))
        awkward = [*EDGE_CASE_TEXTS, *random_strings(5000)]
        sets = {
            "FLORES": [*flores.source, *flores.target],
            "awkward": [x for x in awkward if not any(each in x for each in syntax)],
        }
        targets = {}
        for name, texts in sets.items():
            normalised = list(map(contract.normalise, texts))
            theirs = self.recorded(folder, texts + normalised)["ids"]
            raw, clean = theirs[: len(texts)], theirs[len(texts) :]
            found = {
                "Python's tokenizer alone": (map(pieces.encode, texts), raw),
                "Python": (contract.encode_sources(texts), clean),
                "Swift": (harness.ask("encode", text_file, texts=texts), clean),
            }
            for side, (ours, wanted) in found.items():
                same = sum(pieces.their_ids(a) == b for a, b in zip(ours, wanted, strict=True))
                print(f"{name}, {side}: {same} of {len(texts)}")
                targets[f"{name}, {side}: MarianTokenizer's ids"] = same == len(texts)
        return targets

    def agreement(self) -> Targets:
        theirs = self.recorded(self.small(), split_pairs("test").source.head(SENTENCES).tolist())
        whole = Whole(self.small())
        with converter_silenced():
            from pocketmt.export.candidates import save_candidates

            folder = self.workspace / f"packages-{time.time_ns()}"
            wide, narrow = save_candidates(
                whole.model, ["float32", "float16"], 1, ("es", "en"), folder
            )
        difference = whole.largest_logit_difference(wide.stepper(), theirs)
        same = whole.same_translations(narrow.stepper(), theirs)
        print(
            f"Logits differ by at most {difference:.1e}; {same} of {SENTENCES} translations agree"
        )
        return {"logits within 1e-4": difference <= 1e-4, "95% agree": same >= 0.95 * SENTENCES}

    def run(self, base: Path, *flags: str) -> Any:
        where = (f"--workspace={self.workspace}", f"--corpus={split_file('train')}")
        return pocketmt("run", f"--base={base}", *where, *flags, may_be_rejected=True)

    def tuning(self) -> Targets:
        reviews = corpora() / "reviews"
        held_out = {f"corpus.general_{name}": split_file(name) for name in ("dev", "test")}
        held_out |= {f"corpus.{name}": reviews / f"{name}.tsv" for name in ("dev", "test")}
        flags = (f"--domain={reviews}/train.tsv.xz", "--set=export.precision=float16")
        record = self.run(self.small(), *flags, *set_flags(held_out)).record
        gains = {}
        for each in record["scoreboard"]:
            [before] = (x["scores"] for x in each["baselines"] if x["kind"] == "before_adapting")
            print(f"{each['name']}: {each['bleu']} / {each['chrf']}; before adapting: {before}")
            gains[each["name"]] = before
        print(verdict_sentence(record["release"]), record["release"]["general"])
        print({name: f"{x['passed']} of {x['cases']}" for name, x in record["behaviour"].items()})
        return {
            "adapting raises the review score": gains["test"]["low"] > 0,
            "the gate compares general text": bool(record["release"]["general"]),
        }

    def full_size(self) -> Targets:
        recipe = {"pieces": 65001, "steps": 300, "batch_rows": 16, "rate": 2e-4}
        base = self.trained(
            "full", config=config(512, 8, 6), tokenizer=str(corpora() / REAL), **recipe
        )
        run = self.run(base, "--project=full-size", "--set=training.steps=0")
        bundle = run.record["release"]["path"]
        verified = not subprocess.run([*PROGRAM, "verify", bundle]).returncode
        sizes = {row["precision"]: row["bytes"] / 1e6 for row in run.record["export"]["precisions"]}
        print(f"{run.seconds / 60:.1f} min, {run.gigabytes:.2f} GB; {run.stage_seconds()}; {sizes}")
        translator, started = Translator.load(Path(bundle)), time.perf_counter()
        texts = [translator.translate(x).text for x in split_pairs("test").source.head(20)]
        words = sum(len(text.split()) for text in texts) / len(texts)
        print(f"{(time.perf_counter() - started) / 20:.2f} s a sentence of {words:.1f} words")
        return {
            "the bundle verifies": verified,
            "under 30 minutes": run.seconds < 30 * 60,
            "under 8 GB": run.gigabytes < 8,
            "at most 60 MB with a 6-bit palette": sizes["palette6"] <= 60,
        }


def main() -> None:
    parts = ["tokenizer", "agreement", "tuning", "full-size"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--part", action="append", choices=parts)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--bundle", type=Path)
    options = parser.parse_args()
    benchmark = Benchmark(options.workspace.absolute(), options.python, options.bundle)
    targets: Targets = {}
    for part in options.part or parts:
        targets |= getattr(benchmark, part.replace("-", "_"))()
    conclude(targets)


if __name__ == "__main__":
    main()
