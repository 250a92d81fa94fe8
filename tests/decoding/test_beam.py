from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.tokenizers.special import PAD, START, STOP, UNK
from tests.models.random_models import random_model

WORDS = (4, 5, 6)
LIMIT = 5
SOURCES = [[4], [5, 6, 4, 4], [6, 5], [4, 4, 6], [5], [6, 6, 6, 5]]


@pytest.fixture(scope="module", params=["hybrid", "transformer"])
def model(request):
    return random_model(request.param, vocabulary_size=7, max_length=LIMIT)


@pytest.fixture(scope="module")
def stepper(model):
    return KerasStepper(model)


def forced(model, source, targets):
    """Log probabilities by teacher forcing, which shares no code with stepping or search."""
    previous = np.array([[START, *target, *[PAD] * LIMIT][:LIMIT] for target in targets], np.int32)
    sources = np.array([[*source, STOP]] * len(targets), np.int32)
    return log_softmax(np.asarray(model((sources, previous)), np.float64), axis=-1)


@pytest.mark.parametrize("alpha", [0, 0.7, 1])
def test_a_wide_beam_equals_exhaustive_search(model, stepper, alpha):
    stopped = [(*words, STOP) for n in range(1, LIMIT) for words in product(WORDS, repeat=n)]
    targets = [*stopped, *product(WORDS, repeat=LIMIT)]
    settings = DecodingSettings.model_construct(beam=len(targets), alpha=alpha)
    for source in SOURCES[:2]:
        scores = {
            tuple(token for token in target if token != STOP): (
                steps[range(len(target)), target].sum() / len(target) ** alpha
            )
            for target, steps in zip(targets, forced(model, source, targets), strict=True)
        }
        [found] = beam_search(stepper, [source], settings)
        assert found[0].ids == max(scores, key=scores.get)
        assert {each.ids: each.score for each in found} == pytest.approx(scores, abs=1e-4)
        assert all(each.stopped == (len(each.ids) < LIMIT) for each in found)


def test_width_one_is_greedy(model, stepper):
    found = beam_search(stepper, SOURCES, DecodingSettings(beam=1))
    for source, [hypothesis] in zip(SOURCES, found, strict=True):
        greedy = []
        while len(greedy) < LIMIT and STOP not in greedy:
            step = forced(model, source, [greedy])[0, len(greedy)]
            greedy.append(max([*WORDS, STOP] if greedy else WORDS, key=step.__getitem__))
        assert hypothesis.ids == tuple(token for token in greedy if token != STOP)


@pytest.mark.parametrize("batch_hypotheses", [6, 1024])
def test_batch_mates_do_not_change_a_result(stepper, monkeypatch, batch_hypotheses):
    monkeypatch.setattr("pocketmt.decoding.beam._BATCH_HYPOTHESES", batch_hypotheses)
    settings = DecodingSettings(beam=3)
    for source, together in zip(SOURCES, beam_search(stepper, SOURCES, settings), strict=True):
        [alone] = beam_search(stepper, [source], settings)
        assert [each.ids for each in alone] == [each.ids for each in together]
        assert [each.score for each in alone] == pytest.approx([e.score for e in together], 1e-4)


class Scripted:
    """Next-token probabilities by the last token."""

    max_length = 40

    def __init__(self, table):
        self.logits = np.full((7, 7), -30, np.float32)
        for last, choices in table.items():
            self.logits[last, list(choices)] = np.log(list(choices.values()))

    def encode(self, source_ids):
        return {}, {}

    def step(self, tokens, position, state, memory):
        return self.logits[tokens], state, None


def test_a_beam_finds_what_greedy_search_misses():
    model = Scripted({START: {4: 0.6, 5: 0.4}, 4: {STOP: 0.4, 5: 0.3, 6: 0.3}, 5: {STOP: 1}})
    assert beam_search(model, [[4]], DecodingSettings(beam=1))[0][0].ids == (4,)
    assert beam_search(model, [[4]], DecodingSettings(beam=2))[0][0].ids == (5,)


def test_special_tokens_and_empty_output_are_never_chosen():
    model = Scripted({START: {UNK: 0.3, PAD: 0.3, START: 0.2, STOP: 0.19, 6: 0.01}, 6: {STOP: 1}})
    assert beam_search(model, [[4]], DecodingSettings())[0][0].ids == (6,)


def test_a_loop_ends_at_each_sentences_own_limit_and_says_so():
    model = Scripted({START: {4: 1}, 4: {4: 1}})
    short, long = (found[0] for found in beam_search(model, [[4], [4] * 20], DecodingSettings()))
    assert (len(short.ids), len(long.ids)) == (16, 40)
    assert not short.stopped and not long.stopped


@pytest.mark.parametrize("beam", [1, 3])
def test_each_mark_is_written_as_often_as_the_source_has_it(stepper, beam):
    found = beam_search(stepper, SOURCES, DecodingSettings(beam=beam), marks={5: 5, 6: 6})
    for source, hypotheses in zip(SOURCES, found, strict=True):
        written = {tuple(sorted(x for x in each.ids if x > 4)) for each in hypotheses}
        assert written == {tuple(sorted(x for x in source if x > 4))}


def test_a_mark_that_the_model_would_drop_is_reported():
    model = Scripted({START: {4: 1}, 4: {STOP: 0.6, 5: 0.4}, 5: {STOP: 1}})
    [[dropped]] = beam_search(model, [[5]], DecodingSettings(beam=1), marks={5: 5})
    assert (dropped.ids, dropped.forced) == ((4, 5), True)
    model = Scripted({START: {5: 1}, 5: {5: 0.6, STOP: 0.4}})
    [[doubled]] = beam_search(model, [[5]], DecodingSettings(beam=1), marks={5: 5})
    assert (doubled.ids, doubled.forced) == ((5,), False)
