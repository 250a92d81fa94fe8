import pytest

from pocketmt.ablation.design import check_ablation, cleanings_to_train, plan_arms, select_arms
from pocketmt.cleaning.registry import STEPS
from pocketmt.config.data import AblationSettings
from pocketmt.errors import InputError


def plan(full=True, language="es", **settings):
    arms = plan_arms(AblationSettings(**settings), language, full)
    return {arm.name: (arm.steps, arm.against) for arm in arms}


def test_the_full_grid_has_every_step_that_knows_the_language():
    assert list(plan(language="en")) == list(STEPS)
    assert set(STEPS) - set(plan()) == {"stem_porter"}


def test_forced_steps_are_the_baseline():
    assert plan(steps=["lowercase", "drop_urls"], force=["drop_urls"]) == {
        "lowercase": (("drop_urls", "lowercase"), ("drop_urls",))
    }


def test_leave_one_out_measures_each_step_on_top_of_the_others():
    both = ("drop_flagged", "lowercase")
    assert plan(design="leave_one_out", steps=["lowercase", "drop_flagged"]) == {
        "drop_flagged": (both, ("lowercase",)),
        "lowercase": (both, ("drop_flagged",)),
        "all steps": (both, ()),
    }


def test_listed_arms_are_tried_once_however_they_are_spelt():
    arms = ["strip_accents + lowercase", "lowercase+strip_accents", "stem"]
    assert list(plan(arms=arms)) == ["lowercase+strip_accents", "stem"]
    assert list(plan(arms=arms[2:], steps=["stem"])) == ["stem"]
    mixed = plan(design="leave_one_out", steps=["stem", "lowercase"], arms=["stem"])
    assert mixed["stem alone"] == (("stem",), ())


def test_retraining_tries_repairs_and_the_rewrite_that_changes_most():
    arms = plan_arms(AblationSettings(), "es", full=False)
    repairs = ("repair_encoding", "strip_markup", "drop_flagged")
    shares = {arm.name: 0.5 for arm in arms} | {"+".join(repairs): 0.03, "strip_accents": 0.6}

    def trained(min_share):
        return cleanings_to_train(select_arms(arms, shares, min_share, candidates=1), ())

    assert trained(0.02) == [(), repairs, ("strip_accents",)]
    assert trained(0.05) == [(), ("strip_accents",)]
    assert trained(0.9) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"arms": ["lowercase+strip_acents"]}, "ablation.arms cannot hold strip_acents. Did you"),
        ({"steps": ["stem_porter"]}, "does not know Spanish"),
        ({"force": ["stem"]}, "the phone could not apply it"),
    ],
)
def test_a_wrong_step_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        check_ablation(AblationSettings(**settings), "es")
