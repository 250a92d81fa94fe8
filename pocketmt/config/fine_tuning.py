"""The settings of a run that starts from a base model."""

from collections.abc import Mapping
from typing import Any

from pocketmt.config.defaults import RECIPES, is_set, with_values
from pocketmt.config.locations import is_starter
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError

_OWN_SHARE_OF_RATES = 0.1
_MARIAN_RATE, _MARIAN_WIDTH = 1e-4, 512
_PASSES, _CHARACTERS_PER_TOKEN = 3, 6
_FEWEST_STEPS, _MOST_STEPS = 30, 1000
# A full-size model translates a few sentences a second in the interpreter.
_MARIAN = {
    "validation.dev_size": 400,
    "validation.test_size": 400,
    "decoding.beam": 4,
    "decoding.alpha": 1.0,
    "model.dropout": 0.1,
    "training.optimizer": "adam",
    "training.weight_decay": 0.0,
    "training.batch_tokens": 2000,
    "adaptation.batch_tokens": 2000,
}


def for_base(settings: Settings, fixed: Mapping[str, Any], name: str) -> Settings:
    """Take the values that the base `name` fixes, and fill in a recipe for trained weights."""
    for setting, value in fixed.items():
        if is_set(settings, setting) and (given := _value(settings, setting)) != value:
            raise InputError(
                f"{setting} comes from the base model, and in {name} it is {value}, not {given}. "
                "Leave it out."
            )
    settings = _with_pairs(with_values(settings, fixed))
    width = settings.model.width
    recipe = min(RECIPES, key=lambda each: abs(each.width - width))
    defaults: dict[str, Any] = {
        "ablation.enabled": False,
        "model.dropout": 0.0,
        "training.batch_tokens": 2500,
        "training.muon_rate": recipe.muon_rate * _OWN_SHARE_OF_RATES,
        "training.adam_rate": recipe.adam_rate * _OWN_SHARE_OF_RATES,
        "adaptation.rate": 1.0,
    }
    if settings.model.architecture == "marian":
        defaults |= _MARIAN | {"training.adam_rate": _MARIAN_RATE * _MARIAN_WIDTH / width}
    if is_starter(settings.corpus.paths):
        # Its few templates would teach nothing, and once learned, would hide what is forgotten.
        defaults["adaptation.general_share"] = 0.0
        if not (settings.corpus.domain or settings.corpus.monolingual or _has_budget(settings)):
            defaults["training.steps"] = 0
    settings = _with_defaults(settings, defaults)
    return _only_adapting(settings) if settings.corpus.domain else settings


def with_fine_tuning_steps(settings: Settings, characters: int) -> Settings:
    """Unless the user said how long, a few passes over that much text."""
    if _has_budget(settings):
        return settings
    steps = round(_PASSES * characters / _CHARACTERS_PER_TOKEN / settings.training.batch_tokens)
    return with_values(settings, {"training.steps": min(_MOST_STEPS, max(_FEWEST_STEPS, steps))})


def with_size_budget(settings: Settings, parameters: int) -> Settings:
    """Unless the user set one, a budget with room for that many parameters uncompressed."""
    # A tied table is in both packages, so up to twice the parameters are stored.
    stored = parameters * (1.1 if settings.model.architecture == "marian" else 2)
    megabytes = round(stored * (4 if settings.export.precision == "float32" else 2) / 1e6)
    budget = max(settings.release.max_megabytes, megabytes)
    return _with_defaults(settings, {"release.max_megabytes": budget})


def _with_pairs(settings: Settings) -> Settings:
    """The starter corpus is general text only for its own languages."""
    corpus = settings.corpus
    languages = {
        tag.lower().replace("_", "-").partition("-")[0] for tag in (corpus.source, corpus.target)
    }
    if not is_starter(corpus.paths) or languages == {"es", "en"}:
        return settings
    if not corpus.domain:
        raise InputError(
            "A base model is scored before it ships, so it needs some pairs. Give --domain or "
            "--corpus, such as --corpus opus:Tatoeba."
        )
    if settings.adaptation.steps is not None:
        settings = with_values(settings, {"training.steps": settings.adaptation.steps})
    return with_values(settings, {"corpus.paths": corpus.domain, "corpus.domain": ()})


def _only_adapting(settings: Settings) -> Settings:
    """The base is the general model as it is, so a number of steps is for the domain."""
    training = settings.training
    if training.epochs or training.minutes:
        raise InputError(
            "With --base and --domain only adapting trains, and that is counted in steps. Set "
            "adaptation.steps in place of training.epochs or training.minutes."
        )
    if is_set(settings, "training.steps"):
        settings = _with_defaults(settings, {"adaptation.steps": training.steps})
    return with_values(settings, {"training.steps": 0})


def _has_budget(settings: Settings) -> bool:
    training = settings.training
    return bool(is_set(settings, "training.steps") or training.epochs or training.minutes)


def _with_defaults(settings: Settings, values: Mapping[str, Any]) -> Settings:
    return with_values(settings, {k: v for k, v in values.items() if not is_set(settings, k)})


def _value(settings: Settings, name: str) -> Any:
    section, key = name.split(".")
    return getattr(getattr(settings, section), key)
