"""The commands that use a release: `translate` and `evaluate`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli import corpus_options as options
from flows.cli.console import (
    JsonOption,
    ProjectOption,
    WorkspaceOption,
    err,
    out,
    print_json,
    print_table,
    workspace_folder,
)
from flows.cli.releases import open_registry
from pocketmt.environment import import_tensorflow_quietly
from pocketmt.errors import InputError
from pocketmt.reports import wording

if TYPE_CHECKING:
    from pocketmt.release.record import Release
    from pocketmt.runtime.translator import Translation, Translator

_READ_BYTES = 1 << 16


class Engine(StrEnum):
    packages = "packages"
    keras = "keras"


BundleOption = Annotated[
    Path | None, typer.Option(help="A bundle's folder. Default: the current release.")
]
BeamOption = Annotated[int | None, typer.Option(min=1, max=64, help="Default: the bundle's.")]
EngineOption = Annotated[
    Engine, typer.Option(help="The saved Core ML packages, or the release's Keras model.")
]


def translate(
    context: typer.Context,
    text: Annotated[
        list[str] | None, typer.Argument(help="Default: standard input, a line out a line in.")
    ] = None,
    bundle: BundleOption = None,
    beam: BeamOption = None,
    engine: EngineOption = Engine.packages,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Translate with the current release."""
    bundle, release = _chosen(context, bundle, project, workspace)
    translator = _load(bundle, release, beam, engine)
    batches = _input_lines() if not text else iter([[_as_text(" ".join(text))]])
    done = []
    line = 0
    for sources in batches:
        for source, result in zip(sources, translator.translate_many(sources), strict=True):
            line += 1
            _warn_of_length(result, "The text" if text else f"Line {line}")
            if as_json:
                done.append({"source": source, **asdict(result)})
            else:
                sys.stdout.buffer.write(result.text.encode() + b"\n")
        sys.stdout.flush()
    if as_json:
        print_json({"translations": done})


def evaluate(
    context: typer.Context,
    test: Annotated[str, typer.Option(help="A file of pairs, in any format that `run` reads.")],
    keep_twins: Annotated[
        bool, typer.Option("--keep-twins", help="Score even sentences that the model trained on.")
    ] = False,
    bundle: BundleOption = None,
    beam: BeamOption = None,
    engine: EngineOption = Engine.packages,
    project: ProjectOption = None,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    columns: options.ColumnsOption = None,
    format: options.FormatOption = None,
    encoding: options.EncodingOption = None,
    delimiter: options.DelimiterOption = None,
    quoting: options.QuotingOption = None,
    sheet: options.SheetOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the current release on any test set. The languages default to the release's."""
    from pocketmt.corpus.pairs import read_pairs
    from pocketmt.evaluation.translations import translate_and_score
    from pocketmt.release.comparison import twins_of, unseen
    from pocketmt.runtime.bundle import Bundle
    from pocketmt.workspace import Workspace

    bundle, release = _chosen(context, bundle, project, workspace)
    manifest = Bundle.open(bundle).manifest
    settings = options.corpus_settings(
        paths=[test],
        source=source or manifest.source_language,
        target=target or manifest.target_language,
        columns=columns,
        format=format,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        sheet=sheet,
    )
    pairs, unusable = read_pairs(settings, Workspace(workspace_folder(context, workspace)).raw_data)
    fresh = unseen(pairs, twins_of(release)) if release else pairs
    twins = len(pairs) - len(fresh) if release else None
    if fresh.empty and not keep_twins:
        raise InputError("The model trained on every sentence of this set. See --keep-twins.")

    translator = _load(bundle, release, beam, engine)
    scores = translate_and_score(translator, pairs if keep_twins else fresh, settings.target)
    if as_json:
        print_json({"metrics": {"test": scores}, "twins": twins, "unusable": unusable})
        return
    print_table(wording.scores_table({"test": scores}))
    out.print(f"BLEU {scores['bleu_signature']}\nchrF {scores['chrf_signature']}")
    if twins is None:
        out.print("A bundle does not say what it trained on, so twins could not be left out.")
    elif twins:
        fate = "scored all the same" if keep_twins else "left out"
        out.print(f"{twins:,} pairs have a twin in the training data, and were {fate}.")
    if unusable:
        out.print(f"{unusable:,} rows are not pairs, and were left out.")


def _chosen(
    context: typer.Context, bundle: Path | None, project: str | None, workspace: Path | None
) -> tuple[Path, Release | None]:
    from pocketmt.release.record import Release

    if bundle:
        return bundle, Release.holding(bundle)
    registry = open_registry(context, workspace, project)
    release = registry.require_current()
    err.print(f"Project {registry.project.name}, release {release.version}.", style="dim")
    return release.bundle, release


def _load(bundle: Path, release: Release | None, beam: int | None, engine: Engine) -> Translator:
    from pocketmt.runtime.translator import Translator

    translator = Translator.load(bundle, beam)
    if engine is Engine.packages:
        return translator
    if not release:
        raise InputError("A bundle has no Keras model. Leave out --engine, or use its workspace.")
    import_tensorflow_quietly()
    from pocketmt.decoding.keras_stepper import KerasStepper
    from pocketmt.models.storage import load_model

    stepper = KerasStepper(load_model(release.model))
    return Translator(stepper, translator.contract, translator.decoding)


def _input_lines() -> Iterator[list[str]]:
    """As many whole lines as have arrived, so that files are batched and typing is answered."""
    pending, count = b"", 0
    while True:
        arrived = os.read(sys.stdin.fileno(), _READ_BYTES)
        *lines, pending = (pending + arrived).split(b"\n")
        if not arrived and pending:
            lines.append(pending)
        yield [_decoded(line, count + offset) for offset, line in enumerate(lines, 1)]
        count += len(lines)
        if not arrived:
            return


def _decoded(line: bytes, number: int) -> str:
    try:
        return line.decode("utf-8-sig").removesuffix("\r")
    except UnicodeDecodeError:
        raise InputError(f"Line {number} is not UTF-8. Convert the input with iconv.") from None


def _as_text(argument: str) -> str:
    return _decoded(os.fsencode(argument), 1)


def _warn_of_length(result: Translation, what: str) -> None:
    if result.was_split:
        err.print(f"{what} has a sentence too long for the model; it was translated in parts.")
    if result.was_truncated:
        err.print(f"{what}'s translation reached the length limit; its end may be missing.")
