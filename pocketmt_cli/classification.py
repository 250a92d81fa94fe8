"""`ablate --labelled`: the cleaning steps, tried with classifiers on labelled text."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pocketmt.errors import InputError
from pocketmt.system.paths import user_path
from pocketmt_cli.console import out, print_json, print_table, workspace_folder
from pocketmt_cli.options import corpus_settings

if TYPE_CHECKING:
    from pocketmt.reports.run.record import RunRecord

_PANEL = "Labelled text"
_REQUIRED = ("labelled", "text_column", "label_column")
_READING = ("format", "encoding", "delimiter", "quoting", "sheet")
_ALLOWED = (*_REQUIRED, *_READING, "source", "project", "assignments", "workspace", "as_json")
_SETTINGS = ("ablation.steps", "ablation.arms", "embeddings.vectors")

LabelledOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Test the steps with classifiers, on a CSV, TSV, JSON Lines, Parquet or xlsx file.",
        rich_help_panel=_PANEL,
    ),
]
TextColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Its texts' column, or a number.", rich_help_panel=_PANEL),
]
LabelColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Its labels' column, or a number.", rich_help_panel=_PANEL),
]


def ablate_labelled(context: typer.Context, flags: dict[str, Any]) -> None:
    """Run `ablate --labelled` and print its tables. `flags` holds the command's arguments."""
    from pocketmt.project.workspace import Workspace
    from pocketmt.reports.classification import wording
    from pocketmt_prefect.connection import connected

    _check_flags(context, flags)
    workspace = Workspace(workspace_folder(context, flags["workspace"]))
    arguments = {
        "workspace": str(workspace.root),
        "project": workspace.project(flags["project"] or "labelled").name,
        "file": _require_file(flags["labelled"]),
        "columns": (flags["text_column"], flags["label_column"]),
        **_reading_arguments(flags),
        **_experiment_arguments(flags["assignments"] or []),
    }
    with connected(workspace):
        from flows.classification import labelled_ablation

        record: RunRecord = labelled_ablation(**arguments)
    if flags["as_json"]:
        print_json(record)
        return
    for heading, table in wording.tables(record["labelled"]).items():
        out.print(heading, style="bold")
        print_table(table)
    for sentence in wording.conclusions(record["labelled"]):
        out.print(sentence)
    out.print(f"Report: {record['report']}")


def _check_flags(context: typer.Context, flags: dict[str, Any]) -> None:
    for option in context.command.params:
        name = str(option.name)
        if name in _REQUIRED and not flags[name]:
            raise InputError(
                f"{option.opts[0]} is missing. Labelled text needs --labelled FILE, "
                "--text-column NAME and --label-column NAME."
            )
        if name not in _ALLOWED and flags[name]:
            raise InputError(f"{option.opts[0]} is for translation, not --labelled. Leave it out.")


def _reading_arguments(flags: dict[str, Any]) -> dict[str, Any]:
    from pocketmt.corpus.languages import base_code, is_language

    language = flags["source"] and base_code(flags["source"])
    if language and not is_language(language):
        raise InputError(f"--source {flags['source']} is not a language. Give a code such as en.")
    settings = corpus_settings(**{name: flags[name] for name in _READING})
    return {"language": language, "reading": settings}


def _experiment_arguments(assignments: list[str]) -> dict[str, Any]:
    from pocketmt.cleaning.registry import STEPS
    from pocketmt.config.base import nearest
    from pocketmt.config.loading import parse_assignments
    from pocketmt.config.locations import resolve_locations
    from pocketmt.embeddings.vector_file import check_vector_file

    settings = resolve_locations(parse_assignments(assignments), Path.cwd())
    if other := next((name for name in settings if name not in _SETTINGS), None):
        raise InputError(f"--labelled does not use {other}. {nearest(other, _SETTINGS)}")
    named = [*settings.get("ablation.steps", ()), *settings.get("ablation.arms", ())]
    arms = [[step.strip() for step in arm.split("+")] for arm in named]
    if wrong := [step for arm in arms for step in arm if step not in STEPS]:
        raise InputError(f"There is no step {wrong[0]!r}. {nearest(wrong[0], STEPS)}")
    vectors = settings.get("embeddings.vectors")
    if vectors:
        vectors = _require_file(Path(vectors))
        check_vector_file(vectors)
    return {"arms": arms or None, "vectors": vectors}


def _require_file(path: Path) -> Path:
    path = user_path(path).absolute()
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    return path
