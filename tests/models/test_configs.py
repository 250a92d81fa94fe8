from pathlib import Path

import pytest

from pocketmt.config.loading import load_settings
from pocketmt.models.registry import build_model
from tests.architectures import FROM_SCRATCH

CONFIGS = Path(__file__).parents[2] / "configs"
ALPHABET = 93


def settings_of(path):
    return load_settings(path, {"corpus.paths": ["tatoeba"]}, CONFIGS)


@pytest.mark.parametrize(("name", "published"), [("char-lstm", 741e3), ("char-bigru", 5.4e6)])
def test_the_character_models_have_their_published_sizes(name, published):
    settings = settings_of(CONFIGS / f"{name}.yaml")
    model = build_model(settings.model, ALPHABET, settings.text.max_length)
    assert model.count_params() == pytest.approx(published, rel=0.002)
    assert settings.training.checkpoints == settings.training.epochs, "patience is in epochs"


def test_the_compared_configs_cover_every_architecture_and_token():
    every = [settings_of(path) for path in CONFIGS.glob("compare/*.yaml")]
    assert {each.model.architecture for each in every} == set(FROM_SCRATCH)
    assert {each.text.tokenizer for each in every} == {"bpe", "char", "byte", "word"}
