"""Damage 40% of Tatoeba's training rows, and see how much the flow's own cleaning wins back.

    POCKETMT_CORPORA=... python benchmarks/ablation_damage.py WORKSPACE

The ablation is that of `pocketmt run`. To save time it tries no rewrite, and the three final models
are smaller than `laptop`, and scored with Keras. Stages are cached. Exits with 1 below 80%.
"""

import csv
import random
import sys
from pathlib import Path

import pandas as pd
from quality_defects import MARKUP, garble
from reference_data import Pair, corpora

from pocketmt.config.settings import ClusterSettings
from pocketmt.corpus.tables import SPLIT
from pocketmt.evaluation.results import Scores
from pocketmt.project.workspace import Workspace
from pocketmt.reports.run.record import RunRecord
from pocketmt.storage.files import read_json, read_table, write_json, write_table
from pocketmt.system.environment import import_tensorflow_quietly, set_library_defaults
from pocketmt_prefect.connection import connected

SHARE, TARGET = 0.4, 0.8
KINDS = ("misaligned", "untranslated", "swapped", "cut_short", "garbled")
SETTINGS = {
    "ablation.candidates": 0,
    "text.vocabulary_size": 2000,
    "model.width": 96,
    "model.encoder_layers": 2,
    "model.decoder_layers": 1,
    "training.steps": 700,
    "training.batch_tokens": 2000,
    "training.muon_rate": 0.02,
    "training.adam_rate": 0.015,
    "training.checkpoints": 1,
    "augmentation.enabled": False,
}


def damaged(pairs: list[Pair], rng: random.Random) -> list[Pair]:
    result = list(pairs)
    for turn, row in enumerate(rng.sample(range(len(pairs)), round(SHARE * len(pairs)))):
        source, target = pairs[row]
        match KINDS[turn % len(KINDS)]:
            case "misaligned":
                target = rng.choice(pairs)[1]
            case "untranslated":
                target = source
            case "swapped":
                source, target = target, source
            case "cut_short":
                words = target.split()
                target = " ".join(words[: len(words) // 2]) or target[: len(target) // 2]
            case "garbled":
                markup = rng.choice(MARKUP)
                source, target = (markup.format(garble(side, rng)) for side in (source, target))
        result[row] = (source, target)
    return result


def write_corpora(folder: Path) -> None:
    file = corpora() / "split/train.tsv.gz"
    rows = pd.read_csv(file, sep="\t", quoting=csv.QUOTE_NONE, na_filter=False, dtype=str)
    clean = {"id": rows.index, "source": rows.es, "target": rows.en, "flags": [[]] * len(rows)}
    write_table(folder / "clean.parquet", pd.DataFrame(clean).assign(corpus="tatoeba"), SPLIT)
    pairs = damaged(list(zip(rows.es, rows.en, strict=True)), random.Random(1))
    pd.DataFrame(pairs, columns=["es", "en"]).to_parquet(folder / "damaged.parquet")


def scores_of(model: Path, text: Path, test: Path) -> Scores:
    import_tensorflow_quietly()
    from pocketmt.config.release import DecodingSettings
    from pocketmt.contract.text_contract import TextContract
    from pocketmt.decoding.keras_stepper import KerasStepper
    from pocketmt.evaluation.metrics import score_corpus
    from pocketmt.models.storage import load_model
    from pocketmt.runtime.translator import Translator

    decoding, rows = DecodingSettings(beam=4, alpha=0.7), read_table(test)
    translator = Translator(KerasStepper(load_model(model)), TextContract.load(text), decoding)
    texts = [result.text for result in translator.translate_many(rows.source)]
    return score_corpus(texts, rows.target.tolist(), "en")


def experiment(workspace: str) -> RunRecord:
    from flows.run import recorded_run
    from flows.steps.ablation import ablate
    from flows.steps.training import training_job
    from flows.steps.validation import validate
    from flows.steps.vocabulary import prepare_tokens
    from tasks.caching import Input
    from tasks.execution.fan_out import run_independent

    folder = Path(workspace)
    held_out = {f"corpus.{name}": str(corpora() / f"split/{name}.tsv") for name in ("dev", "test")}
    settings = SETTINGS | held_out | {"corpus.paths": [str(folder / "damaged.parquet")]}
    with recorded_run("damage", workspace, None, settings) as run, run.project.running():
        data = validate(run, for_training=True)
        splits = data.result
        cleaning = ablate(run, splits)
        assert cleaning
        sets = {
            "clean": (Input.of(folder / "clean.parquet"), []),
            "damaged": (splits["train.parquet"], []),
            "cleaned": (cleaning["train.parquet"], cleaning.summary["rewrites"]),
        }
        ready = {
            name: prepare_tokens(run, run.settings, data, train, rewrites)
            for name, (train, rewrites) in sets.items()
        }
        jobs = [training_job(run, each.settings, each, label=name) for name, each in ready.items()]
        models = run_independent(jobs, ClusterSettings(processes=len(jobs)))
        test = splits["test.parquet"].path
        final = {
            name: {
                **scores_of(model["model"].path, each.tokens["text.json"].path, test),
                "rows": each.tokens.summary["rows"],
            }
            for (name, each), model in zip(ready.items(), models, strict=True)
        }
        write_json(folder / "final.json", final)
    return run.record


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    write_corpora(folder)
    set_library_defaults()
    with connected(Workspace(folder)):
        from flows.parameters import pipeline

        ablation = pipeline(experiment)(str(folder))["ablation"]

    assert ablation
    final = read_json(folder / "final.json")
    for arm in ablation["arms"]:
        print(*(arm.get(key) for key in ("arm", "chrf_by_seed", "gain", "low", "high", "verdict")))
    print(f"Baseline: {ablation['baseline']}\nChosen: {ablation['chosen']}")
    print("| Training rows | Rows | Test BLEU | Test chrF |\n| --- | --- | --- | --- |")
    for name, scores in final.items():
        low, high = scores["bleu_interval"]
        bleu = f"{scores['bleu']:.1f} ({low:.1f} to {high:.1f})"
        print(f"| {name} | {scores['rows']:,} | {bleu} | {scores['chrf']:.1f} |")
    clean, hurt, cleaned = (scores["bleu"] for scores in final.values())
    won_back = (cleaned - hurt) / (clean - hurt)
    print(f"Cleaning wins back {won_back:.0%} of the BLEU that the damage cost.")
    sys.exit(won_back < TARGET)


if __name__ == "__main__":
    main()
