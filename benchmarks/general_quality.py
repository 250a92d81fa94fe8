"""Train on the general corpus, adapt to reviews, and score both beside Apertium.

    POCKETMT_CORPORA=... python benchmarks/general_quality.py WORKSPACE [--part P]... [FLAGS OF RUN]

The parts, all of them by default, in this order:

    apertium  Apertium alone on the three test sets
    general   --preset general, with no domain
    domain    adapted to the review pairs, less the last 100
    rerun     the same with those 100 added, timed
    few       adapted to 500 review pairs, in a project of its own
    samples   20 film summaries, translated by the models of `general` and `rerun`

Stages are cached in WORKSPACE, so a part that is interrupted resumes, and all share one general
model if they are given the same flags. WORKSPACE/results has each part's last record, and the last
in which it trained. Apertium is Debian's: apt-get install apertium apertium-eng-spa.
Exits with 1 if a target is missed.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import fsspec
import numpy as np
import pandas as pd
from command import PROGRAM, Measured, pocketmt, set_flags
from reference_data import corpora, write_pairs
from targets import conclude

from pocketmt.evaluation.metrics import score_corpus
from pocketmt.evaluation.results import ComparedSet
from pocketmt.evaluation.training_text import is_among, pair_twins
from pocketmt.reports.run.scoreboard import baselines_table
from pocketmt.reports.run.wording import verdict_sentence
from pocketmt.storage.files import atomic_file, atomic_folder, read_json, write_json

Targets = dict[str, bool]

ADDED_ROWS = 100
FEW_ROWS = 500
SAMPLES = 20
FLORES = "testsets/flores200-devtest.spa"
GENERAL_STAGES = ("vocabulary", "train", "evaluate general", "export general")


def read_lines(path: Path) -> list[str]:
    with fsspec.open(path, "rb", compression="infer") as file:
        return file.read().decode().removesuffix("\n").split("\n")


def as_pairs(lines: Sequence[str]) -> pd.DataFrame:
    """Raw TSV under a header."""
    return pd.DataFrame([line.split("\t") for line in lines[1:]], columns=["source", "target"])


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    with atomic_file(path) as scratch:
        scratch.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def test_sets() -> dict[str, pd.DataFrame]:
    flores = corpora() / FLORES
    sides = {"source": read_lines(flores), "target": read_lines(flores.with_suffix(".eng"))}
    return {
        "flores": pd.DataFrame(sides),
        "reviews": as_pairs(read_lines(corpora() / "reviews/test.tsv")),
        "tatoeba": as_pairs(read_lines(corpora() / "split/test.tsv")),
    }


def run_apertium(sources: Sequence[str]) -> list[str]:
    """Unknown words are unmarked. A blank line keeps its rules from joining two sentences."""
    if not shutil.which("apertium"):
        sys.exit("Install Apertium: apt-get install apertium apertium-eng-spa")
    command, text = ["apertium", "-u", "spa-eng"], "\n\n".join(sources) + "\n"
    output = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    return [" ".join(line.split()) for line in output.decode().split("\n")[:-1:2]]


class Benchmark:
    def __init__(self, workspace: Path, flags: list[str]) -> None:
        self.workspace, self.flags = workspace, flags
        self.data = workspace / "data/benchmark"

    def apertium(self) -> Targets:
        rows = pd.read_json(self.apertium_file(), lines=True, dtype=False)
        translations = dict(zip(rows.es, rows.en, strict=True))
        for name, pairs in test_sets().items():
            texts = [translations[source] for source in pairs.source]
            scores = score_corpus(texts, pairs.target.tolist(), "en")
            print(f"Apertium on {name}: {scores['bleu']:.1f} / {scores['chrf']:.1f}")
        return {}

    def general(self) -> Targets:
        reviews = {"evaluation.test_sets.reviews": corpora() / "reviews/test.tsv"}
        run = self.run("general", *set_flags(reviews))
        sets = by_name(run)
        targets = {
            "general: FLORES 16 / 48": sets["flores"]["bleu"] >= 16
            and sets["flores"]["chrf"] >= 48,
            "general: 47 BLEU on the Tatoeba split": sets["test"]["bleu"] >= 47,
            "general: at most 6 MB": run.record["export"]["package_bytes"] <= 6e6,
        }
        if run.record["stages"]["train"]["status"] == "ran":
            # Training's own count includes any earlier attempt that it resumed from.
            seconds = run.seconds - run.stage_seconds()["train"]
            seconds += max(run.stage_seconds()["train"], run.record["training"]["seconds"])
            targets["general: within two hours"] = seconds <= 2 * 3600
        return targets

    def domain(self) -> Targets:
        return self.shares_general("domain", self.adapt("domain", -ADDED_ROWS))

    def rerun(self) -> Targets:
        if not self.result_file("domain").exists():
            sys.exit("Run --part domain first: the rerun adds rows to it.")
        run = self.adapt("rerun", None)
        reviews, flores = by_name(run)["test"], by_name(run)["flores"]
        [before] = (x["scores"] for x in flores["baselines"] if x["kind"] == "before_adapting")
        stages = {name: each["status"] for name, each in run.record["stages"].items()}
        targets = {
            "rerun: reviews 37 / 61": reviews["bleu"] >= 37 and reviews["chrf"] >= 61,
            "rerun: at most 1 chrF lost on FLORES": before is not None and before["gain"] >= -1,
            "rerun: the general model is cached": {stages[x] for x in GENERAL_STAGES} == {"cached"},
        }
        if stages["adapt"] == "ran":
            targets["rerun: under 15 minutes"] = run.seconds < 15 * 60
        else:
            print("Adapting was cached, so the time above is not that of a rerun.")
        return targets | self.shares_general("rerun", run)

    def few(self) -> Targets:
        # In the main project, the drift check and the gate would refuse so much less data.
        return self.shares_general("few", self.adapt("few", FEW_ROWS, "--project=few-pairs"))

    def samples(self) -> Targets:
        header, *rows = read_lines(corpora() / "reviews/muchocine.es.tsv.xz")
        column = header.split("\t").index("summary")
        summaries = [row.split("\t")[column] for row in rows[:SAMPLES]]
        source = write_lines(self.data / "summaries.es", summaries)
        for part in ("general", "rerun"):
            if not self.result_file(part).exists():
                print(f"\nRun --part {part} for its translations.")
                continue
            bundle = read_json(self.result_file(part))["record"]["release"]["path"]
            command = [*PROGRAM, "translate", f"--bundle={bundle}", f"--input={source}", "--json"]
            output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
            print(f"\nThe model of `{part}`:")
            for number, each in enumerate(json.loads(output)["translations"], 1):
                print(f"{number:2}. {each['source']}\n    {each['text']}")
        return {}

    def adapt(self, part: str, rows: int | None, *flags: str) -> Measured:
        """Adapt to the review pairs up to the index `rows`."""
        header, *pairs = read_lines(corpora() / "reviews/train.tsv.xz")
        domain = write_lines(self.data / "reviews.tsv", [header, *pairs[:rows]])
        held_out = (f"--{name}={corpora()}/reviews/{name}.tsv" for name in ("dev", "test"))
        return self.run(part, f"--domain={domain}", *held_out, *flags)

    def run(self, part: str, *flags: str) -> Measured:
        settings = {
            "corpus.general_dev": corpora() / "general/dev.tsv",
            "corpus.general_test": corpora() / "split/test.tsv",
            "evaluation.test_sets.flores": corpora() / FLORES,
            "evaluation.baselines.Apertium": self.apertium_file(),
        }
        run = pocketmt(
            *("run", f"--workspace={self.workspace}", "--preset=general"),
            *(f"--corpus={self.general_corpus()}", *set_flags(settings), *flags, *self.flags),
            may_be_rejected=True,
        )
        write_json(self.result_file(part), asdict(run))
        stages = run.record["stages"]
        if stages.get("adapt", stages["train"])["status"] == "ran":
            write_json(self.result_file(f"{part}-trained"), asdict(run))
        describe(part, run)
        return run

    def shares_general(self, part: str, run: Measured) -> Targets:
        if not self.result_file("general").exists():
            return {}
        earlier = read_json(self.result_file("general"))["record"]["cache"]
        [bundle] = (entry for entry in earlier if entry.startswith("export/"))
        return {f"{part}: adapted from the model of `general`": bundle in run.record["cache"]}

    def general_corpus(self) -> Path:
        """The general corpus, without the twins of the reviews' dev and test sentences.

        A run that is given those sets drops their twins. Dropping them here first gives the runs
        with and without a domain the same training rows, and so the same general model.
        """
        folder = self.data / "general"
        if folder.exists():
            return folder
        sets = (read_lines(corpora() / f"reviews/{name}.tsv") for name in ("dev", "test"))
        held_out = pair_twins(pd.concat(map(as_pairs, sets))).ravel()
        files = {path.name.partition(".")[0]: path for path in corpora().glob("general/train/*")}
        with atomic_folder(folder) as out:
            for name, path in (files | {"tatoeba": corpora() / "split/train.tsv.gz"}).items():
                header, *rows = lines = read_lines(path)
                twins = is_among(pair_twins(as_pairs(lines)), held_out).any(axis=0)
                kept = [row for row, twin in zip(rows, np.ravel(twins), strict=True) if not twin]
                write_lines(out / f"{name}.tsv", [header, *kept])
                if twins.any():
                    print(f"{name}: {twins.sum()} twins of held-out reviews are dropped")
        return folder

    def apertium_file(self) -> Path:
        path = self.data / "apertium.jsonl"
        if not path.exists():
            sources = pd.concat(test_sets().values()).source.drop_duplicates()
            pairs = pd.DataFrame({"source": sources, "target": run_apertium(sources.tolist())})
            with atomic_file(path) as scratch:
                write_pairs(scratch, pairs)
        return path

    def result_file(self, part: str) -> Path:
        return self.workspace / f"results/{part}.json"


def by_name(run: Measured) -> dict[str, ComparedSet]:
    return {each["name"]: each for each in run.record["scoreboard"]}


def describe(part: str, run: Measured) -> None:
    record, export = run.record, run.record["export"]
    print(f"\n{part}: {verdict_sentence(record['release'])}")
    for scored in record["scoreboard"]:
        table = baselines_table(scored)
        print(pd.DataFrame(table.rows, columns=table.header).to_string(index=False), end="\n\n")
    print(f"{export['package_bytes'] / 1e6:.2f} MB, {export['precision']}")
    print(f"Search: {record['evaluation']['decoding']}. Bundle: {record['release']['path']}")
    ran = (name for name, stage in record["stages"].items() if stage["status"] == "ran")
    print(", ".join(f"{name} {run.stage_seconds()[name]:.0f} s" for name in ran))
    print(f"In all {run.seconds / 60:.1f} minutes, and {run.gigabytes:.2f} GB", flush=True)


def main() -> None:
    parts = ("apertium", "general", "domain", "rerun", "few", "samples")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--part", action="append", choices=parts)
    options, flags = parser.parse_known_args()
    benchmark = Benchmark(options.workspace.resolve(), flags)
    targets: Targets = {}
    for part in options.part or parts:
        targets |= getattr(benchmark, part)()
    conclude(targets)


if __name__ == "__main__":
    main()
