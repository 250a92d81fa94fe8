"""The commands, and the one place where a failure becomes a message and an exit status."""

import io
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import pocketmt
from pocketmt.errors import InputError, PocketMTError
from pocketmt.system.redaction import redact
from pocketmt_cli import console, embeddings, operations, pipeline, releases, translate, workspace
from pocketmt_cli.console import ProgressHandler, WorkspaceOption, err, print_json
from pocketmt_cli.evaluate import evaluate
from pocketmt_cli.experiments import ablate, compare
from pocketmt_cli.operations import status
from pocketmt_cli.package import package
from pocketmt_cli.preview import preview, text
from pocketmt_cli.releases import verify


@contextmanager
def _escape_usage_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Typer does not export the class of its usage errors.
        if hasattr(error, "format_message"):
            message = console.escape_controls(error.format_message())
            error.format_message = lambda: message
        raise


class _Commands(TyperGroup):
    """Escapes Typer's usage errors, which quote arguments such as file names from a glob."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _escape_usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _escape_usage_errors():
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Commands,
    help="Turn a parallel corpus into a small offline translator for iOS.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for command in (
    pipeline.run,
    preview,
    pipeline.check,
    ablate,
    compare,
    translate.translate,
    evaluate,
    text,
    verify,
    package,
    operations.up,
    status,
    workspace.init,
    workspace.clean,
):
    app.command()(command)
app.add_typer(releases.app, name="releases")
app.add_typer(embeddings.app, name="embeddings")
app.add_typer(operations.service, name="service", hidden=True)


def _print_version(asked: bool) -> None:
    if asked:
        print(pocketmt.__version__)
        raise typer.Exit


@app.callback()
def _common(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = workspace


def main() -> None:
    """Run the command line. An expected failure prints one message, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Input is read as UTF-8 in any locale too.
    console.escape_library_output()
    logger = logging.getLogger("pocketmt")
    logger.setLevel(logging.INFO)
    logger.addHandler(ProgressHandler())
    logger.propagate = False
    try:
        app(prog_name="pocketmt")
    except PocketMTError as error:
        _fail(error)
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            _fail(InputError(f"{error.filename} cannot be used: {error.strerror}."))
        err.print(traceback.format_exc(), end="")  # Python itself would not escape it.
        sys.exit(1)


def _fail(error: PocketMTError) -> None:
    message = redact(str(error))
    err.print(f"Error: {message}", style="red")
    if "--json" in sys.argv and not console.json_was_printed:
        print_json({"status": error.outcome, **(error.record or {}), "error": message})
    sys.exit(error.exit_status)
