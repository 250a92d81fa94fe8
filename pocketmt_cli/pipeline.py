"""The `run` and `check` commands."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.reports.quality.report import CORPUS_HEADER, corpus_rows
from pocketmt.reports.run import wording
from pocketmt.reports.run.record import RunRecord
from pocketmt.reports.tables import Table
from pocketmt.system.paths import user_path
from pocketmt_cli import options
from pocketmt_cli.console import JsonOption, WorkspaceOption, out, print_json, print_table
from pocketmt_cli.options import (
    CORPUS_HELP,
    ConfigOption,
    CorpusOption,
    DevOption,
    NewProjectOption,
    PresetOption,
    SetOption,
    TestOption,
    flow_arguments,
)
from pocketmt_cli.scores import print_scoreboard


def run(
    context: typer.Context,
    config: ConfigOption = None,
    preset: PresetOption = None,
    corpus: CorpusOption = None,
    domain: options.DomainOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    base: options.BaseOption = None,
    monolingual: options.MonolingualOption = None,
    teacher: options.TeacherOption = None,
    glossary: options.GlossaryOption = None,
    assignments: SetOption = None,
    prepare: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Stop before training, and write what it needs here."),
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Use the weights trained in a --prepare folder."),
    ] = None,
    new_subject: Annotated[
        bool,
        typer.Option(
            "--new-subject",
            help="The corpus is on a new subject: stop comparing on earlier dev sets.",
        ),
    ] = False,
    continue_published: Annotated[
        bool,
        typer.Option(
            "--continue-published",
            help="Continue the published releases of a lost workspace, without comparing.",
        ),
    ] = False,
    project: NewProjectOption = None,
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
    """Turn a corpus into a release. By default, the one in pocketmt.yaml, or else `starter`."""
    if prepare and weights:
        raise InputError("Give only one of --prepare (before training) and --weights (after it).")
    if prepare and (new_subject or continue_published):
        flag = "--new-subject" if new_subject else "--continue-published"
        raise InputError(f"{flag} applies to the release. Give it with --weights, not --prepare.")
    if prepare:
        from pocketmt.training.handover import require_empty_folder

        require_empty_folder(user_path(prepare))
    with flow_arguments(context, locals()) as arguments:
        if prepare:
            from flows.prepare import prepare as prepare_flow

            record = prepare_flow(_absolute(prepare), **arguments)
        else:
            from flows.retrain import retrain

            record = retrain(
                **arguments,
                weights=_absolute(weights) if weights else None,
                new_subject=new_subject,
                continue_published=continue_published,
            )
    if as_json:
        print_json(record)
    elif prepare:
        training = shlex.join(["python", "-m", "pocketmt.training", str(prepare)])
        out.print(f"Copy {prepare} to the training machine, and run there: {training}")
        out.print("Then copy it back, and repeat this command with --weights instead of --prepare.")
    else:
        _print_release(record, Path(arguments["workspace"]))


def check(
    context: typer.Context,
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help=f"{CORPUS_HELP} Default: the config's corpus."),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Make this corpus the new drift baseline.")
    ] = False,
    config: ConfigOption = None,
    domain: options.DomainOption = None,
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
    keep_unapproved: options.KeepUnapprovedOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a corpus and write its quality report. Nothing is trained."""
    with flow_arguments(context, locals()) as arguments:
        from flows.data_quality import data_quality

        record = data_quality(**arguments, accept=accept)
    if as_json:
        print_json(record)
    else:
        _print_quality(record, accept)


def _print_release(record: RunRecord, workspace: Path) -> None:
    release = record["release"]
    print_scoreboard(record["scoreboard"])
    for sentence in wording.left_out_sentences(record["test_sets"]):
        out.print(sentence)
    print_table(wording.samples_table(record["samples"][:5]))
    out.print(wording.search_sentence(record["evaluation"]))
    if record["settings"]["training"]["warm_start"] or record["settings"]["base"]["model"]:
        out.print(record["started_from"]["message"])
    if record["credit"]:
        out.print(record["credit"])
    out.print(f"\n{wording.verdict_sentence(release)}", style="bold")
    for sentence in wording.comparison_sentences(release) if release["changed"] else []:
        out.print(sentence)
    out.print(f"Swift package   {release['path']}")
    if general := record.get("general_model"):
        out.print(f"General model   {general['path']}")
    out.print(f"Run report      {record['report']}")
    out.print(f"Quality report  {record['quality_report']}")

    where = [] if workspace == Path.cwd().resolve() else ["--workspace", str(workspace)]
    sample = record["samples"][0]["source"]
    listed = Workspace(workspace).listed_projects()
    which = ["--project", str(record["project"])] if listed else []
    out.print(f"\nTry it:               {_command('translate', *where, *which, sample)}")
    if record["settings"]["corpus"]["paths"] == ["starter"] and not general and not listed:
        out.print(f"Train on real text:   {_command('run', *where, '--corpus', 'tatoeba')}")


def _print_quality(record: RunRecord, accepted: bool) -> None:
    quality = record["quality"]
    flags = [(name, f"{count:,}") for name, count in quality["flags"].items() if count]
    if flags:
        print_table(Table(("Flag", "Rows"), flags))
    if corpora := corpus_rows(quality):
        print_table(Table(CORPUS_HEADER, [tuple(row) for row in corpora]))
    rows = quality["rows"]
    out.print(
        f"The corpus passes. Of {rows['read']:,} rows read, {rows['kept']:,} are kept and "
        f"{rows['set_aside']:,} set aside; {quality['flagged']:,} are flagged.",
        style="bold",
    )
    if quality["split_problem"]:
        out.print(f"It cannot be trained on yet. {quality['split_problem']}")
    if accepted:
        out.print(f"It is now the drift baseline of the project {record['project']}.")
    out.print(f"Report: {record['report']}")


def _absolute(path: Path) -> str:
    return str(user_path(path).resolve())


def _command(*arguments: str) -> str:
    """Format a command to paste. After `make run`, pocketmt is not on the PATH."""
    program = "pocketmt" if shutil.which("pocketmt") else _beside_python("pocketmt")
    return shlex.join([program, *arguments])


def _beside_python(name: str) -> str:
    path = Path(sys.executable).with_name(name)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
