"""Settings in layers: defaults, the preset, the config file, a project's part of it, overrides."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pocketmt.config.base import Section, nearest
from pocketmt.config.data import NamedCorpus
from pocketmt.config.locations import MAPPINGS, is_starter, resolve_locations
from pocketmt.config.projects import EMPTY, ConfigFile
from pocketmt.config.settings import ScheduleSettings, Settings
from pocketmt.errors import InputError
from pocketmt.system.redaction import redact

Flat = dict[str, Any]
"""Values by dotted name, such as `training.steps`."""

CONFIG_FILE = "pocketmt.yaml"
_PRESETS = Path(__file__).parent / "presets"
_LISTS = (
    *("corpus.paths", "corpus.domain", "corpus.monolingual", "corpus.teachers"),
    *("ablation.steps", "ablation.force", "ablation.arms"),
    "release.signing_keys",
)
_FROM_BASE = ("text.", "model.", "training.muon_rate", "training.adam_rate")
_STARTER = ["starter"]
_DESTINATIONS = ("project", "release.publish", "release.git")
_PROJECT_SETTINGS = ("project", "corpus.", "evaluation.", "release.")
# A later layer's way of saying how long to train replaces an earlier layer's.
_BUDGETS = ("training.steps", "training.epochs", "training.minutes")


def load_settings(
    config: Path | None, overrides: Flat, relative_to: Path, listing: Path | None = None
) -> Settings:
    """Merge and validate the layers of settings.

    Paths in the file are relative to its folder, and those in `overrides` to `relative_to`.
    `listing` is a file that lists projects. If `overrides` name one, `config` is laid over it.
    """
    overrides = resolve_locations(overrides, relative_to)
    given: Flat = {}
    if config:
        file = ConfigFile.read(config)
        if listing and overrides.get("project") and not file.projects:
            given = _values_for_run(ConfigFile.read(listing), overrides)
        given = _merge(given, _values_for_run(file, overrides))
    both = given | overrides
    adapts_base = bool(both.get("base.model") and both.get("corpus.domain"))
    adapts_base &= not both.get("corpus.paths")
    if not adapts_base:
        _require_general_corpus(both)
    if is_starter(both.get("corpus.paths", _STARTER)) and not adapts_base:
        given = _for_starter(given, config)
    given = _merge(given, overrides)
    chosen = _validate(given)
    preset = chosen.preset or ("smoke" if chosen.uses_starter and not chosen.base.model else None)
    if not preset:
        return chosen  # What it leaves open is chosen from the data.
    below = _values(ConfigFile.read(_PRESETS / f"{preset}.yaml"), None)
    if chosen.text.tokenizer != "bpe":  # A preset's sizes count subwords.
        below = {name: value for name, value in below.items() if not name.startswith("text.")}
    if chosen.base.model:
        dropped = (*_FROM_BASE, *_BUDGETS) if chosen.corpus.domain else _FROM_BASE
        below = {name: value for name, value in below.items() if not name.startswith(dropped)}
    return _validate(_merge(below, given) | {"preset": preset})


def load_schedule(file: ConfigFile, project: str | None) -> ScheduleSettings:
    """A listed project's schedule, or the shared one. Other settings may be wrong."""
    own = file.own_settings(project) if project else {}
    values = dict(flatten(file.shared)) | dict(flatten(own))
    return _validate({key: x for key, x in values.items() if key.startswith("schedule")}).schedule


def parse_assignments(assignments: Iterable[str]) -> Flat:
    """Read `a.b=value`. Values stay text until their setting gives them a type."""
    values: Flat = {}
    for assignment in assignments:
        name, equals, text = (part.strip(" ") for part in assignment.partition("="))
        if not equals:
            raise InputError(f"Write the setting as name=value, not {redact(assignment)!r}.")
        if name == "corpus.teachers":  # A command may hold commas and quotes.
            values[name] = [text] if text not in ("", "[]") else []
        elif name in _LISTS:
            items = (item.strip(" \"'") for item in text.strip("[]").split(","))
            values[name] = [item for item in items if item]
        elif name == "corpus.stages":
            values[name] = _parse_stages(text)
        else:
            values[name] = None if text in ("", "null") else text
    return values


