"""The commands that run a flow: `run`, `check` and `ablate`."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from flows.cli import corpus_options as options
from flows.cli.console import (
    JsonOption,
    WorkspaceOption,
    out,
    print_json,
    print_table,
    workspace_folder,
)
from pocketmt.errors import DiskFull, Unreachable
from pocketmt.reports import wording
from pocketmt.store import Summary

_CORPUS_HELP = "A file, folder, glob or URL, `starter` or `tatoeba`."
_CORPUS_FLAGS = (
    "dev", "test", "source", "target", "columns", "format", "encoding", "delimiter", "quoting",
    "sheet",
)  # fmt: skip

ConfigOption = Annotated[
    Path | None, typer.Option(help="Default: the workspace's pocketmt.yaml, if it has one.")
]
PresetOption = Annotated[str | None, typer.Option(help="smoke, laptop or full.")]
CorpusOption = Annotated[list[str] | None, typer.Option(help=f"{_CORPUS_HELP} May be repeated.")]
DevOption = Annotated[str | None, typer.Option(help="Your own dev set.")]
TestOption = Annotated[str | None, typer.Option(help="Your own test set.")]
NewProjectOption = Annotated[str | None, typer.Option(help="Default: the language pair.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting, such as training.epochs=4."),
]


def run(
    context: typer.Context,
    config: ConfigOption = None,
    preset: PresetOption = None,
    corpus: CorpusOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    assignments: SetOption = None,
    project: NewProjectOption = None,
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
    """Turn a corpus into a release. With no corpus, the generated starter corpus is used."""
    with _flow_arguments(context, locals()) as arguments:
        from flows.retrain import retrain

        record = retrain(**arguments)
    if as_json:
        print_json(record)
    else:
        _print_release(record, Path(arguments["workspace"]))


def check(
    context: typer.Context,
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help=f"{_CORPUS_HELP} Default: the config's corpus."),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="The change is meant: make this the drift baseline.")
    ] = False,
    config: ConfigOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    assignments: SetOption = None,
    project: NewProjectOption = None,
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
    """Check a corpus and write its quality report. Nothing is trained."""
    with _flow_arguments(context, locals()) as arguments:
        from flows.data_quality import data_quality

        record = data_quality(**arguments, accept=accept)
    if as_json:
        print_json(record)
    else:
        _print_quality(record, accept)


def ablate(
    context: typer.Context,
    config: ConfigOption = None,
    preset: PresetOption = None,
    corpus: CorpusOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    assignments: SetOption = None,
    project: NewProjectOption = None,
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
    """Test the cleaning steps of `ablation.steps` against no cleaning."""
    with _flow_arguments(context, locals()) as arguments:
        from flows.ablation import ablation

        record = ablation(**arguments)
    if as_json:
        print_json(record)
    else:
        print_table(wording.ablation_table(record["ablation"]))
        out.print(wording.cleaning_sentence(record["ablation"]))


@contextmanager
def _flow_arguments(context: typer.Context, flags: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Check the flags, connect to a server, and yield what to call the flow with."""
    from flows.server import connected
    from flows.settings import checked_settings, given
    from pocketmt.alerts import send_alert
    from pocketmt.config.loading import anchored, parse_assignments
    from pocketmt.workspace import Workspace

    workspace = Workspace(workspace_folder(context, flags["workspace"]))
    config = str(flags["config"].expanduser().resolve()) if flags["config"] else None
    overrides = parse_assignments(flags["assignments"] or []) | given(
        preset=flags.get("preset"),
        project=flags["project"],
        corpus__paths=flags["corpus"],
        **{f"corpus__{name}": flags[name] for name in _CORPUS_FLAGS},
    )
    overrides = anchored(overrides, Path.cwd())
    project = checked_settings(workspace, config, overrides).project_name
    try:
        with connected(workspace):
            yield {"workspace": str(workspace.root), "config": config, "settings": overrides}
    except (DiskFull, Unreachable) as error:
        # A flow that got as far as keeping a record has sent its own alert.
        if error.record is None:
            send_alert(error.outcome, project, f"{context.info_name} failed. {error}")
        raise


def _print_release(record: Summary, workspace: Path) -> None:
    release = record["release"]
    print_table(wording.samples_table(record["samples"][:5]))
    print_table(wording.scores_table(record["metrics"]))
    if record["credit"]:
        out.print(record["credit"])
    out.print(f"\n{wording.verdict_sentence(release)}", style="bold")
    for comparison in release["comparisons"] if release["changed"] else []:
        out.print(wording.comparison_sentence(comparison))
    out.print(f"Swift package   {release['path']}")
    out.print(f"Run report      {record['report']}")
    out.print(f"Quality report  {record['quality_report']}")

    where = [] if workspace == Path.cwd().resolve() else ["--workspace", str(workspace)]
    sample = record["samples"][0]["source"]
    out.print(f"\nTry it:               {_command('translate', *where, sample)}")
    if record["settings"]["corpus"]["paths"] == ["starter"]:
        out.print(f"Train on real text:   {_command('run', *where, '--corpus', 'tatoeba')}")


def _print_quality(record: Summary, accepted: bool) -> None:
    quality = record["quality"]
    flags = [(name, f"{count:,}") for name, count in quality["flags"].items() if count]
    if flags:
        print_table(wording.Table(("Flag", "Rows"), flags))
    rows = quality["rows"]
    out.print(
        f"The corpus passes. Of {rows['read']:,} rows read, {rows['kept']:,} are kept and "
        f"{rows['set_aside']:,} set aside; {quality['flagged']:,} are flagged.",
        style="bold",
    )
    if accepted:
        out.print(f"It is now the drift baseline of the project {record['project']}.")
    out.print(f"Report: {record['report']}")


def _command(*arguments: str) -> str:
    """As this shell can run it: after `make run`, the command is not on the path."""
    program = "pocketmt" if shutil.which("pocketmt") else _beside_python("pocketmt")
    return shlex.join([program, *arguments])


def _beside_python(name: str) -> str:
    path = Path(sys.executable).with_name(name)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
