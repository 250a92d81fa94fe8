"""The second stage: cross-validate every trial, and compare each with its reference."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import Parallel, cpu_count, delayed
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from pocketmt.classification.comparison import accuracy_gain
from pocketmt.classification.feature_selection import TELLING_WORDS, rank_words
from pocketmt.classification.folds import FOLDS, Folds, make_folds
from pocketmt.classification.results import ClassificationResult, TrialResult
from pocketmt.classification.trials import (
    COUNTS,
    REFERENCE_MODELS,
    Model,
    Outcome,
    Trials,
    plan_arms,
)
from pocketmt.cleaning.registry import FILTERS, STEPS
from pocketmt.storage.files import read_table, write_table

log = logging.getLogger(__name__)

BASELINE, UNCHANGED = "baseline", "changes nothing"
_FIGURES = ("accuracy", "macro_f1", "gain", "gain_low", "gain_high", "detectable")
RESULTS = pa.schema(
    [
        *((name, pa.string()) for name in ("table", "arm", "classifier", "features")),
        *((name, pa.float64()) for name in _FIGURES),
        ("verdict", pa.string()),
    ]
)
_WORDS_LISTED = 100
_MAX_THREADS = 4  # Each holds its own matrices.


def classify(
    labelled: Path,
    language: str,
    arms: Sequence[Sequence[str]] | None,
    vectors: Path | None,
    out: Path,
) -> ClassificationResult:
    """Run every trial, and write results.parquet and telling_words.parquet."""
    arms, rows = plan_arms(arms, language), read_table(labelled)
    texts = rows.text.tolist()
    folds = make_folds(texts, rows.label.tolist())
    trials = Trials(texts, folds, language)

    jobs, outcomes = trials.jobs(arms, vectors), list[Outcome]()
    in_threads = Parallel(min(cpu_count(), _MAX_THREADS), prefer="threads", return_as="generator")
    with threadpool_limits(1):
        for outcome in in_threads(delayed(job)() for job in jobs):
            outcomes.append(outcome)
            log.info("%d of %d: %s.", len(outcomes), len(jobs), outcome.arm)

    results = _results(outcomes, folds)
    words = rank_words(trials.counts, trials.words.vocabulary, folds, _WORDS_LISTED)
    write_table(out / "results.parquet", pd.DataFrame(results), RESULTS)
    write_table(out / "telling_words.parquet", pd.DataFrame(words), TELLING_WORDS)
    tried = {"tokenize_words", *FILTERS, *(step for arm in arms for step in arm)}
    return {
        "folds": FOLDS,
        "labels": dict(zip(folds.names, np.bincount(folds.labels).tolist(), strict=True)),
        "repeated": len(texts) - int(folds.groups.max()) - 1,
        "vocabulary": len(trials.words.vocabulary),
        "vectors": "given" if vectors else "trained",
        "results": results,
        "effects": {each.arm: each.effect for each in outcomes if each.effect},
        "telling_words": words,
        "not_tried": [step for step in STEPS if step not in tried],
    }


def _results(outcomes: Sequence[Outcome], folds: Folds) -> list[TrialResult]:
    """Features are compared with counts, and all else with the same model on uncleaned text."""
    plain = {
        model: predicted
        for outcome in outcomes
        if outcome.table == "features"
        for model, predicted in outcome.predictions.items()
    }
    comparisons = sum(len(outcome.predictions) for outcome in outcomes) - len(REFERENCE_MODELS)

    def result(outcome: Outcome, model: Model) -> TrialResult:
        predicted = outcome.predictions.get(model, plain[model])
        right = predicted == folds.labels
        is_baseline = outcome.arm in (BASELINE, COUNTS)
        row: TrialResult = {
            "table": outcome.table,
            "arm": outcome.arm,
            "classifier": model[0],
            "features": model[1],
            "accuracy": round(100 * float(right.mean()), 2),
            "macro_f1": round(100 * float(f1_score(folds.labels, predicted, average="macro")), 2),
            "gain": None,
            "gain_low": None,
            "gain_high": None,
            "detectable": None,
            "verdict": BASELINE if is_baseline else UNCHANGED,
        }
        if outcome.predictions and not is_baseline:
            reference = plain[(model[0], COUNTS) if outcome.table == "features" else model]
            gain = accuracy_gain(right, reference == folds.labels, folds, comparisons)
            row["gain"], row["detectable"] = round(gain.gain, 2), round(gain.detectable, 2)
            row["gain_low"], row["gain_high"] = round(gain.low, 2), round(gain.high, 2)
            row["verdict"] = gain.verdict
        return row

    everything = [Outcome("steps", BASELINE, {}), *outcomes]
    return [
        result(outcome, model)
        for table in ("steps", "features", "top_words")
        for outcome in everything
        if outcome.table == table
        for model in outcome.predictions or REFERENCE_MODELS
    ]
