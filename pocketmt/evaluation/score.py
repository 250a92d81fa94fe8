"""The score stage: scores, error analysis and behaviour checks of the saved Core ML packages."""

import logging
import statistics
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from pocketmt.errors import CheckFailed
from pocketmt.evaluation.attention import AttentionMap, attention_maps
from pocketmt.evaluation.behaviour import check_behaviour, check_typing
from pocketmt.evaluation.breakdown import best_and_worst, breakdown, with_several_references
from pocketmt.evaluation.calibration import describe_confidence
from pocketmt.evaluation.results import ScoreResult, SetScores
from pocketmt.evaluation.training_text import TrainingText, mostly_seen, unseen
from pocketmt.evaluation.translations import TRANSLATIONS, headline_scores, translate_pairs
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table, write_json, write_table

log = logging.getLogger(__name__)

ATTENTION_FILE = "attention.json"
_SAMPLES = 8
_MAPS = 3
_READABLE_TOKENS = 10


def score(
    bundle: Path, trained: TrainingText, dev: Path, test: Path, languages: Sequence[str], out: Path
) -> ScoreResult:
    """Translate dev and test into `out`, and analyse test. The release gate reads only dev."""
    translator, language = Translator.load(bundle), languages[1]
    sets = {
        name: translate_pairs(translator, _read_unseen(table, name, trained, translator))
        for name, table in (("dev", dev), ("test", test))
    }
    rows = sets["test"]
    for name, each in sets.items():
        write_table(out / f"{name}.parquet", each, TRANSLATIONS)

    log.info("Checking behaviour.")
    samples = rows.sample(min(_SAMPLES, len(rows)), random_state=0)
    write_json(
        out / ATTENTION_FILE, list(map(asdict, _pick_attention_maps(translator, samples.source)))
    )
    return {
        "metrics": {name: set_scores(each, language) for name, each in sets.items()},
        "samples": samples[["source", "target", "translation"]].to_dict("records"),
        "analysis": {
            **breakdown(rows, translator.contract, language, trained.words()),
            **best_and_worst(rows),
            "milliseconds": _median_milliseconds(translator, samples.source),
        },
        "behaviour": check_behaviour(translator, sets["dev"], languages),
        "confidence": describe_confidence(rows),
        "typing": check_typing(translator, rows),
    }


def score_test_set(bundle: Path, pairs: Path, language: str, out: Path) -> SetScores:
    """Translate and score one more set. `language` is the target language."""
    rows = translate_pairs(Translator.load(bundle), read_table(pairs))
    write_table(out / "translations.parquet", rows, TRANSLATIONS)
    return set_scores(rows, language)


def set_scores(rows: pd.DataFrame, language: str) -> SetScores:
    """Score translated rows, with multi-reference scores too if sources repeat."""
    several = with_several_references(rows, language)
    return {**headline_scores(rows, language), "several_references": several}


def _read_unseen(
    table: Path, name: str, trained: TrainingText, translator: Translator
) -> pd.DataFrame:
    """Validation compares whole rows, so a sentence and its paragraph can be in different sets."""
    rows = read_table(table)
    fresh = unseen(rows, trained.part_twins())
    seen = mostly_seen(list(map(translator.splitter.sentences, fresh.source)), trained.twins())
    fresh = fresh[~seen].reset_index(drop=True)
    if fresh.empty:
        raise CheckFailed(
            f"Every {name} row is part of a longer row of the training text, or made of its "
            f"sentences, so none can be scored. Give --{name} text that the model does not see."
        )
    if count := len(rows) - len(fresh):
        log.info("Not scored, for sharing sentences with training: %d of the %s rows.", count, name)
    return fresh


def _pick_attention_maps(translator: Translator, sources: pd.Series) -> list[AttentionMap]:
    """Pick a few maps of a readable size for the report."""
    maps = [each for source in sources for each in attention_maps(translator, source)]
    maps.sort(key=lambda each: abs(_READABLE_TOKENS - len(each.source)))
    return maps[:_MAPS]


def _median_milliseconds(translator: Translator, sources: pd.Series) -> float:
    """Time one sentence per call, as an app would translate."""
    seconds = []
    for source in sources:
        started = time.perf_counter()
        translator.translate(source)
        seconds.append(time.perf_counter() - started)
    return round(1000 * statistics.median(seconds), 1)
