"""What `pocketmt status` knows. It reads only files, so it is quick and needs no server."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from pocketmt.config.loading import load_settings
from pocketmt.config.projects import ConfigFile
from pocketmt.errors import Damaged, InputError
from pocketmt.project.runs import PastRun, read_runs
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.project.workspace import Project, Workspace
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.release.shared_destinations import require_own_destinations
from pocketmt.storage.files import RESTORE
from pocketmt_prefect.up_state import ScheduledRun, UpState, is_up, read_up_state

_BAD_ENDINGS = ("failed", "blocked", "rejected", "crashed")


class Problem(TypedDict):
    """Something that needs a person. The runbook has a row for each kind."""

    kind: str
    message: str
    project: str | None
    """None if it is the whole workspace's."""


class LastRun(TypedDict):
    """The newest run, and the stage that it is in if it is still going."""

    flow: str
    project: str | None
    status: str
    started: str
    finished: str | None
    error: str | None
    report: str | None
    stage: str | None


class CurrentRelease(TypedDict):
    """The release that is in use."""

    version: int
    created: str
    path: str
    dev_chrf: float
    held: bool


class ProjectHealth(TypedDict):
    """One project's runs, release and problems."""

    ok: bool
    project: str | None
    last_run: LastRun | None
    next_run: dict[str, str] | None
    upcoming: list[dict[str, str]]
    release: CurrentRelease | None
    problems: list[Problem]


class Health(ProjectHealth):
    """The output of `pocketmt status --json`: the same for the workspace as a whole."""

    dashboard: str | None
    projects: list[ProjectHealth]
    """Those that pocketmt.yaml lists."""


def health(workspace: Workspace, project: str | None) -> Health:
    """The runs, releases and problems of one project, or with none named, of the workspace."""
    if not workspace.root.is_dir():
        raise InputError(f"{workspace.root} is not a folder. Check --workspace.")
    problems: list[Problem] = []
    runs: list[PastRun] = []
    listed = _listed_projects(workspace, problems)
    with _noted(problems, "damaged", None):
        runs = read_runs(workspace)
    folders = workspace.projects()
    if project:
        if project not in listed:
            workspace.existing_project(project)
        listed = [project] if project in listed else []
        runs = [run for run in runs if run["project"] == project]
        folders = [each for each in folders if each.name == project]
    elif listed:
        # A removed project can never run again to clear its problems.
        in_use = {None, *listed, *(run["project"] for run in runs if run.get("config"))}
        runs = [run for run in runs if run["project"] in in_use]
        folders = [each for each in folders if each.name in in_use]

    if not any(each["kind"] == "settings" for each in problems):
        for name in listed:
            with _noted(problems, "settings", name):
                settings = load_settings(workspace.config, {"project": name}, workspace.root)
                require_own_destinations(workspace, settings)
    problems += _run_problems(runs)
    releases = {each.name: _check_project(each, problems) for each in folders}
    state, up = read_up_state(workspace), is_up(workspace)
    problems += [each for each in _serving_problems(state, up) if each not in problems]
    upcoming = state.next if state and up else []
    if project:
        problems = [each for each in problems if each["project"] in (project, None)]
        upcoming = [due for due in upcoming if due.project in (project, None)]

    main = project or workspace.last_project()
    return {
        **_summary(main, runs, upcoming, releases.get(main or ""), problems),
        "dashboard": state.dashboard if state and up else None,
        "projects": [
            _summary(
                name,
                [run for run in runs if run["project"] == name],
                [due for due in upcoming if due.project == name],
                releases.get(name),
                [each for each in problems if each["project"] == name],
            )
            for name in listed
        ],
    }


def _listed_projects(workspace: Workspace, problems: list[Problem]) -> list[str]:
    """Those in pocketmt.yaml or, if its list cannot be read, those that have a folder."""
    with _noted(problems, "settings", None):
        if workspace.config:
            ConfigFile.read(workspace.config)
    try:
        return workspace.listed_projects()
    except InputError:
        return [each.name for each in workspace.projects()]


