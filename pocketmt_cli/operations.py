"""`up` and `status`, and the hidden commands that the processes of `up` run."""

from __future__ import annotations

import os
import shlex
import socket
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt_cli.console import JsonOption, WorkspaceOption, err, out, print_json, workspace_folder

if TYPE_CHECKING:
    from pocketmt_cli.server.health import CurrentRelease, Health, LastRun, Problem, ProjectHealth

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
            help="For retrain, data-quality or ablation, in every project: a cron line in UTC, "
            "seconds, or off.",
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
    from flows.settings import load_checked_settings
    from pocketmt.project.workspace import Workspace
    from pocketmt_cli.server.registrar import Registrar
    from pocketmt_cli.server.supervisor import Options, supervise
    from pocketmt_prefect.up_state import UpState

    place = Workspace(workspace_folder(context, workspace))
    registrar, listed = Registrar(place, schedule or []), place.listed_projects()
    uses_starter = not listed and load_checked_settings(place, None, {}).uses_starter

    def announce(state: UpState, secret: Path | None) -> None:
        if as_json:
            where = {"dashboard": state.dashboard, "api": state.api}
            print_json(where | {"password_file": secret and str(secret)})
            out.file.flush()
        else:
            out.print(f"Dashboard: {state.dashboard}", style="bold")
            # Never the password itself: a service's output goes to a journal that others read.
            if secret:
                out.print(
                    f"Log in with the password that this prints: cat {shlex.quote(str(secret))}"
                )
            elif not join:
                out.print("Log in with the whole of PREFECT_SERVER_API_AUTH_STRING.")
        path, whose = registrar.deployments.path, f" for {', '.join(listed)}" if listed else ""
        err.print(f"The deployments of {path} are registered{whose}. Ctrl-C stops it all.")
        if uses_starter:
            err.print(
                "Scheduled runs will use the starter corpus. Name yours in pocketmt.yaml, which "
                "`pocketmt init --corpus data/raw` writes.",
                style="yellow",
            )

    options = Options(host, port, join, timedelta(minutes=late_minutes))
    supervise(place, registrar, options, announce)


@service.command()
def server(descriptor: int, temporary: bool = False, any_host: bool = False) -> None:
    """Serve Prefect's API on an inherited socket."""
    from pocketmt_prefect.processes import end_with_parent

    end_with_parent()
    from pocketmt_cli.server.api import serve

    serve(socket.socket(fileno=descriptor), Path(os.environ["PREFECT_HOME"]), temporary, any_host)


@service.command()
def worker(pool: str) -> None:
    """Run the flows that are scheduled on a work pool."""
    from pocketmt_prefect.processes import end_with_parent

    end_with_parent()
    from pocketmt_cli.server.worker import work

    work(pool)


@service.command()
def flow_run() -> None:
    """Run the one flow that the worker started this process for."""
    from pocketmt_cli.server.worker import execute_flow_run

    execute_flow_run()


def status(
    context: typer.Context,
    project: Annotated[str | None, typer.Option(help="Report on this project alone.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with status 1 if anything is wrong.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Each project's last run, next run and current release, and anything that is wrong."""
    from pocketmt.project.workspace import Workspace
    from pocketmt_cli.server.health import health

    report = health(Workspace(workspace_folder(context, workspace)), project)
    if as_json:
        print_json(report)
    else:
        _print(report)
    if check and not report["ok"]:
        raise typer.Exit(1)


def _print(report: Health) -> None:
    for each in report["projects"]:
        out.print(each["project"], style="bold")
        _print_project(each)
        _print_problems(each["problems"])
        out.print()
    if not report["projects"]:
        _print_project(report)
    out.print(f"{'Dashboard':<11}{report['dashboard'] or 'not running; `pocketmt up` starts it'}\n")
    shown = [problem for each in report["projects"] for problem in each["problems"]]
    _print_problems([problem for problem in report["problems"] if problem not in shown])
    if report["ok"]:
        out.print("Nothing is wrong.")
    elif failing := [str(each["project"]) for each in report["projects"] if not each["ok"]]:
        out.print(f"Needs attention: {', '.join(failing)}.", style="red")


def _print_project(report: ProjectHealth) -> None:
    upcoming = [f"{due['deployment']}, {_local(due['time'])}" for due in report["upcoming"]]
    lines = {
        "Last run": _last_run(report["last_run"]),
        "Next run": "; then ".join(upcoming) or "none is scheduled",
        "Release": _release(report["project"], report["release"]),
    }
    for label, text in lines.items():
        out.print(f"{label:<11}{text}")


def _print_problems(problems: list[Problem]) -> None:
    for problem in problems:
        out.print(f"{problem['kind'].capitalize():<11}{problem['message']}", style="red")


def _last_run(run: LastRun | None) -> str:
    if not run:
        return "none yet"
    name = " of ".join(filter(None, [run["flow"], run["project"]]))
    stage = f" in {run['stage']}" if run["stage"] else ""
    return f"{name}, started {_local(run['started'])}: {run['status']}{stage}"


def _release(project: str | None, release: CurrentRelease | None) -> str:
    if not release:
        return "none yet"
    return (
        f"{release['version']} of {project}, dev chrF {release['dev_chrf']:.1f}, {release['path']}"
    )


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%a %Y-%m-%d %H:%M %Z}"
