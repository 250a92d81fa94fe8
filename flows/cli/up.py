"""`pocketmt up`, and the hidden commands that its helper processes run."""

import os
import shlex
import socket
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from flows.cli.console import JsonOption, WorkspaceOption, err, out, print_json, workspace_folder

service = typer.Typer()


def up(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(help="Beyond loopback, set your own password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 4200,
    schedule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FLOW=WHEN",
            help="For retrain, data-quality or ablation: a cron line in UTC, seconds, or off.",
        ),
    ] = None,
    late_minutes: Annotated[
        float, typer.Option(min=0, max=1e6, help="Alert when a run is this late to start.")
    ] = 15,
    join: Annotated[
        bool, typer.Option("--join", help="Start no server; use the one at PREFECT_API_URL.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the Prefect server, its dashboard, a worker and the schedules, until Ctrl-C."""
    from flows.serving.deployments import Deployments
    from flows.serving.presence import Presence
    from flows.serving.supervisor import Options, supervise
    from flows.settings import checked_settings
    from pocketmt.workspace import Workspace

    place = Workspace(workspace_folder(context, workspace))
    deployments = Deployments.of(place)
    deployments.reschedule(schedule or [])
    uses_starter = checked_settings(place, None, {}).uses_starter

    def announce(presence: Presence, secret: Path | None) -> None:
        if as_json:
            where = {"dashboard": presence.dashboard, "api": presence.api}
            print_json(where | {"password_file": secret and str(secret)})
            out.file.flush()
        else:
            out.print(f"Dashboard: {presence.dashboard}", style="bold")
            # Never the password itself: a service's output goes to a journal that others read.
            if secret:
                out.print(
                    f"Log in with the password that this prints: cat {shlex.quote(str(secret))}"
                )
            elif not join:
                out.print("Log in with the whole of PREFECT_SERVER_API_AUTH_STRING.")
        err.print(f"The deployments of {deployments.path} are registered. Ctrl-C stops it all.")
        if uses_starter:
            err.print(
                "Scheduled runs will use the starter corpus. Name yours in pocketmt.yaml, which "
                "`pocketmt init --corpus data/raw` writes.",
                style="yellow",
            )

    options = Options(host, port, join, timedelta(minutes=late_minutes))
    supervise(place, deployments, options, announce)


@service.command()
def server(descriptor: int, temporary: bool = False, any_host: bool = False) -> None:
    from flows.serving.processes import end_with_parent

    end_with_parent()
    from flows.serving.api import serve

    serve(socket.socket(fileno=descriptor), Path(os.environ["PREFECT_HOME"]), temporary, any_host)


@service.command()
def worker(pool: str) -> None:
    from flows.serving.processes import end_with_parent

    end_with_parent()
    from flows.serving.worker import work

    work(pool)


@service.command()
def flow_run() -> None:
    from flows.serving.worker import execute_flow_run

    execute_flow_run()
