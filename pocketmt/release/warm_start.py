"""Which release a warm start begins from, and the settings that it brings along."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pocketmt.config.model import ModelSettings
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry

_INHERITED = {"text", "embeddings", "model"}
_FREE = ("text.max_length", "embeddings.frozen", "model.dropout", "model.recurrent_dropout")
_FILES = ("text.tagger", "embeddings.vectors", "embeddings.target_vectors")


def starting_release(registry: Registry, recipe: str) -> tuple[Release | None, str]:
    """The current release, unless this very training has been done before; and a sentence on it.

    Then it is that training's own start. Otherwise each run would train further on the same data,
    and unchanged inputs would make a new release every time.
    """
    same = [each for each in registry.releases() if each.record.lineage.recipe == recipe]
    if same:
        version = same[-1].record.lineage.warm_start
        start = registry.get(version) if version else None
        reason = f", as it did for release {same[-1].version}, which had the same data and settings"
    else:
        start = registry.current()
        reason = "" if start else ": the project has no current release to start from"
    weights = f"the weights and tokenizer of release {start.version}" if start else "random weights"
    return start, f"Training starts from {weights}{reason}."


def inherited_settings(release: Release, names: Iterable[str]) -> dict[str, Any]:
    """The values that `release` was trained with, for these names such as `model.width`."""
    earlier = _trained_with(release)
    return {name: earlier[section][key] for name in names for section, key in [name.split(".")]}


def require_same_shape(release: Release, settings: Settings) -> None:
    """Refuse a setting that the release's weights and tokenizer would override."""
    for section, now in settings.model_dump(mode="json", include=_INHERITED).items():
        earlier = _trained_with(release)[section]
        for key, value in now.items():
            name, was = f"{section}.{key}", earlier.get(key, value)
            # A default that has changed since is no request to change the release.
            is_default = (
                name == "text.unknown_chain"
                and "unknown_chain" not in settings.text.model_fields_set
            )
            if (
                name not in _FREE
                and not is_default
                and _comparable(name, was) != _comparable(name, value)
            ):
                raise InputError(
                    f"A warm start keeps the tokenizer and weights of release {release.version}, "
                    f"whose {name} is {_shown(was)}, not {_shown(value)}. Set it back, or set "
                    "training.warm_start=false."
                )


def _trained_with(release: Release) -> dict[str, Any]:
    """Its settings. One of the model's that is newer than the release was at its class default."""
    settings = release.record.lineage.settings
    return settings | {"model": ModelSettings().model_dump(mode="json") | settings["model"]}


def _comparable(name: str, value: object) -> object:
    """A file may have moved."""
    return Path(str(value)).name if name in _FILES else value


def _shown(value: object) -> object:
    return "unset" if value is None else value
