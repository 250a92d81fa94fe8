"""What every flow does around its stages: keep run.json, log progress and send alerts."""

import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Unpack

from prefect import get_client
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from flows.settings import flow_workspace, load_checked_settings
from pocketmt.config.loading import Flat
from pocketmt.config.settings import Settings
from pocketmt.errors import PocketMTError
from pocketmt.project.alerts import send_alert
from pocketmt.project.runs import ALIVE_LOCK, FORMAT_VERSION, RECORD
from pocketmt.project.turns import training_turn
from pocketmt.project.workspace import Workspace
from pocketmt.reports.run.record import RunRecord, StageEntry, StageStatus
from pocketmt.storage.files import full_disk_explained, value_digest, write_json
from pocketmt.storage.locks import locked
from pocketmt.system.redaction import redact
from pocketmt_prefect import dashboard
from pocketmt_prefect.liveness import ServerLostInterrupt, exit_if_server_lost, uninterrupted
from tasks.caching import Job, R, Result, Stage

log = logging.getLogger("pocketmt.run")


class Run:
    """One run of a flow: its settings, its folder, and the record that it keeps in run.json."""

    def __init__(self, flow: str, workspace: Workspace) -> None:
        started = datetime.now(UTC)
        self.workspace = workspace
        self.stages: set[Stage] = set()
        self.code: set[str] = set()
        """The digests of all code that its stages run, for the lineage."""
        self.folder = workspace.runs / f"{started:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"
        self.record: RunRecord = {
            "format_version": FORMAT_VERSION,
            "flow": flow,
            "flow_run": flow_run.get_id(),
            "project": None,
            "status": "running",
            "started": started.isoformat(),
            "stages": {},
            "cache": [],
        }

    def configure(self, settings: Settings) -> None:
        """Set the settings and the project, and name the run in the dashboard."""
        self.settings = settings
        self.project = self.workspace.project(settings.project_name)
        self.note(project=self.project.name, settings=redact(settings.model_dump(mode="json")))
        name = f"{self.record['flow']} {self.project.name} {datetime.now():%Y-%m-%d %H:%M}"
        with get_client(sync_client=True) as client:
            client.set_flow_run_name(uuid.UUID(self.record["flow_run"]), name)
        if settings.preset:
            log.info("Project %s, preset %s.", self.project.name, settings.preset)

    def note(self, **values: Unpack[RunRecord]) -> None:
        """Add keys to the record, or replace them, and save it."""
        self.record.update(values)
        write_json(self.folder / RECORD, self.record)

    def show(self, topic: str, markdown: str) -> None:
        """Publish Markdown to the dashboard, as the project's artifact on `topic`."""
        dashboard.show(self.project.name, topic, markdown)

    def job(self, stage: Stage[R], label: str, **arguments: Any) -> Job[R]:
        """Bind a stage to its arguments, without running it."""
        job = Job(self.workspace.cache, stage, label, arguments)
        self.stages.add(stage)
        self.code.add(value_digest(job.code))
        self.record["cache"].append(f"{stage.name}/{job.folder.name}")
        if stage.needs_tensorflow:
            self.note()  # Now, so that `clean` keeps the checkpoint of a killed training.
        return job

    def stage(self, stage: Stage[R], /, **arguments: Any) -> Result[R]:
        """Run a stage, or take its result from the cache, and record its status and time."""
        with self.timed(stage.name) as results:
            results.append(self.job(stage, stage.name, **arguments).run())
        return results[0]

    @contextmanager
    def timed(self, name: str) -> Iterator[list[Result]]:
        """Record a block as the stage `name`. Add the results of its jobs to the list.

        The stage counts as cached if there is at least one result, and all of them are cached.
        """
        log.info("%s", name, extra={"heading": True})
        self._set_stage(name, "running", 0)
        started = time.monotonic()
        status: StageStatus = "failed"
        results: list[Result] = []
        try:
            yield results
            status = "cached" if results and all(each.cached for each in results) else "ran"
        finally:
            self.record["stages"][name] = _stage_entry(status, time.monotonic() - started)
        self.note()
        seconds = self.record["stages"][name]["seconds"]
        log.info("%s %s.", name, f"took {seconds:.0f} s" if status == "ran" else "was cached")

    def training_turn(self) -> AbstractContextManager[None]:
        """Wait until this machine has room for one more run that trains."""
        return training_turn(self.workspace, self.settings.cluster.trainings)

    def skip(self, name: str) -> None:
        """Record a stage as skipped."""
        self._set_stage(name, "skipped", 0)

    def _set_stage(self, name: str, status: StageStatus, seconds: float) -> None:
        self.note(stages=self.record["stages"] | {name: _stage_entry(status, seconds)})


@contextmanager
def recorded_run(
    flow: str, workspace: str | None, config: str | None, overrides: Flat
) -> Iterator[Run]:
    """Start a run with the given settings. Record how it ends, and send an alert if it fails."""
    with unconfigured_run(flow, workspace) as run:
        name, listed = overrides.get("project"), run.workspace.listed_projects()
        # Known now, so that wrong settings are this project's failure. A mistyped name is nobody's.
        if name in (*listed, *(project.name for project in run.workspace.projects())):
            run.record["project"] = name
        if config and name not in listed:
            run.record["config"] = config
        run.configure(load_checked_settings(run.workspace, config, overrides))
        yield run


@contextmanager
def unconfigured_run(flow: str, workspace: str | None) -> Iterator[Run]:
    """Like `recorded_run`, for a flow that reads no config file and calls `configure` itself."""
    run = Run(flow, flow_workspace(workspace))
    with (
        exit_if_server_lost(),
        _log_to_dashboard(),
        _record_outcome(run),
        run.workspace.using_cache(),
    ):
        yield run


@contextmanager
def _record_outcome(run: Run) -> Iterator[None]:
    with ExitStack() as alive:
        try:
            with full_disk_explained(run.workspace.root):
                alive.enter_context(locked(run.folder / ALIVE_LOCK, "the run's own lock"))
                yield
                run.note(status="completed", finished=_now())
        except Exception as error:
            with uninterrupted():
                _record_failure(run, error)
            raise
        except ServerLostInterrupt as abandoned:
            with uninterrupted():
                _record_failure(run, abandoned.error)
            raise
        except BaseException:
            run.note(status="cancelled", finished=_now(), error="The run was interrupted.")
            raise


def _record_failure(run: Run, error: Exception) -> None:
    if isinstance(error, PocketMTError):
        outcome, message = error.outcome, str(error)
    else:
        outcome, message = "failed", f"{type(error).__name__}: {error}"
    # On a full disk the record cannot be written, but the alert must still go out.
    with suppress(OSError):
        run.note(status=outcome, finished=_now(), error=redact(message))
    if isinstance(error, PocketMTError):
        error.record = dict(run.record)
    project = run.record["project"] or str(run.workspace.root)
    send_alert(outcome, project, f"{run.record['flow']} {outcome}. {message}")


@contextmanager
def _log_to_dashboard() -> Iterator[None]:
    logger, handler = logging.getLogger("pocketmt"), APILogHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _stage_entry(status: StageStatus, seconds: float) -> StageEntry:
    return {"status": status, "seconds": round(seconds, 1)}


def _now() -> str:
    return datetime.now(UTC).isoformat()
