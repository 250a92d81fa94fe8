"""The flags that the commands which run a flow share, and what becomes of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from flows.cli.console import (
    workspace_folder,
)
from pocketmt.errors import DiskFull, Unreachable

CORPUS_HELP = "A file, folder, glob or URL, `starter` or `tatoeba`."
_CORPUS_FLAGS = (
    "dev", "test", "source", "target", "columns", "format", "encoding", "delimiter", "quoting",
    "sheet",
)  # fmt: skip

ConfigOption = Annotated[
    Path | None, typer.Option(help="Default: the workspace's pocketmt.yaml, if it has one.")
]
PresetOption = Annotated[str | None, typer.Option(help="smoke, laptop or full.")]
CorpusOption = Annotated[list[str] | None, typer.Option(help=f"{CORPUS_HELP} May be repeated.")]
DevOption = Annotated[str | None, typer.Option(help="Your own dev set.")]
TestOption = Annotated[str | None, typer.Option(help="Your own test set.")]
NewProjectOption = Annotated[str | None, typer.Option(help="Default: the language pair.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting, such as training.epochs=4."),
]


@contextmanager
def flow_arguments(context: typer.Context, flags: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Check the flags, connect to a server, and yield what to call the flow with."""
    from flows.server import connected
    from flows.settings import checked_settings, given
    from pocketmt.alerts import send_alert
    from pocketmt.config.loading import parse_assignments
    from pocketmt.config.locations import anchored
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