def setting_names(section: type[Section] = Settings, prefix: str = "") -> Iterator[str]:
    """The dotted name of every setting."""
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from setting_names(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name


def flatten(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The values of a file's content, by dotted name."""
    for key, value in content.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict):
            yield from flatten(value, f"{name}.")
        elif value not in EMPTY:
            yield name, [value] if name in _LISTS and isinstance(value, str) else value
        elif not any(known.startswith(f"{name}.") for known in setting_names()):
            yield name, None


def _parse_stages(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader) or []
    except yaml.YAMLError:
        raise InputError(
            f"corpus.stages cannot be {text}: write [{{start: 0.8, weights: {{NAME: 0.5}}}}]."
        ) from None


def _require_general_corpus(values: Flat) -> None:
    if values.get("corpus.domain") and not values.get("corpus.paths"):
        raise InputError(
            "--domain adapts a model that has learned the language from general text, and none "
            "was given. Add --corpus (or corpus.paths), such as --corpus tatoeba, or a --base. To "
            "train on your pairs alone, give them as --corpus."
        )
    if values.get("corpus.monolingual") and not values.get("corpus.paths"):
        raise InputError(
            "A teacher's pairs are never scored on, so real pairs are needed too. Add --corpus, "
            "such as --corpus tatoeba."
        )


def _for_starter(file: Flat, config: Path | None) -> Flat:
    """Drop the settings of a real project, so that a run on the starter corpus cannot touch it."""
    if "corpus.paths" not in file:
        if named := [name for name in _DESTINATIONS if file.get(name)]:
            raise InputError(
                f"{config} sets {named[0]} and names no corpus, so the starter corpus's model "
                "would go there. Pass --corpus, or set corpus.paths (to starter, if that is meant)."
            )
    elif not is_starter(file["corpus.paths"]):
        return _without_project(file)
    return file


def _without_project(values: Flat) -> Flat:
    return {name: value for name, value in values.items() if not name.startswith(_PROJECT_SETTINGS)}


def _values_for_run(file: ConfigFile, overrides: Flat) -> Flat:
    """The file's values for the project that `overrides` mean."""
    named = overrides.get("project") and str(overrides["project"])
    if not file.projects:
        return _values(file, None)
    if is_starter(overrides.get("corpus.paths")) and named not in file.projects:
        return _without_project(_values(file, None))
    return _values(file, file.choose(named))


def _values(file: ConfigFile, project: str | None) -> Flat:
    """The shared values, and over them a listed project's. Its null brings back the default."""
    values = dict(flatten(file.shared))
    if project:
        own = dict(flatten(file.own_settings(project))) | {"project": project}
        nulls = tuple(f"{name}." for name, value in own.items() if value is None)
        unset = {name for name in values if f"{name}.".startswith(nulls)}
        values = {name: value for name, value in _merge(values, own).items() if name not in unset}
    return resolve_locations(values, file.path.parent)


def _merge(below: Flat, above: Flat) -> Flat:
    if any(above.get(name) is not None for name in _BUDGETS):
        below = {name: value for name, value in below.items() if name not in _BUDGETS}
    return below | above


def _validate(values: Flat) -> Settings:
    known = list(setting_names())
    nested: dict[str, Any] = {}
    for name, value in values.items():
        mapping = next((each for each in MAPPINGS if f"{name}.".startswith(f"{each}.")), None)
        if value is None and (mapping or name == "corpus.stages"):
            continue
        if not mapping and name not in known:
            raise InputError(f"There is no setting {name}. {_nearest_setting(name, known)}")
        *sections, key = _split_key(name, mapping) if mapping else name.split(".")
        reduce(lambda parent, child: parent.setdefault(child, {}), sections, nested)[key] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        raise InputError(" ".join(map(_explain, error.errors()))) from None


def _split_key(name: str, mapping: str) -> list[str]:
    """The path to a setting inside one of `MAPPINGS`."""
    key = name[len(mapping) + 1 :]
    if not key:
        raise InputError(f"{mapping} takes names: write {mapping}.NAME.")
    if mapping != "corpus.named":
        return [*mapping.split("."), key]
    corpus, _, option = key.rpartition(".")
    if not corpus or option not in NamedCorpus.model_fields:
        raise InputError(
            f"There is no setting {name}. Write corpus.named.NAME.OPTION. "
            f"{nearest(option if corpus else '', NamedCorpus.model_fields)}"
        )
    return [*mapping.split("."), corpus, option]


def _nearest_setting(name: str, known: list[str]) -> str:
    if related := [each for each in known if f".{name}." in f".{each}."]:
        return f"Did you mean {' or '.join(related)}?"
    return f"Did you mean {difflib.get_close_matches(name, known, n=1, cutoff=0)[0]}?"


def _explain(problem: ErrorDetails) -> str:
    name = ".".join(part for part in problem["loc"] if isinstance(part, str))
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(problem["input"], dict):
        return f"{name}: {reason}."
    message = f"{name} cannot be {redact(str(problem['input']))}: {reason}."
    if problem["type"] == "literal_error":
        choices = problem["ctx"]["expected"].split("'")[1::2]
        return f"{name} cannot be {problem['input']}. {nearest(str(problem['input']), choices)}"
    return message
