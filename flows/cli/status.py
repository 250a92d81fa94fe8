"""`pocketmt status`"""

from datetime import datetime
from typing import Annotated

import typer

from flows.cli.console import JsonOption, WorkspaceOption, out, print_json, workspace_folder
from pocketmt.store import Summary


def status(
    context: typer.Context,
    project: Annotated[str | None, typer.Option(help="Report on this project alone.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with status 1 if anything is wrong.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """The last run, the next one, the current release, and anything that is wrong."""
    from flows.serving.health import health
    from pocketmt.workspace import Workspace

    report = health(Workspace(workspace_folder(context, workspace)), project)
    if as_json:
        print_json(report)
    else:
        _print(report)
    if check and not report["ok"]:
        raise typer.Exit(1)


def _print(report: Summary) -> None:
    upcoming = [f"{due['deployment']}, {_local(due['time'])}" for due in report["upcoming"]]
    lines = {
        "Last run": _last_run(report["last_run"]),
        "Next run": "; then ".join(upcoming) or "none is scheduled",
        "Release": _release(report["project"], report["release"]),
        "Dashboard": report["dashboard"] or "not running; `pocketmt up` starts it",
    }
    for label, text in lines.items():
        out.print(f"{label:<11}{text}")
    out.print()
    for problem in report["problems"]:
        out.print(f"{problem['kind'].capitalize():<11}{problem['message']}", style="red")
    if report["ok"]:
        out.print("Nothing is wrong.")


def _last_run(run: Summary | None) -> str:
    if not run:
        return "none yet"
    name = " of ".join(filter(None, [run["flow"], run["project"]]))
    stage = f" in {run['stage']}" if run["stage"] else ""
    return f"{name}, started {_local(run['started'])}: {run['status']}{stage}"


def _release(project: str | None, release: Summary | None) -> str:
    if not release:
        return "none yet"
    return (
        f"{release['version']} of {project}, dev chrF {release['dev_chrf']:.1f}, {release['path']}"
    )


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%a %Y-%m-%d %H:%M %Z}"
