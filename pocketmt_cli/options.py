"""The flags that several commands share, and the flow arguments that they become."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from pocketmt.config.data import CorpusSettings
from pocketmt.errors import DiskFull, InputError, Unreachable
from pocketmt.system.paths import user_path
from pocketmt_cli.console import workspace_folder

CORPUS_HELP = "A file, folder, glob, URL, opus:CORPUS, `starter` or `tatoeba`. NAME=X names it."
_CORPUS_FLAGS = (
    "dev", "test", "source", "target", "columns", "format", "encoding", "delimiter", "quoting",
    "sheet", "keep_unapproved",
)  # fmt: skip

ConfigOption = Annotated[
    Path | None, typer.Option(help="Default: the workspace's pocketmt.yaml, if it has one.")
]
PresetOption = Annotated[str | None, typer.Option(help="smoke, laptop, general or full.")]
CorpusOption = Annotated[list[str] | None, typer.Option(help=f"{CORPUS_HELP} May be repeated.")]
DomainOption = Annotated[
    list[str] | None,
    typer.Option(help="Pairs of your app's own kind of text, to adapt to. May be repeated."),
]
GlossaryOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Pairs of terms or sentences that must come out as listed."),
]
BaseOption = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL",
        help="Start from a project, PROJECT:N, a Marian folder, or its name on huggingface.co.",
    ),
]
MonolingualOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Text for a teacher to translate. May be repeated."),
]
TeacherOption = Annotated[
    list[str] | None,
    typer.Option(help="A model, as for --base, or a command that reads and writes lines."),
]
DevOption = Annotated[str | None, typer.Option(help="Your own dev set.")]
TestOption = Annotated[str | None, typer.Option(help="Your own test set.")]
NewProjectOption = Annotated[
    str | None,
    typer.Option(help="One that pocketmt.yaml lists, if any. Default: the language pair."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting, such as training.epochs=4."),
]


def _option(flag: str, metavar: str, help_text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel="Reading the corpus")


SourceOption = Annotated[
    str | None, _option("--source", "LANG", "The language to translate from. Default: es.")
]
TargetOption = Annotated[
    str | None, _option("--target", "LANG", "The language to translate into. Default: en.")
]
ColumnsOption = Annotated[
    str | None,
    _option("--columns", "A,B", "The source and target columns, by name or by number from 1."),
]
FormatOption = Annotated[
    str | None,
    _option(
        "--format",
        "NAME",
        "tsv, csv, aligned, jsonl, parquet, xlsx, tmx, xliff, po, xcstrings, strings, stringsdict, "
        "android, json, yaml, properties, keyed-table or a plug-in.",
    ),
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "NAME", "The text encoding, such as cp1251 or gb18030.")
]
DelimiterOption = Annotated[
    str | None, _option("--delimiter", "TEXT", "tab, comma, semicolon, pipe, or the characters.")
]
QuotingOption = Annotated[
    str | None,
    _option("--quoting", "KIND", "spreadsheet if quotes wrap fields, none if they are text."),
]
SheetOption = Annotated[str | None, _option("--sheet", "NAME", "The one worksheet to read.")]
KeepUnapprovedOption = Annotated[
    bool | None,
    _option("--keep-unapproved", "", "Keep draft, fuzzy, rejected and unapproved translations."),
]


def corpus_settings(**flags: Any) -> CorpusSettings:
    """Settings from the flags that were given, for a command that reads no config file."""
    try:
        return CorpusSettings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        flag = f"--{problem['loc'][0]} {problem['input']}: " if problem["loc"] else ""
        raise InputError(f"{flag}{problem['msg'].removeprefix('Value error, ')}.") from None


@contextmanager
def flow_arguments(context: typer.Context, flags: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Validate the flags, connect to a Prefect server, and yield the flow's keyword arguments."""
    from flows.settings import given, load_checked_settings
    from pocketmt.config.loading import parse_assignments
    from pocketmt.config.locations import resolve_locations
    from pocketmt.project.alerts import send_alert
    from pocketmt.project.workspace import Workspace
    from pocketmt_prefect.connection import connected

    workspace = Workspace(workspace_folder(context, flags["workspace"]))
    config = str(user_path(flags["config"]).resolve()) if flags["config"] else None
    overrides = parse_assignments(flags["assignments"] or []) | given(
        preset=flags.get("preset"),
        project=flags["project"],
        corpus__paths=flags["corpus"],
        corpus__domain=flags["domain"],
        corpus__monolingual=flags.get("monolingual"),
        corpus__teachers=flags.get("teacher"),
        base__model=flags.get("base"),
        export__glossary=flags.get("glossary"),
        **{f"corpus__{name}": flags[name] for name in _CORPUS_FLAGS},
    )
    overrides = resolve_locations(overrides, Path.cwd())
    project = load_checked_settings(workspace, config, overrides).project_name
    try:
        with connected(workspace):
            yield {"workspace": str(workspace.root), "config": config, "settings": overrides}
    except (DiskFull, Unreachable) as error:
        # If the flow started, it has already sent the alert.
        if error.record is None:
            send_alert(error.outcome, project, f"{context.info_name} failed. {error}")
        raise
