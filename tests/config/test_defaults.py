from pathlib import Path
from types import SimpleNamespace

import pytest

from flows.steps.defaults import fill_in_defaults, general_characters
from pocketmt.config.defaults import (
    RECIPES,
    choose_defaults,
    estimate_minutes,
    open_settings,
    with_values,
)
from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.settings import Settings
from pocketmt.config.template import config_template

TICO, TATOEBA, GENERAL = 800_000, 7_300_000, 100_000_000


def load(*assignments):
    return load_settings(None, parse_assignments(["corpus.paths=x.tsv", *assignments]), Path("/"))


def chosen(characters, *assignments):
    settings = load(*assignments)
    return with_values(settings, choose_defaults(settings, characters))


def recipe(settings):
    return settings.model_dump(include={"text", "model", "training"})


def test_a_corpus_like_tatoeba_gets_the_laptop_recipe_and_its_time():
    assert recipe(chosen(TATOEBA)) == recipe(chosen(GENERAL, "preset=laptop"))
    assert 5 < estimate_minutes(chosen(TATOEBA), TATOEBA) < 10


def test_a_small_corpus_gets_fewer_pieces_and_dropout_and_a_large_one_a_larger_model():
    small, usual, large = map(chosen, (TICO, TATOEBA, GENERAL))
    assert small.text.vocabulary_size < usual.text.vocabulary_size < large.text.vocabulary_size
    assert small.training.steps < usual.training.steps < large.training.steps
    assert small.model.dropout > 0 and large.model.width > usual.model.width


@pytest.mark.parametrize("row", RECIPES)
def test_every_recipe_is_valid(row):
    settings = chosen(row.characters + 1)
    assert Settings.model_validate(settings.model_dump()) == settings
    assert settings.training.steps == row.steps


def test_what_the_user_set_stays_even_if_it_is_the_usual_default():
    settings = chosen(GENERAL, "model.width=128", "training.epochs=2", "text.max_length=64")
    assert (settings.model.width, settings.training.epochs) == (128, 2)
    assert settings.training.muon_rate == chosen(TATOEBA).training.muon_rate
    assert settings.text.vocabulary_size == chosen(GENERAL).text.vocabulary_size
    assert open_settings(settings) == []


def test_a_short_training_gets_no_dropout():
    assert chosen(TICO, "training.steps=100").model.dropout == 0


def test_a_preset_pins_its_recipe():
    assert open_settings(load("preset=laptop")) == ["text.max_length", "model.distance_bias"]
    assert open_settings(load("corpus.paths=starter")) == ["model.distance_bias"]


def test_other_tokenizers_keep_their_sizes_and_a_length_that_can_grow():
    assert chosen(GENERAL, "text.tokenizer=word").text.vocabulary_size == 16000
    assert open_settings(chosen(GENERAL, "text.tokenizer=char")) == ["text.max_length"]
    assert open_settings(chosen(GENERAL, "text.tokenizer=char", "text.max_length=160")) == []


def test_the_template_freezes_nothing(tmp_path):
    (tmp_path / "a.yaml").write_text(config_template(load(), ["corpus.paths"], tmp_path), "utf-8")
    assert open_settings(load_settings(tmp_path / "a.yaml", {}, tmp_path)) == open_settings(load())


def test_a_warm_start_keeps_its_releases_values_though_the_corpus_grew():
    lineage = SimpleNamespace(settings=chosen(TICO).model_dump(mode="json"))
    release = SimpleNamespace(version=1, record=SimpleNamespace(lineage=lineage))
    settings = fill_in_defaults(load("training.steps=5"), GENERAL, release)
    assert recipe(settings) == recipe(with_values(chosen(TICO), {"training.steps": 5}))


def test_a_warm_start_from_before_the_distance_bias_goes_on_without_it():
    earlier = chosen(TICO).model_dump(mode="json")
    assert earlier["model"].pop("distance_bias")
    record = SimpleNamespace(lineage=SimpleNamespace(settings=earlier))
    settings = fill_in_defaults(
        load("preset=laptop"), TICO, SimpleNamespace(version=1, record=record)
    )
    assert not settings.model.distance_bias


def test_the_domain_does_not_count():
    sizes = {"source_characters": 3, "target_characters": 4}
    corpora = {name: sizes | {"role": name} for name in ("corpus", "domain")}
    assert general_characters({"corpora": corpora}) == 7
