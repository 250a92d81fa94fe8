"""The evaluate stage: choose the search on dev with the Keras model, and explain its misses."""

import logging
from functools import partial
from pathlib import Path

import pyarrow as pa

from pocketmt.config.release import TuningSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.evaluation.search_errors import count_outcomes, outcomes, reference_scores
from pocketmt.evaluation.translations import TRANSLATIONS, headline_scores
from pocketmt.evaluation.tuning import Trial, Tuned, run_trial, tune
from pocketmt.models.storage import load_model
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import Summary, read_table, write_table

log = logging.getLogger(__name__)

EXPLAINED = pa.schema([*TRANSLATIONS, ("reference_score", pa.float64()), ("outcome", pa.string())])


def evaluate(
    model_folder: Path,
    text_file: Path,
    dev: Path,
    test: Path,
    language: str,
    settings: TuningSettings,
    rows_a_call: int,
    out: Path,
) -> Summary:
    """Test is read only after the choice, to see whether its gain over greedy search holds."""
    model, contract = KerasStepper(load_model(model_folder)), TextContract.load(text_file)
    pairs = read_table(dev)
    tuned = tune(partial(run_trial, model, contract, pairs, rows_a_call), settings)
    chosen, greedy = tuned.chosen, tuned.greedy
    log.info("Using beam %d, alpha %g.", chosen.decoding.beam, chosen.decoding.alpha)

    translator = Translator(model, contract, chosen.decoding)
    references = reference_scores(translator, pairs)
    rows, greedy_rows = (
        trial.rows.assign(reference_score=references, outcome=partial(outcomes, translator))
        for trial in (chosen, greedy)
    )
    write_table(out / "dev.parquet", rows, EXPLAINED)

    gains = None
    if chosen is not greedy:
        on_test = partial(run_trial, model, contract, read_table(test), rows_a_call)
        gains = {
            "dev": _gain(chosen, greedy),
            "test": _gain(on_test(chosen.decoding), on_test(greedy.decoding)),
        }
    return {
        "dev": headline_scores(rows, language),
        "decoding": chosen.decoding.model_dump(),
        "trials": _trials(tuned, settings),
        "beam_over_greedy": gains,
        "errors": count_outcomes(rows),
        "greedy_errors": count_outcomes(greedy_rows),
    }


def _trials(tuned: Tuned, settings: TuningSettings) -> list[Summary]:
    budget = settings.max_slowdown * tuned.greedy.calls
    return [
        {
            **trial.decoding.model_dump(),
            **_gain(trial, tuned.greedy),
            "calls": round(trial.calls, 1),
            "slowdown": round(trial.calls / tuned.greedy.calls, 2),
            "within_budget": trial.calls <= budget,
            "milliseconds": round(trial.milliseconds, 2),
        }
        for trial in sorted(
            tuned.trials, key=lambda each: (each.decoding.beam, each.decoding.alpha)
        )
    ]


def _gain(trial: Trial, greedy: Trial) -> Summary:
    gain = trial.chrf.above(greedy.chrf)
    return {
        "chrf": round(trial.chrf.score, 2),
        "gain": gain.value,
        "low": gain.low,
        "high": gain.high,
    }
