"""The `evaluate` command."""

import re
from pathlib import Path
from typing import Annotated

import typer

from pocketmt.errors import InputError
from pocketmt.evaluation.results import Breakdown, EmptySet, LeftOut, NamedSetScores
from pocketmt.reports.run import wording
from pocketmt_cli import options
from pocketmt_cli.console import (
    JsonOption,
    ProjectOption,
    WorkspaceOption,
    out,
    print_json,
    print_table,
    workspace_folder,
)
from pocketmt_cli.translators import (
    BeamOption,
    BundleOption,
    Engine,
    EngineOption,
    chosen_bundle,
    load_translator,
)

_NAMED = re.compile(r"([\w-]+)=(.+)")


class _ScoredSet(NamedSetScores, Breakdown):
    """A test set's scores, overall and by group."""


def evaluate(
    context: typer.Context,
    test: Annotated[
        list[str],
        typer.Option(
            metavar="[NAME=]FILE",
            help="A file of pairs, in any format that `run` reads. May be repeated.",
        ),
    ],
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
    keep_unapproved: options.KeepUnapprovedOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the current release on any test sets. The languages default to the release's."""
    from pocketmt.corpus.ingest import read_pairs
    from pocketmt.evaluation.breakdown import breakdown
    from pocketmt.evaluation.score import set_scores
    from pocketmt.evaluation.training_text import unseen
    from pocketmt.evaluation.translations import translate_pairs
    from pocketmt.project.workspace import Workspace
    from pocketmt.runtime.bundle import Bundle

    bundle, release = chosen_bundle(context, bundle, project, workspace)
    manifest = Bundle.open(bundle).manifest
    settings = options.corpus_settings(
        source=source or manifest.source_language,
        target=target or manifest.target_language,
        columns=columns,
        format=format,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        sheet=sheet,
        keep_unapproved=keep_unapproved,
    )
    raw_data = Workspace(workspace_folder(context, workspace)).raw_data
    sets = {}
    left_out: dict[str, LeftOut] = {}
    for name, file in named_files(test).items():
        pairs, unusable = read_pairs(settings.model_copy(update={"paths": (file,)}), raw_data)
        fresh = unseen(pairs, release.read_trained_on()) if release else pairs
        left_out[name] = {
            "twins": len(pairs) - len(fresh) if release else None,
            "unusable": unusable,
        }
        if keep_twins or not fresh.empty:
            sets[name] = pairs if keep_twins else fresh
    if not sets:
        raise InputError(
            "The model trained on every sentence that was given. "
            "Use --keep-twins to score them anyway."
        )

    translator = load_translator(bundle, release, beam, engine)
    metrics: dict[str, _ScoredSet | EmptySet] = {
        name: {"sentences": 0, **counts} for name, counts in left_out.items()
    }
    for name, pairs in sets.items():
        rows = translate_pairs(translator, pairs)
        metrics[name] = {
            **left_out[name],
            **set_scores(rows, settings.target),
            **breakdown(rows, translator.contract, settings.target),
        }
    if as_json:
        twins = sum(each["twins"] or 0 for each in left_out.values()) if release else None
        unusable = sum(each["unusable"] for each in left_out.values())
        print_json({"metrics": metrics, "twins": twins, "unusable": unusable})
    else:
        _print_scores(metrics, keep_twins)


def named_files(given: list[str]) -> dict[str, str]:
    """Parse `[NAME=]FILE` arguments. The default name is FILE, or `test` for a single file."""
    from pocketmt.corpus.sources import public_name

    files: dict[str, str] = {}
    for each in given:
        if (named := _NAMED.fullmatch(each)) and not Path(each).exists():
            name, file = named.groups()
        else:
            name, file = "test" if len(given) == 1 else public_name(each), each
        if name in files:
            raise InputError(f"Two test sets are called {name}. Name each with --test NAME=FILE.")
        files[name] = file
    return files


def _print_scores(metrics: dict[str, _ScoredSet | EmptySet], twins_kept: bool) -> None:
    scored = {name: each for name, each in metrics.items() if "chrf" in each}
    for name, each in scored.items():
        unknown = each["by_unknown_words"] if len(each["by_unknown_words"]) > 1 else {}
        print_table(wording.groups_table(name, (each["by_length"] | unknown).items()))
    print_table(wording.scores_table(metrics))
    first = next(iter(scored.values()))
    if len({each["bleu_signature"] for each in scored.values()}) == 1:
        out.print(f"BLEU {first['bleu_signature']}")
    else:
        for name, each in scored.items():
            out.print(f"BLEU {each['bleu_signature']} ({name})")
    out.print(f"chrF {first['chrf_signature']}")
    if first["twins"] is None:
        out.print("A bundle has no record of its training set, so twins were not left out.")
    for sentence in wording.left_out_sentences(metrics, twins_kept):
        out.print(sentence)
