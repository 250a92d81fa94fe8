"""What every command shares: the two output streams and the common options."""

import json
import logging
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

from pocketmt.reports.tables import Table
from pocketmt.system.paths import user_path

# Terminal control characters: C0 except tabs and line ends, DEL, C1, and bidi embeddings, overrides
# and isolates. Surrogates stand for the bytes of a file name that is not UTF-8.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


def escape_controls(text: str) -> str:
    """Replace control characters with visible escapes, such as `\\x1b`."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def json_text(document: Any, indent: int | None = 2) -> str:
    """JSON that is safe on a terminal, and parses to the same values."""
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _TextConsole(Console):
    """A console that escapes control characters in all that it prints, table cells included."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escape_controls(text), **options)


# Markup is off so that users' text is never read as formatting. Progress keeps the real
# standard error, even while a stage silences a noisy library.
out = _TextConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _TextConsole(markup=False, highlight=False, emoji=False, soft_wrap=True, file=sys.stderr)

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        help="Holds data/ and artifacts/. Default: $POCKETMT_WORKSPACE, or the current folder.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ProjectOption = Annotated[
    str | None,
    typer.Option(
        "--project",
        help="Default: the last to reach the gate, unless pocketmt.yaml lists projects.",
    ),
]

json_was_printed = False


class ProgressHandler(logging.Handler):
    """Prints log records to standard error: stage names as headings, and the rest indented."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print one record, in yellow if it is a warning or worse."""
        message = record.getMessage()
        if getattr(record, "heading", False):
            err.print(message, style="bold")
        else:
            err.print(f"  {message}", style="yellow" if record.levelno > logging.INFO else None)


class _EscapedRecord(logging.LogRecord):
    def getMessage(self) -> str:
        return escape_controls(super().getMessage())


def escape_library_output() -> None:
    """Escape control characters in other libraries' logs and warnings, which bypass `err`."""
    logging.setLogRecordFactory(_EscapedRecord)
    plain = warnings.formatwarning
    warnings.formatwarning = lambda *given, **named: escape_controls(plain(*given, **named))


def workspace_folder(context: typer.Context, given: Path | None) -> Path:
    """Resolve `--workspace` (before or after the command), POCKETMT_WORKSPACE, or the cwd."""
    folder = given or context.obj or Path(os.environ.get("POCKETMT_WORKSPACE", ""))
    return user_path(folder).resolve()


def print_json(document: Any) -> None:
    """Print the command's JSON document, and note that an error must not print a second one."""
    global json_was_printed
    json_was_printed = True
    print(json_text(document))


def print_table(table: Table) -> None:
    """Print a table to standard output, wrapping long cells."""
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
