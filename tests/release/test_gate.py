import shutil

import pandas as pd
import pytest

from pocketmt.errors import InputError
from pocketmt.release.comparison import most_changed, side_by_side, twins_of
from pocketmt.release.gate import judge
from pocketmt.release.warm_start import starting_release
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.store import read_table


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
    [reason] = registry.get(2).record.verdict.reasons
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
    assert "too few to compare" in offer(dev=twins)["reasons"][0]


def test_an_old_release_translates_new_dev_sentences_from_its_packages(offer, registry):
    offer()
    old = registry.get(1)
    sources = ["Mi abuela quiere dos manzanas y un libro.", "El perro come pan en el cine hoy."]
    said = [each.text for each in Translator.load(old.bundle).translate_many(sources)]
    targets = ["Something else entirely.", "Nothing like it."]
    new = pd.DataFrame({"source": sources, "target": targets, "translation": [said[0], targets[1]]})
    rows = side_by_side(new, twins_of(old), old)
    assert rows.other.tolist() == said
    assert most_changed(rows, 5).source.tolist() == sources[1:]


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
    assert starting_release(registry, "a") is None
    assert starting_release(registry, "b").version == 1
    assert starting_release(registry, "new data").version == 2


def test_records_from_a_later_pocketmt_are_refused_not_misread(offer, registry):
    offer()
    path = registry.project.folder / "registry.json"
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="Upgrade pocketmt"):
        registry.current()
