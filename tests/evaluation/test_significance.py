import numpy as np
import pytest

from pocketmt.evaluation.significance import Noise, SeedScores, compare, judge
from tests.evaluation.simulation import World, experiments, false_alarm_rate


def steady(*by_seed):
    """A system whose score is the same on every sample of sentences."""
    return SeedScores(np.array(by_seed, float), np.array(by_seed, float)[:, None].repeat(5, axis=1))


@pytest.mark.parametrize(("gain", "verdict"), [(2, "helps"), (1.9, "no evidence"), (-2, "hurts")])
def test_a_verdict_needs_an_interval_clear_of_zero(gain, verdict):
    result = judge(gain, [Noise(1)], comparisons=1)
    assert result.verdict == verdict
    assert (result.high - gain, result.detectable) == pytest.approx((1.96, 2.80), abs=0.005)


def test_more_arms_and_fewer_seeds_widen_the_interval():
    assert judge(0, [Noise(1)], comparisons=10).high == pytest.approx(2.807, abs=0.001)
    assert judge(0, [Noise(1, freedom=2)], comparisons=1).high == pytest.approx(4.303, abs=0.001)


def test_with_no_sentence_noise_it_is_the_textbook_t_interval():
    from scipy.stats import ttest_ind

    one, other = (35.0, 36.2, 35.5), (33.1, 34.9, 33.6)
    [result] = compare({"one": steady(*one), "other": steady(*other)}, [("one", "other")])
    assert (result.low, result.high) == pytest.approx(ttest_ind(one, other).confidence_interval())


def test_seeds_that_agree_by_chance_borrow_the_spread_of_other_arms():
    systems = {"one": steady(31, 31), "other": steady(30, 30), "third": steady(20, 23)}
    assert compare(systems, [("one", "other")])[0].verdict == "no evidence"


def test_seeds_whose_scores_agree_but_whose_sentences_do_not_are_not_trusted():
    luck = np.random.default_rng(0).normal(0, 0.22, (2, 2, 1000))
    by_seed = np.array([[37.5, 37.45], [37.0, 36.95]])
    systems = {n: SeedScores(by_seed[n], by_seed[n][:, None] + luck[n]) for n in (0, 1)}
    assert compare(systems, [(0, 1)])[0].verdict == "no evidence"


def test_calm_arms_do_not_hide_a_wild_baseline():
    systems = {index: steady(30, 30.1) for index in range(20)} | {"baseline": steady(24, 30)}
    assert compare(systems, [(0, "baseline")])[0].verdict == "no evidence"


@pytest.mark.parametrize(
    "world",
    [
        World((1, 1)),
        World((1,) * 6),
        World((0,) * 3),
        World((1, 1, 1), seeds=3, effect=4),
    ],
)
def test_intervals_miss_the_truth_in_about_one_experiment_in_twenty_at_most(world):
    # 0.07 is two standard errors of this simulation above 0.05.
    assert false_alarm_rate(world, 500) < 0.07


def test_on_damaged_data_cleaning_is_found_and_an_idle_step_is_not():
    found = list(experiments(World((3, 0.6, 3), effect=20), 500))
    assert np.mean([cleaning.verdict == "helps" for cleaning, _ in found]) > 0.9
    # A little over 5%: the calm arm dilutes the pooled variance.
    assert np.mean([idle.verdict != "no evidence" for _, idle in found]) < 0.08


def test_noise_that_seeds_and_sentences_share_is_counted_once():
    world = World((0, 0), seeds=40, suits=0, disagreement=1)
    margins = [result.high - result.gain for [result] in experiments(world, 20)]
    assert np.mean(margins) == pytest.approx(1.96 * (2 / 40) ** 0.5, rel=0.12)


def test_an_effect_of_the_detectable_size_is_seen_four_times_in_five():
    deviations = (1,) * 4
    size = np.mean([results[0].detectable for results in experiments(World(deviations), 100)])
    found = experiments(World(deviations, effect=size), 300)
    assert 0.72 < np.mean([results[0].verdict == "helps" for results in found]) < 0.9
