import numpy as np
import pandas as pd
import pytest

from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.release import DecodingSettings, TuningSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.decoding.stepper import CallCounter
from pocketmt.evaluation.metrics import chrf_stats
from pocketmt.evaluation.search_errors import count_outcomes, outcomes, reference_scores
from pocketmt.evaluation.translations import translate_pairs
from pocketmt.evaluation.tuning import Trial, tune
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table

REFERENCES = [f"Sentence number {index} is here." for index in range(60)]


def tuned(right, general=None, **settings):
    """Tune a system that gets `right(beam, alpha)` of the sentences right, with 4 rows a call."""

    def run(decoding):
        count = right(decoding.beam, decoding.alpha)
        tally = chrf_stats(REFERENCES[:count] + ["Zzz."] * (60 - count), REFERENCES)
        return Trial(
            decoding, pd.DataFrame(), tally, 10 * -(-decoding.beam // 4), 1 / decoding.beam
        )

    found = tune(run, TuningSettings(**settings), general)
    return found.chosen.decoding.beam, found.chosen.decoding.alpha


def wider_is_better(beam, alpha):
    return {1: 10, 2: 20, 3: 25, 4: 30, 8: 40, 16: 50}[beam] + 10 * (alpha == 1 and beam > 1)


@pytest.mark.parametrize(
    ("settings", "choice"),
    [
        ({}, (4, 1)),
        ({"max_slowdown": 2}, (8, 1)),
        ({"beam": 3}, (3, 1)),
        ({"beam": 16}, (16, 1)),
        ({"beam": 1}, (1, 0.7)),
        ({"alpha": 0}, (4, 0)),
    ],
)
def test_the_best_is_chosen_within_the_budget_and_the_pins(settings, choice):
    assert tuned(wider_is_better, **settings) == choice


def test_a_gain_within_the_noise_changes_nothing():
    assert tuned(lambda beam, alpha: 30 + (beam > 1) + (alpha == 1)) == (1, 0.7)
    assert tuned(lambda beam, alpha: {1: 10, 2: 30}.get(beam, 31)) == (2, 0.7)


def test_an_adapted_model_keeps_the_general_choice_unless_an_alpha_is_better():
    general = DecodingSettings(beam=2, alpha=0)
    assert tuned(lambda beam, alpha: 30 + (alpha == 1), general) == (2, 0)
    assert tuned(wider_is_better, general) == (2, 1)


def test_auto_unpins(tmp_path):
    overrides = parse_assignments(["decoding.beam=auto", "decoding.alpha=0"])
    assert load_settings(None, overrides, tmp_path).decoding == TuningSettings(alpha=0)


@pytest.mark.parametrize("beam", [1, 4, 6])
def test_calls_are_those_that_the_package_gets(tiny_bundle, tiny_model, beam):
    translator, calls = Translator.load(tiny_bundle), []
    packages, decoder = translator.model, translator.model.decoder
    packages.decoder = lambda inputs: calls.append(len(inputs["tokens"])) or decoder(inputs)
    counter = CallCounter(packages, beam, packages.rows)
    sources = translator.contract.encode_sources(read_table(tiny_model.dev).source[:5])
    beam_search(counter, sources, DecodingSettings(beam=beam))
    assert counter.calls == sum(calls) > 10


def explained(translator, sources, references):
    rows = translate_pairs(translator, pd.DataFrame({"source": sources, "target": references}))
    rows = rows.assign(reference_score=reference_scores(translator, rows))
    return rows.assign(outcome=outcomes(translator, rows))


def test_a_miss_is_blamed_on_search_only_if_the_model_prefers_the_reference(
    tiny_bundle, tiny_model
):
    greedy, wide = Translator.load(tiny_bundle, 1), Translator.load(tiny_bundle, 8)
    sources = [text for text in read_table(tiny_model.dev).source if text.count(".") == 1]
    found = wide.translate_many(sources)
    rows = explained(greedy, sources, [each.text for each in found])
    same_tokens = np.isclose(rows.reference_score, [each.score for each in found], atol=0.02)
    assert same_tokens.mean() > 0.8
    better = same_tokens & (rows.score + 0.05 < [each.score for each in found])
    assert set(rows.outcome[better]) == {"search"}

    own = wide.translate(sources[0]).text
    rows = explained(
        wide,
        [sources[0], sources[0], sources[1], f"{sources[1]} {sources[2]}"],
        ["Zebra quartz.", own, "Zebra quartz.", "Zebra quartz."],
    )
    assert rows.outcome.tolist() == ["match", "match", "model", "unscored"]
    counts = {"match": 1, "search": 0, "model": 1, "unscored": 1, "search_share": 0}
    assert count_outcomes(rows) == counts