def _summary(
    project: str | None,
    runs: list[PastRun],
    upcoming: list[ScheduledRun],
    release: CurrentRelease | None,
    problems: list[Problem],
) -> ProjectHealth:
    times = [due.model_dump(exclude_none=True) for due in upcoming]
    return {
        "ok": not problems,
        "project": project,
        "last_run": _run(runs[-1]) if runs else None,
        "next_run": times[0] if times else None,
        "upcoming": times,
        "release": release,
        "problems": problems,
    }


def _check_project(project: Project, problems: list[Problem]) -> CurrentRelease | None:
    """Add what is wrong with its files to `problems`, and return its current release."""
    registry, current = Registry(project), None
    for check in (registry.stored_pointers, SnapshotStore(project).check, registry.releases):
        with _noted(problems, "damaged", project.name):
            check()
    with _noted(problems, "damaged", project.name):
        if release := registry.current():
            current = _release(release, registry.pointers().held)
            problems += _release_problems(registry, release)
            release.check_tables()
            release.check_model()
            if not zipfile.is_zipfile(release.archive):
                raise Damaged(f"{release.archive} is missing or damaged. {RESTORE}")
    return current


@contextmanager
def _noted(problems: list[Problem], kind: str, project: str | None) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        if (problem := _problem(kind, str(error), project)) not in problems:
            problems.append(problem)


def _run(record: PastRun) -> LastRun:
    going = (name for name, stage in record["stages"].items() if stage["status"] == "running")
    return {
        "flow": record["flow"],
        "project": record["project"],
        "status": record["status"],
        "started": record["started"],
        "finished": record.get("finished"),
        "error": record.get("error"),
        "report": record.get("report"),
        "stage": next(going, None),
    }


def _release(release: Release, held: bool) -> CurrentRelease:
    record = release.record
    return {
        "version": record.version,
        "created": record.created,
        "path": str(release.bundle),
        "dev_chrf": record.metrics["dev"]["chrf"],
        "held": held,
    }


def _run_problems(runs: list[PastRun]) -> Iterator[Problem]:
    """A failure stands until the same flow completes for the same project."""
    latest: dict[tuple[str, str | None], PastRun] = {}
    for run in runs:
        if run["status"] in ("completed", *_BAD_ENDINGS):
            # One that failed before it knew its project is answered by any later run of its flow.
            latest.pop((run["flow"], None), None)
            if (run["flow"], run["status"]) == ("retrain", "completed"):
                latest.pop(("data-quality", run["project"]), None)
            latest[run["flow"], run["project"]] = run
    for run in latest.values():
        if run["status"] in _BAD_ENDINGS:
            name = " of ".join(filter(None, [run["flow"], run["project"]]))
            yield _problem(run["status"], f"The last {name}: {run.get('error')}", run["project"])


def _release_problems(registry: Registry, release: Release) -> Iterator[Problem]:
    project = registry.project.name
    name = f"Release {release.version} of {project}"
    if registry.pointers().held:
        yield _problem(
            "held",
            f"{name} is held after a rollback. Runs promote nothing until "
            "`pocketmt releases promote` is used.",
            project,
        )
    if faults := release.bundle_damage():
        listed = "; ".join(f"{file} {fault}" for file, fault in list(faults.items())[:3])
        yield _problem("damaged", f"{name}: {listed}. Restore it from {release.archive}.", project)


def _serving_problems(state: UpState | None, up: bool) -> Iterator[Problem]:
    """Where `up` has never run, nothing was meant to be scheduled."""
    if state is None:
        return
    if not up:
        missed = "".join(f" {due.deployment} was set for {due.time}." for due in state.next)
        yield _problem("no server", f"`pocketmt up` is not running, so nothing will run.{missed}")
        return
    if not state.answering:
        yield _problem("no server", f"The server at {state.dashboard} is not answering.")
    elif not state.worker:
        yield _problem("no worker", "The worker has died. See .prefect/worker.log.")
    for fault in state.faults:
        yield _problem("settings", fault.message, fault.project)
    for due in state.late:
        yield _problem(
            "late", f"{due.deployment} was due at {due.time} and has not started.", due.project
        )
    for due in state.crashed:
        yield _problem(
            "crashed", f"{due.deployment} died as it started. See .prefect/worker.log.", due.project
        )


def _problem(kind: str, message: str, project: str | None = None) -> Problem:
    return {"kind": kind, "message": message, "project": project}
