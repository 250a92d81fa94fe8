import shutil

import pandas as pd
import pytest

from pocketmt.errors import InputError
from pocketmt.evaluation.metrics import chrf
from pocketmt.evaluation.training_text import pair_twins
from pocketmt.release.comparison import System, most_changed, side_by_side, write_twins
from pocketmt.release.gate import judge
from pocketmt.release.history import history
from pocketmt.release.translation_cache import CachedTranslator
from pocketmt.release.warm_start import starting_release
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_table


def current_link(registry):
    return int((registry.project.folder / "current").resolve().name)


def test_a_release_is_numbered_sealed_and_pointed_to(offer, registry):
    outcome = offer()
    assert (outcome["version"], outcome["promoted"], current_link(registry)) == (1, True, 1)
    assert verify_bundle(registry.get(1).bundle) == verify_bundle(registry.get(1).archive) == []


def test_unchanged_inputs_make_no_new_release(offer, registry):
    offer(name="same")
    again = offer(name="same")
    assert (again["version"], again["new"], again["changed"]) == (1, False, False)
    assert registry.versions() == [1]


def test_a_worse_candidate_is_kept_with_its_reasons(offer, registry):
    offer()
    outcome = offer(wrong=20, name="worse")
    assert (outcome["status"], outcome["current"], current_link(registry)) == ("rejected", 1, 1)
    reason, _ = registry.get(2).record.verdict.reasons
    assert "below the current release (1), with a 95% interval" in reason
    [comparison] = outcome["comparisons"]
    assert comparison["low"] < comparison["gain"] < comparison["high"] < 0
    assert offer(wrong=20, name="worse", margin=90)["current"] == 2


def test_small_losses_cannot_add_up(offer):
    offer()
    assert offer(wrong=6, margin=15)["promoted"]
    third = offer(wrong=13, margin=15)
    assert [reason.split(",")[0][-28:] for reason in third["reasons"]] == [
        "the best earlier release (1)"
    ]


def test_a_better_release_becomes_the_one_to_beat(offer, registry):
    offer(wrong=10)
    offer(wrong=0)
    assert registry.pointers().best == 2


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"wrong": 30, "min_chrf": 80}, "under release.min_chrf=80"),
        ({"max_megabytes": 0.01}, "over release.max_megabytes=0.01"),
        ({"must_keep": {"Tengo hambre.": ["Feed me."]}}, "breaks 1 of 1 must-keep"),
    ],
)
def test_each_limit_blocks_even_a_first_release(offer, registry, settings, reason):
    outcome = offer(**settings)
    assert reason in outcome["reasons"][0] and registry.current() is None


@pytest.mark.parametrize(
    ("translate", "reason"),
    [
        (lambda at, row: row.source, "does not clearly beat handing back the source"),
        (lambda at, row: "." if at < 6 else row.target, "10% of its dev translations are empty"),
        (lambda at, row: f"{row.target} very very very good"[: None if at < 30 else -20], "a loop"),
        (lambda at, row: "I do not know." if at < 20 else row.target, "one output for many"),
    ],
)
def test_a_useless_or_degenerate_first_model_is_rejected(offer, tiny_model, translate, reason):
    texts = [translate(*each) for each in enumerate(read_table(tiny_model.dev).itertuples())]
    [given] = offer(texts=texts)["reasons"]
    assert reason in given


def other_subject(name):
    """Dev pairs that the tiny model cannot translate."""
    words = ["carpeta", "ajustes", "archivo", "cuenta", "pantalla", "ventana"]
    pairs = [(f"{a} {name} {b}", f"{b[::-1]} {name} {a[::-1]}") for a in words for b in words]
    return pd.DataFrame(pairs, columns=["source", "target"]).assign(id=range(len(pairs)))


