"""Defaults that follow the data: a recipe for each size of corpus.

A setting is chosen here only if neither the user nor a preset set it. The steps are coarse, so
that a corpus that grows week by week rarely changes the model's shape.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pocketmt.config.settings import Settings


class Recipe(NamedTuple):
    """The defaults for general text of at least that many characters, both sides together."""

    characters: int
    vocabulary_size: int
    width: int
    encoder_layers: int
    decoder_layers: int
    dropout: float
    steps: int
    batch_tokens: int
    muon_rate: float
    adam_rate: float
    distance_bias: bool = True


# fmt: off
RECIPES = (
    #      characters  pieces width layers dropout steps tokens Muon   Adam
    Recipe(         0,  1000,  128,  3, 2,  0.2,    600,  1200, 0.015, 0.01),
    Recipe(   300_000,  2000,  128,  3, 2,  0.2,   1200,  2500, 0.015, 0.01),
    Recipe( 1_500_000,  3000,  128,  3, 2,  0.1,   1800,  2500, 0.015, 0.01),
    Recipe( 4_000_000,  4000,  128,  3, 2,  0.0,   1800,  2500, 0.015, 0.01),
    Recipe(30_000_000,  8000,  192,  4, 2,  0.0,   4000,  3000, 0.012, 0.007),
)
# fmt: on

FOLLOW_THE_DATA = (
    *("text.max_length", "text.vocabulary_size"),
    *("model.width", "model.encoder_layers", "model.decoder_layers", "model.dropout"),
    "model.distance_bias",
    *("training.steps", "training.batch_tokens", "training.muon_rate", "training.adam_rate"),
)

_CHARACTERS_PER_BATCH_TOKEN = 6  # A batch counts the longer side's tokens.
_PASSES_FOR_DROPOUT = 8
_FLOPS_PER_SECOND = 100e9  # Two laptop cores.


def open_settings(settings: Settings) -> list[str]:
    """The names of the settings that are left to the data."""
    unused = set()
    if settings.text.tokenizer != "bpe":  # A recipe's size counts subwords.
        unused.add("text.vocabulary_size")
    if settings.model.architecture not in ("hybrid", "transformer"):
        unused.add("model.distance_bias")
    if settings.training.epochs or settings.training.minutes:
        unused.add("training.steps")
    return [name for name in FOLLOW_THE_DATA if name not in unused and not is_set(settings, name)]


def is_set(settings: Settings, name: str) -> bool:
    """Whether the user, a preset or an earlier choice gave a value to `section.key`."""
    section, key = name.split(".")
    return key in getattr(settings, section).model_fields_set


def choose_defaults(settings: Settings, characters: int) -> dict[str, Any]:
    """Choose the open settings for a corpus of that size, but for the length, which needs ids."""
    recipe = [each for each in RECIPES if each.characters <= characters][-1]
    chosen = {
        name: getattr(recipe, name.partition(".")[2])
        for name in open_settings(settings)
        if name != "text.max_length"
    }
    if recipe.width % (2 * settings.model.heads):
        chosen.pop("model.width", None)
    planned = with_values(settings, chosen)
    # The rates go with the width, and dropout with many passes, whoever set those.
    similar = min(RECIPES, key=lambda r: (abs(r.width - planned.model.width), r != recipe))
    fitting = {"training.muon_rate": similar.muon_rate, "training.adam_rate": similar.adam_rate}
    passes = _training_tokens(planned, characters) * _CHARACTERS_PER_BATCH_TOKEN / characters
    if passes < _PASSES_FOR_DROPOUT and not planned.training.minutes:
        fitting["model.dropout"] = 0.0
    return {name: fitting.get(name, value) for name, value in chosen.items()}


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Return `settings` with these values, which are keyed `section.name`, and count as set."""
    for name, value in values.items():
        section, key = name.split(".")
        changed = getattr(settings, section).model_copy(update={key: value})
        settings = settings.model_copy(update={section: changed})
    return settings


def estimate_minutes(settings: Settings, characters: int) -> float | None:
    """Roughly how long two cores train for. None if only the first steps can tell."""
    model = settings.model
    if settings.training.minutes:
        return settings.training.minutes
    if model.architecture not in ("hybrid", "transformer") or settings.text.tokenizer != "bpe":
        return None
    feed_forward = 2 * model.feed_forward_ratio
    squares = model.encoder_layers * (4 + feed_forward) + model.decoder_layers * (6 + feed_forward)
    parameters = settings.text.vocabulary_size * model.width + squares * model.width**2
    # A weight costs two operations a token on the way forward, and four on the way back.
    return 6 * parameters * _training_tokens(settings, characters) / _FLOPS_PER_SECOND / 60


def _training_tokens(settings: Settings, characters: int) -> float:
    training = settings.training
    if training.epochs:
        return training.epochs * characters / _CHARACTERS_PER_BATCH_TOKEN
    return training.steps * training.batch_tokens
