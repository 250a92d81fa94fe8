"""What every command shares: the two output streams and the common options."""

import json
import logging
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from pocketmt.reports.wording import Table

# Markup is off so that users' text is never read as formatting. Progress keeps the real
# standard error, even while a stage silences a noisy library.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, file=sys.stderr)

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        help="Holds data/ and artifacts/. Default: $POCKETMT_WORKSPACE, or the current folder.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", help="Default: the project that last reached the gate.")
]

json_was_printed = False


class ProgressHandler(logging.Handler):
    """Stage names as headings, and what the library says beneath them."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if getattr(record, "heading", False):
            err.print(message, style="bold")
        else:
            err.print(f"  {message}", style="yellow" if record.levelno > logging.INFO else None)


def workspace_folder(context: typer.Context, given: Path | None) -> Path:
    """`--workspace` may stand before the command or after it."""
    folder = given or context.obj or Path(os.environ.get("POCKETMT_WORKSPACE", ""))
    return folder.expanduser().resolve()


def print_json(document: Any) -> None:
    global json_was_printed
    json_was_printed = True
    print(json.dumps(document, indent=2, ensure_ascii=False))


def print_table(table: Table) -> None:
    import rich.box
    import rich.table

    drawn = rich.table.Table(
        *table.header, box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False
    )
    for column in drawn.columns:
        column.overflow = "fold"
    for row in table.rows:
        drawn.add_row(*row)
    out.print("", drawn, "", sep="", soft_wrap=False)
