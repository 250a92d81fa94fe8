"""The flags that say which translator a command uses, and loading it."""

from __future__ import annotations

import os
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt.config.release import WIDEST_BEAM
from pocketmt.errors import InputError
from pocketmt.system.environment import import_tensorflow_quietly
from pocketmt_cli.console import err
from pocketmt_cli.releases import open_registry

if TYPE_CHECKING:
    from pocketmt.release.record import Release
    from pocketmt.runtime.pivot import PivotTranslator
    from pocketmt.runtime.translator import Translator


class Engine(StrEnum):
    """What runs the model: the saved Core ML packages, or Keras."""

    packages = "packages"
    keras = "keras"


BundleOption = Annotated[
    Path | None, typer.Option(help="A bundle's or package's folder. Default: the current release.")
]
BeamOption = Annotated[
    int | None, typer.Option(min=1, max=WIDEST_BEAM, help="Default: the bundle's.")
]
EngineOption = Annotated[
    Engine, typer.Option(help="The saved Core ML packages, or the release's Keras model.")
]


def chosen_bundle(
    context: typer.Context, bundle: Path | None, project: str | None, workspace: Path | None
) -> tuple[Path, Release | None]:
    """The folder that `--bundle` names, or else the current release's; and its release, if any."""
    from pocketmt.release.record import Release

    if bundle:
        return bundle, Release.holding(bundle)
    registry = open_registry(context, workspace, project)
    release = registry.require_current()
    err.print(f"Project {registry.project.name}, release {release.version}.", style="dim")
    return release.bundle, release


def load_translator(
    bundle: Path,
    release: Release | None,
    beam: int | None,
    engine: Engine,
    glossary: str | None = None,
) -> Translator:
    """Load a bundle's translator. The Keras engine needs the release that holds the bundle."""
    from pocketmt.runtime.translator import Translator

    translator = Translator.load(bundle, beam, glossary)
    if engine is Engine.packages:
        return translator
    if not release:
        raise InputError("A bundle has no Keras model. Leave out --engine, or use its workspace.")
    # Search runs a batch on each core, which is faster than threading each small operation.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", "-1")  # Operations run in the calling thread.
    import_tensorflow_quietly()
    from pocketmt.decoding.keras_stepper import KerasStepper
    from pocketmt.models.storage import load_model

    stepper = KerasStepper(load_model(release.model))
    return Translator(stepper, translator.contract, translator.decoding)


def widened(translator: Translator | PivotTranslator, n_best: int) -> Translator | PivotTranslator:
    """A translator whose last beam is wide enough for `n_best` translations."""
    from pocketmt.runtime.pivot import PivotTranslator

    last = translator.second if isinstance(translator, PivotTranslator) else translator
    wide = last.with_beam(max(last.decoding.beam, n_best))
    return replace(translator, second=wide) if isinstance(translator, PivotTranslator) else wide
