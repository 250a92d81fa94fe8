"""The evaluate stage: tune beam search on dev with the Keras model, and analyse its errors."""

import logging
from functools import partial
from pathlib import Path

import pyarrow as pa

from pocketmt.config.release import DecodingSettings, TuningSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.evaluation.results import EvaluationResult, Gain, TrialResult
from pocketmt.evaluation.search_errors import count_outcomes, outcomes, reference_scores
from pocketmt.evaluation.translations import TRANSLATIONS, headline_scores, stable_sample
from pocketmt.evaluation.tuning import Trial, Tuning, run_trial, tune
from pocketmt.models.storage import load_model
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table, write_table

log = logging.getLogger(__name__)

CHOICE_SENTENCES = 2500
"""Search and precision are chosen on at most this many dev rows."""
ADAPTED_SENTENCES = 400
"""The same for an adapted model, which only checks the general model's choices."""
_TEST_SENTENCES = 1000

DEV_OUTCOMES = pa.schema(
    [*TRANSLATIONS, ("reference_score", pa.float64()), ("outcome", pa.string())]
)


def evaluate(
    model_folder: Path,
    text_file: Path,
    dev: Path,
    test: Path,
    language: str,
    settings: TuningSettings,
    rows_per_call: int,
    out: Path,
    general: DecodingSettings | None = None,
) -> EvaluationResult:
    """Choose the beam width and alpha, and write dev's translations and outcomes to `out`.

    Test is read only after the choice, to check that the gain over greedy search holds there.
    For an adapted model, `general` is the choice that was made before adapting.
    """
    model, contract = KerasStepper(load_model(model_folder)), TextContract.load(text_file)
    size = ADAPTED_SENTENCES if general else CHOICE_SENTENCES
    pairs = stable_sample(read_table(dev), size)
    tuning = tune(partial(run_trial, model, contract, pairs, rows_per_call), settings, general)
    chosen, greedy = tuning.chosen, tuning.greedy
    log.info("Using beam %d, alpha %g.", chosen.decoding.beam, chosen.decoding.alpha)

    translator = Translator(model, contract, chosen.decoding)
    references = reference_scores(translator, pairs)
    rows, greedy_rows = (
        trial.rows.assign(reference_score=references, outcome=partial(outcomes, translator))
        for trial in (chosen, greedy)
    )
    write_table(out / "dev.parquet", rows, DEV_OUTCOMES)

    gains = None
    if chosen is not greedy:
        sample = stable_sample(read_table(test), min(size, _TEST_SENTENCES))
        on_test = partial(run_trial, model, contract, sample, rows_per_call)
        gains = {
            "dev": _gain(chosen, greedy),
            "test": _gain(on_test(chosen.decoding), on_test(greedy.decoding)),
        }
    return {
        "dev": headline_scores(rows, language),
        "decoding": {"beam": chosen.decoding.beam, "alpha": chosen.decoding.alpha},
        "trials": _describe_trials(tuning, settings),
        "beam_over_greedy": gains,
        "errors": count_outcomes(rows),
        "greedy_errors": count_outcomes(greedy_rows),
    }


def _describe_trials(tuning: Tuning, settings: TuningSettings) -> list[TrialResult]:
    budget = settings.max_slowdown * tuning.greedy.calls
    return [
        {
            "beam": trial.decoding.beam,
            "alpha": trial.decoding.alpha,
            **_gain(trial, tuning.greedy),
            "calls": round(trial.calls, 1),
            "slowdown": round(trial.calls / tuning.greedy.calls, 2),
            "within_budget": trial.calls <= budget,
            "milliseconds": round(trial.milliseconds, 2),
        }
        for trial in sorted(
            tuning.trials, key=lambda each: (each.decoding.beam, each.decoding.alpha)
        )
    ]


def _gain(trial: Trial, greedy: Trial) -> Gain:
    gain = trial.chrf.gain_over(greedy.chrf)
    return {
        "sentences": len(trial.rows),
        "chrf": round(trial.chrf.score, 2),
        "gain": gain.value,
        "low": gain.low,
        "high": gain.high,
    }
