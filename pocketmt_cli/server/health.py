"""What `pocketmt status` knows. It reads only files, so it is quick and needs no server."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from pocketmt.errors import Damaged, InputError
from pocketmt.project.runs import PastRun, read_runs
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.project.workspace import Workspace
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.storage.files import RESTORE
from pocketmt_prefect.up_state import UpState, is_up, read_up_state

_BAD_ENDINGS = ("failed", "blocked", "rejected", "crashed")


class Problem(TypedDict):
    """Something that needs a person. The runbook has a row for each kind."""

    kind: str
    message: str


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


class Health(TypedDict):
    """The output of `pocketmt status --json`."""

    ok: bool
    project: str | None
    last_run: LastRun | None
    next_run: dict[str, str] | None
    upcoming: list[dict[str, str]]
    release: CurrentRelease | None
    dashboard: str | None
    problems: list[Problem]


def health(workspace: Workspace, project: str | None) -> Health:
    """The runs, releases and problems of one project, or with none named, of the workspace."""
    if not workspace.root.is_dir():
        raise InputError(f"{workspace.root} is not a folder. Check --workspace.")
    projects = [workspace.existing_project(project)] if project else workspace.projects()
    problems: list[Problem] = []
    runs: list[PastRun] = []
    with _damage_noted(problems):
        runs = [run for run in read_runs(workspace) if not project or run["project"] == project]
    problems += _run_problems(runs)

    releases = {}
    for each in projects:
        registry = Registry(each)
        for check in (registry.stored_pointers, SnapshotStore(each).check, registry.releases):
            with _damage_noted(problems):
                check()
        with _damage_noted(problems):
            if release := registry.current():
                releases[each.name] = _release(release, registry.pointers().held)
                problems += _release_problems(registry, release)
                release.check_tables()
                release.check_model()
                if not zipfile.is_zipfile(release.archive):
                    raise Damaged(f"{release.archive} is missing or damaged. {RESTORE}")

    state, up = read_up_state(workspace), is_up(workspace)
    problems += _serving_problems(state, up)
    upcoming = [due.model_dump() for due in state.next] if state and up else []
    name = project or workspace.last_project()
    return {
        "ok": not problems,
        "project": name,
        "last_run": _run(runs[-1]) if runs else None,
        "next_run": upcoming[0] if upcoming else None,
        "upcoming": upcoming,
        "release": releases.get(name or ""),
        "dashboard": state.dashboard if state and up else None,
        "problems": problems,
    }


@contextmanager
def _damage_noted(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        if (problem := _problem("damaged", str(error))) not in problems:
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
            yield _problem(run["status"], f"The last {name}: {run.get('error')}")


def _release_problems(registry: Registry, release: Release) -> Iterator[Problem]:
    name = f"Release {release.version} of {registry.project.name}"
    if registry.pointers().held:
        yield _problem(
            "held",
            f"{name} is held after a rollback. Runs promote nothing until "
            "`pocketmt releases promote` is used.",
        )
    if faults := release.bundle_damage():
        listed = "; ".join(f"{file} {fault}" for file, fault in list(faults.items())[:3])
        yield _problem("damaged", f"{name}: {listed}. Restore it from {release.archive}.")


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
    for due in state.late:
        yield _problem("late", f"{due.deployment} was due at {due.time} and has not started.")
    for due in state.crashed:
        yield _problem("crashed", f"{due.deployment} died as it started. See .prefect/worker.log.")


def _problem(kind: str, message: str) -> Problem:
    return {"kind": kind, "message": message}
