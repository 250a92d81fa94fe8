"""A flow's settings, with everything checked that can be before any work starts."""

import os
from pathlib import Path
from typing import Any

from pocketmt.config.loading import Flat, load_settings, nearest
from pocketmt.config.model import ModelSettings
from pocketmt.config.settings import Settings
from pocketmt.environment import import_tensorflow_quietly
from pocketmt.errors import InputError
from pocketmt.text.cleaning import STEPS, TRIALS
from pocketmt.workspace import Workspace

WORKSPACE_VARIABLE = "POCKETMT_WORKSPACE"


def flow_workspace(given: str | None) -> Workspace:
    """A worker starts runs in a temporary folder, so a relative path would mean nothing."""
    folder = Path(given or os.environ.get(WORKSPACE_VARIABLE, "")).expanduser()
    if not folder.is_absolute():
        raise InputError(
            f"Give the flow's `workspace` as an absolute path, or set {WORKSPACE_VARIABLE} "
            "where the worker runs."
        )
    return Workspace(folder)


def given(**values: Any) -> Flat:
    """The values that were set, with `corpus__dev` read as `corpus.dev`."""
    return {
        name.replace("__", "."): value for name, value in values.items() if value not in (None, [])
    }


def checked_settings(workspace: Workspace, config: str | None, overrides: Flat) -> Settings:
    file = workspace.root / config if config else workspace.config
    settings = load_settings(file, overrides, relative_to=workspace.root)
    _check_cleaning(settings)
    if settings.embeddings.vectors:
        _check_vectors(Path(settings.embeddings.vectors))
    if (suites := settings.validation.suites) and not Path(suites).is_dir():
        raise InputError(f"validation.suites is {suites}, which is not a folder. Check the path.")
    _check_architecture(settings.model.architecture)
    return settings


def _check_vectors(path: Path) -> None:
    from pocketmt.embeddings.vector_file import read_vectors

    if not path.is_file():
        raise InputError(f"embeddings.vectors is {path}, which is not a file. Check the path.")
    next(read_vectors(path, lambda word: True), None)


def _check_cleaning(settings: Settings) -> None:
    for name in ("steps", "force"):
        for step in getattr(settings.ablation, name):
            if step not in STEPS:
                raise InputError(f"ablation.{name} cannot hold {step}. {nearest(step, STEPS)}")
            if step in TRIALS and name == "force":
                raise InputError(
                    f"ablation.force cannot hold {step}: the phone could not apply it. "
                    "Put it in ablation.steps to measure it."
                )
            if step in TRIALS:
                TRIALS[step](settings.corpus.source)  # Refuses a language that it does not know.


def _check_architecture(name: str) -> None:
    # The registry loads TensorFlow, which a cached run of the default model never needs.
    if name != ModelSettings().architecture:
        import_tensorflow_quietly()
        from pocketmt.models.registry import ARCHITECTURES

        if name not in ARCHITECTURES:
            raise InputError(f"model.architecture cannot be {name}. {nearest(name, ARCHITECTURES)}")
