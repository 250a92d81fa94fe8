"""What every command shares: the two output streams and the common options."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

# Markup is off so that users' text is never read as formatting.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        envvar="POCKETMT_WORKSPACE",
        help="The folder that holds data/ and artifacts/. Default: the current one.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def workspace_folder(context: typer.Context, given: Path | None) -> Path:
    """`--workspace` may stand before the command or after it."""
    return (given or context.obj or Path()).expanduser().resolve()


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=False))