def test_a_gain_on_its_own_dev_set_does_not_excuse_forgetting(offer, registry, tiny_model):
    offer(dev=other_subject("uno"))
    both = pd.concat([other_subject("uno"), other_subject("dos")])
    assert offer(dev=both)["promoted"]
    outcome = offer(dev=other_subject("tres"))
    assert outcome["comparisons"][0]["gain"] > 50
    [reason] = outcome["reasons"]
    assert reason.startswith("On the dev set of release ") and "these releases too" in reason
    assert [each["dev_set"] for each in outcome["earlier_sets"]] == [1, 2]


def test_a_loss_on_an_earlier_set_that_could_be_noise_passes(offer, tiny_model):
    offer()
    outcome = offer(wrong=2, dev=pd.concat([read_table(tiny_model.dev), other_subject("uno")]))
    [earlier] = outcome["earlier_sets"]
    assert earlier["gain"] < -outcome["margin"] and outcome["promoted"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_change_of_subject_is_said_once_and_a_rollback_undoes_it(offer, registry, by_hand):
    offer(dev=other_subject("uno"))
    assert not offer(dev=other_subject("dos"), name="swap")["promoted"]
    if by_hand:
        registry.promote(2)
    else:
        assert offer(dev=other_subject("dos"), name="swap", new_subject=True)["current"] == 2
    assert offer(dev=other_subject("dos"))["current"] == 3
    assert "dev set of release 3" in offer(dev=other_subject("uno"))["reasons"][0]
    registry.rollback()
    registry.rollback()
    assert [each.version for each in registry.watched()] == [1]


def test_a_first_adapted_release_is_held_to_the_model_before_adapting(offer, registry):
    domain = other_subject("uno")
    [reason] = offer(wrong=10, before=0, forgot=0, dev=domain)["reasons"]
    assert reason.startswith("Its dev chrF is") and "below the model before adapting" in reason
    [reason] = offer(forgot=20, dev=domain, name="forgetful")["reasons"]
    assert reason.startswith("On general text") and "release.general_margin allows 1." in reason

    # Promoting it accepts that loss, so later ones are held only to earlier releases.
    registry.promote(2)
    later = offer(forgot=20, dev=domain)
    assert later["promoted"] and later["before_adapting"] is None
    assert [(each["version"], each["gain"]) for each in later["general"]] == [(2, 0)]


def test_a_domain_loss_that_could_be_noise_passes_but_cannot_add_up(offer):
    domain = other_subject("uno")
    offer(forgot=0, dev=domain)
    outcomes = [offer(wrong=wrong, forgot=0, dev=domain) for wrong in (2, 4, 6, 8)]
    assert outcomes[0]["promoted"] and outcomes[0]["comparisons"][0]["gain"] < -0.5
    reasons = next(each for each in outcomes if not each["promoted"])["reasons"]
    assert any("release (1), with a 95% interval" in reason for reason in reasons)


def test_a_general_loss_that_could_be_noise_passes_but_cannot_add_up(offer):
    domain = other_subject("uno")
    offer(forgot=0, dev=domain)
    outcomes = [offer(forgot=forgot, dev=domain) for forgot in (2, 4, 6, 8)]
    assert outcomes[0]["promoted"] and outcomes[0]["general"][0]["gain"] < -1
    [reason] = next(each for each in outcomes if not each["promoted"])["reasons"]
    assert reason.startswith("On general text") and "below release 1," in reason


def test_a_domain_can_be_added_to_a_project_of_general_releases(offer, registry):
    offer()
    domain = other_subject("uno")
    [reason] = offer(forgot=20, dev=domain)["reasons"]
    assert reason.startswith("On general text")
    outcome = offer(forgot=20, dev=domain, general_margin=50)
    assert outcome["promoted"] and outcome["earlier_sets"] == []
    assert [each["version"] for each in outcome["general"]] == [None, 1]
    card = (registry.current().bundle / "MODEL_CARD.md").read_text("utf-8")
    assert "| Domain pairs |" in card and "General dev chrF against" in card
    assert "dev set of release 3" in offer()["reasons"][0]


def test_the_history_scores_every_release_on_the_same_sentences(offer, registry, tiny_bundle):
    offer(dev=other_subject("uno"))
    offer(dev=other_subject("dos"), new_subject=True)
    offer(wrong=18, dev=other_subject("dos"))
    dev = other_subject("dos")
    said = [each.text for each in Translator.load(tiny_bundle).translate_many(dev.source)]
    found = history(registry)
    assert (found.dev_set, found.sentences) == (2, len(dev))
    assert registry.get(1).record.metrics["dev"]["chrf"] == found.chrf[2] == 100
    assert found.chrf[1] == round(chrf(said, dev.target.tolist()), 2) < found.chrf[3] < 100
    registry.rollback()
    assert history(registry).dev_set == 1 and history(registry).chrf[1] == 100


def test_a_lost_registry_is_rebuilt_with_its_rollbacks(offer, registry, tmp_path):
    offer(wrong=5, publish=str(tmp_path / "drop"))
    offer(wrong=2)
    registry.rollback()
    registry.promote(1)
    offer(wrong=1)
    offer(wrong=30)
    offer()
    registry.rollback()
    before, path = registry.pointers(), registry.project.folder / "registry.json"
    assert (before.promoted, before.withdrawn, before.held) == ([1, 3], [2, 5], True)
    stale = path.read_text().replace('"issued": 5', '"issued": 1').replace("3", "1")
    path.write_text(stale)
    assert registry.pointers() == before
    path.unlink()
    assert registry.pointers() == before
    (registry.project.folder / "releases/.registry.json").unlink()
    assert registry.pointers() == before

    (registry.project.folder / "current").unlink()
    with pytest.raises(InputError, match=r"registry.json is missing.*releases promote N"):
        registry.current()
    registry.promote(3)
    assert registry.stored_pointers() == before.model_copy(update={"held": False})


def test_a_dev_set_of_twins_by_item_still_compares_two_releases(offer, registry):
    def numbered(numbers):
        pairs = [(f"Tengo {each} cajas rojas.", f"I have {each} red boxes.") for each in numbers]
        return pd.DataFrame(pairs, columns=["source", "target"]).assign(id=list(numbers))

    trained = pair_twins(numbered(range(10, 40))).ravel()
    dev = numbered(range(35, 60))
    system = System(list, trained)
    assert side_by_side(dev, system, system).id.tolist() == list(range(40, 60))
    offer(dev=dev)
    write_twins(registry.get(1).trained_on, trained)
    assert (history(registry).sentences, history(registry).chrf) == (20, {1: 100})


def test_turning_a_destination_off_stops_rollbacks_from_reaching_it(offer, registry, tmp_path):
    offer(publish=str(tmp_path / "drop"))
    offer(publish=None)
    assert registry.pointers().publish is None


def test_any_listed_must_keep_translation_will_do(offer, tiny_bundle):
    said = Translator.load(tiny_bundle).translate("Tengo hambre.").text
    assert offer(must_keep={"Tengo hambre.": ["Feed me.", f" {said} "]})["promoted"]


def test_a_candidate_that_fails_verification_is_rejected(offer, tiny_bundle, tmp_path):
    altered = shutil.copytree(tiny_bundle, tmp_path / "altered")
    (altered / "Package.swift").write_text("")
    assert "fails verification: Package.swift" in offer(bundle=altered)["reasons"][0]


def test_only_sentences_that_neither_trained_on_are_compared(offer, registry, tiny_model):
    offer()
    fair = offer()["comparisons"][0]["sentences"]
    trained = read_table(tiny_model.train).head(40)
    twins = trained.assign(source=trained.source.str.upper(), target="Other words.")
    outcome = offer(wrong=40, dev=pd.concat([twins, read_table(tiny_model.dev)]))
    assert outcome["promoted"] and outcome["comparisons"][0]["sentences"] == fair
    assert "too few to compare" in " ".join(offer(dev=twins)["reasons"])


def test_an_old_release_translates_new_dev_sentences_from_its_packages(offer, registry):
    offer()
    old = registry.get(1)
    sources = ["Mi abuela quiere dos manzanas y un libro.", "El perro come pan en el cine hoy."]
    said = [each.text for each in Translator.load(old.bundle).translate_many(sources)]
    targets = ["Something else entirely.", "Nothing like it."]
    new = pd.DataFrame({"source": sources, "target": targets})
    candidate = System(lambda _: [said[0], targets[1]], old.read_trained_on())
    rows = side_by_side(new, candidate, System.of(old))
    assert rows.other.tolist() == said
    assert most_changed(rows, 5).source.tolist() == sources[1:]


def test_a_release_translates_a_sentence_once_and_survives_a_damaged_cache(offer, registry):
    offer()
    release, sources = registry.get(1), ["Mi abuela quiere dos manzanas y un libro."]
    said = CachedTranslator.of(release).translate(sources)
    [cache] = registry.project.folder.glob(".translations/*")
    cache.write_bytes(b"damaged")
    assert CachedTranslator.of(release).translate(sources) == said
    shutil.rmtree(release.bundle)
    assert CachedTranslator.of(release).translate(sources) == said


def test_a_rollback_holds_until_a_person_promotes(offer, registry):
    offer(name="first")
    with pytest.raises(InputError, match="no earlier promoted release"):
        registry.rollback()
    offer(name="second")
    registry.rollback()
    assert offer(name="second")["status"] == "withdrawn"
    assert offer(name="third")["status"] == "held"
    assert current_link(registry) == 1

    registry.promote(3)
    assert offer(name="second")["current"] == 3
    assert "which was withdrawn" in offer(name="second, with a new credit")["reasons"][0]
    assert offer(name="fifth")["current"] == current_link(registry) == 5


def test_a_promotion_during_the_judging_is_judged_against_too(offer, registry, monkeypatch):
    offer(wrong=0)
    offer(wrong=20, margin=90)
    registry.promote(1)
    registry.promote(2)

    def judge_while_someone_promotes(*arguments):
        verdict = judge(*arguments)
        registry.promote(1)
        return verdict

    monkeypatch.setattr("pocketmt.release.stage.judge", judge_while_someone_promotes)
    outcome = offer(wrong=10)
    assert (outcome["status"], outcome["new"], outcome["current"]) == ("rejected", True, 1)


def test_running_again_replaces_a_damaged_release(offer, registry):
    offer(name="same")
    next(registry.get(1).bundle.rglob("weight.bin")).write_bytes(b"")
    assert offer(name="same")["current"] == 2
    assert verify_bundle(registry.current().bundle) == []


def test_deleted_releases_block_nothing_and_their_numbers_are_not_reused(offer, registry):
    offer()
    offer(wrong=6, margin=15)
    offer(wrong=30)
    for version in (1, 3):
        shutil.rmtree(registry.folder(version))
    assert offer()["current"] == 4


def test_promoting_a_rejected_release_accepts_its_loss(offer, registry):
    offer()
    offer(wrong=20)
    registry.promote(2)
    assert offer(wrong=20)["promoted"]


def test_a_repeated_warm_start_begins_where_it_did_before(offer, registry):
    offer(name="a")
    offer(name="b")
    assert starting_release(registry, "a")[0] is None
    assert starting_release(registry, "b")[0].version == 1
    assert starting_release(registry, "new data")[0].version == 2
    assert "random weights, as it did for release 1" in starting_release(registry, "a")[1]


def test_a_warm_start_with_no_release_says_so(registry):
    assert starting_release(registry, "a") == (
        None,
        "Training starts from random weights: the project has no current release to start from.",
    )


def test_records_from_a_later_pocketmt_are_refused_not_misread(offer, registry):
    offer()
    path = registry.project.folder / "registry.json"
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="Upgrade pocketmt"):
        registry.current()


def test_a_clear_fall_in_a_behaviour_check_is_rejected_and_the_card_has_the_rate(offer, registry):
    offer()
    offer(names_kept=30)
    first, second = registry.releases()
    assert registry.pointers().current == 1
    assert "`names` holds in 30 of 60" in second.record.verdict.reasons[0]
    assert "| 60 of 60 |" in (first.bundle / "MODEL_CARD.md").read_text("utf-8")
