"""Detecting runs that were killed or never started, since those cannot report themselves."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import DeploymentFilter, FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Completed, Crashed, Failed, State

from pocketmt.errors import InputError
from pocketmt.project.alerts import send_alert
from pocketmt.project.runs import read_runs
from pocketmt.project.workspace import Workspace
from pocketmt_cli.server.deployments import FLOWS, POOL
from pocketmt_prefect.sleep import SleepDetector
from pocketmt_prefect.up_state import ScheduledRun

log = logging.getLogger("pocketmt.up")

_UNFINISHED = ["PENDING", "RUNNING", "CANCELLING"]
_ENDED = ["COMPLETED", "FAILED", "CRASHED"]
# How long a live run may take to create its record, or to report its final state.
_GRACE = timedelta(minutes=10)
# The longest lease that Prefect grants.
_LEASE = timedelta(days=1)
_FINAL_STATES = {"completed": Completed, "cancelled": Cancelled, "crashed": Crashed}


@dataclass(frozen=True)
class _Record:
    """The fields of a run record that the watchdog reads."""

    status: str
    project: str | None = None
    finished: str | None = None
    error: str | None = None


# When the records cannot be read, assume that the run is alive rather than end it by mistake.
_UNREADABLE = _Record("running")


class Watchdog:
    """Reconciles the server's flow runs with the workspace's run records, and sends alerts."""

    def __init__(self, client: SyncPrefectClient, workspace: Workspace, late: timedelta) -> None:
        self._client, self._workspace, self._late = client, workspace, late
        self._names: dict[UUID, str] = {}
        self._sleep = SleepDetector(longest_gap=timedelta(minutes=1))

    def reap_dead_runs(self, worker_is_gone: bool = False) -> None:
        """Give a final state to runs whose process is dead, which frees their deployment's slot."""
        runs = self._read_runs(_UNFINISHED)
        self._sleep.tick()
        for run in runs:
            if final := self._final_state(run, worker_is_gone):
                self._client.set_flow_run_state(run.id, final, force=True)

    def extend_leases(self) -> None:
        """Renew live runs' leases for a day: this machine may sleep while the server does not."""
        for run in self._read_runs(["RUNNING"]):
            lease = run.state and run.state.state_details.deployment_concurrency_lease_id
            record = self._record(run)
            if lease and record and record is not _UNREADABLE and record.status == "running":
                with suppress(httpx.HTTPStatusError):  # The run has just ended.
                    self._client.renew_concurrency_lease(lease, _LEASE.total_seconds())

    def unfinished_runs(self) -> list[FlowRun]:
        """The unfinished runs in pocketmt's own work pool."""
        return [run for run in self._read_runs(_UNFINISHED) if run.work_pool_name == POOL]

    def cancel(self, runs: list[FlowRun]) -> None:
        """Mark runs that `up` itself stopped as cancelled, so that they raise no crash alert."""
        for run in runs:
            state = self._client.read_flow_run(run.id).state
            alive = (record := self._record(run)) and record.status == "running"
            if state and not alive and (state.is_crashed() or not state.is_final()):
                final: State[None] = Cancelled(message="`pocketmt up` was stopped.")
                self._client.set_flow_run_state(run.id, final, force=True)

    def report_crashes(self) -> list[ScheduledRun]:
        """Alert on new crashes. Returns each deployment's latest run, if it died with no record."""
        crashes = self._read_runs(["CRASHED"], latest_first=True)
        for run in crashes:
            if run.state and _alert_tag(run, "crashed") not in run.tags:
                self._report_crash(run, run.state)
        latest = {run.deployment_id: run for run in reversed(crashes) if run.deployment_id}
        standing = filter(self._ended_last, latest.values())
        return [self._describe(run) for run in standing if not self._record(run)]

    def report_late(self) -> tuple[list[ScheduledRun], list[ScheduledRun]]:
        """Alert on late runs. Returns each deployment's next run, and the late runs."""
        upcoming: dict[UUID | None, ScheduledRun] = {}
        late = []
        for run in self._scheduled_runs():
            due = self._describe(run)
            if _now() - _due_time(run) <= self._late:
                upcoming.setdefault(run.deployment_id, due)
                continue
            late.append(due)
            self._alert(
                run,
                "late",
                f"{due.deployment} is late: it was due at {due.time} and has not started. The "
                f"previous run is still going, or no worker serves the pool {run.work_pool_name}.",
            )
        return list(upcoming.values()), late

    def _ended_last(self, run: FlowRun) -> bool:
        """Whether no later run of its deployment has ended. False if the deployment is gone."""
        own = DeploymentFilter.model_validate({"id": {"any_": [run.deployment_id]}})
        ended = self._read_runs(_ENDED, latest_first=True, limit=1, deployment_filter=own)
        return [each.id for each in ended] == [run.id]

    def _scheduled_runs(self) -> list[FlowRun]:
        """Every page, or one project's frequent runs would hide another's next."""
        runs: list[FlowRun] = []
        while page := self._read_runs(["SCHEDULED"], offset=len(runs)):
            runs += page
        return runs

    def _final_state(self, run: FlowRun, worker_is_gone: bool) -> State[Any] | None:
        """The state to force on an unfinished run, or None to leave it alone."""
        record = self._record(run)
        orphaned = worker_is_gone and run.work_pool_name == POOL
        if record is None:
            stale = (
                run.work_pool_name == POOL
                and run.state
                and self._is_past_grace(run.state.timestamp)
            )
            return (
                Crashed(message="Its process died during start-up.") if orphaned or stale else None
            )
        if record.status == "running":
            return None
        if record.status == "crashed" and run.state and run.state.is_cancelling():
            return Cancelled()
        finished = record.finished
        if finished and not orphaned and not self._is_past_grace(datetime.fromisoformat(finished)):
            return None
        return _FINAL_STATES.get(record.status, Failed)(message=record.error)

    def _is_past_grace(self, moment: datetime) -> bool:
        return _now() - max(moment, self._sleep.woke) > _GRACE

    def _report_crash(self, run: FlowRun, state: State) -> None:
        record = self._record(run)
        if record and record.status == "cancelled" and not run.deployment_id:
            # Prefect records Ctrl-C as a crash.
            self._client.set_flow_run_state(run.id, Cancelled(message=record.error), force=True)
        elif record and record.status == "failed":
            # The run could not reach the server, and has already sent its own alert.
            self._client.set_flow_run_state(run.id, Failed(message=record.error), force=True)
        else:
            self._alert(run, "crashed", f"{self._name(run)} crashed. {state.message}")

    def _alert(self, run: FlowRun, event: str, message: str) -> None:
        """Send at most one alert per attempt and event. A tag on the run survives restarts."""
        if (tag := _alert_tag(run, event)) not in run.tags:
            self._client.update_flow_run(run.id, tags=[*run.tags, tag])
            record = self._record(run)
            project = (record and record.project) or _project(run) or str(self._workspace.root)
            log.warning("%s", message)
            send_alert(event, project, message)

    def _record(self, run: FlowRun) -> _Record | None:
        """The record of the run's current attempt. The dashboard's Retry reuses the run's id."""
        named = run.parameters.get("workspace")
        try:
            records = read_runs(Workspace(Path(named).expanduser()) if named else self._workspace)
        except (InputError, OSError):
            return _UNREADABLE
        own = [
            _Record(each["status"], each["project"], each.get("finished"), each.get("error"))
            for each in records
            if each["flow_run"] == str(run.id)
        ]
        if own and own[-1].status == "running":
            return own[-1]
        attempt = run.run_count + bool(run.state and run.state.is_pending())
        return own[-1] if len(own) >= max(attempt, 1) else None

    def _read_runs(
        self, states: list[str], latest_first: bool = False, **options: Any
    ) -> list[FlowRun]:
        return self._client.read_flow_runs(
            flow_filter=FlowFilter.model_validate({"name": {"any_": list(FLOWS.values())}}),
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": states}}}),
            sort=FlowRunSort(f"EXPECTED_START_TIME_{'DESC' if latest_first else 'ASC'}"),
            **options,
        )

    def _describe(self, run: FlowRun) -> ScheduledRun:
        time = _due_time(run).astimezone(UTC).isoformat(timespec="seconds")
        return ScheduledRun(deployment=self._name(run), time=time, project=_project(run))

    def _name(self, run: FlowRun) -> str:
        key = run.deployment_id or run.flow_id
        if key not in self._names:
            name = self._client.read_flow(run.flow_id).name
            if run.deployment_id:
                with suppress(ObjectNotFound):  # Its project was removed.
                    name += f"/{self._client.read_deployment(run.deployment_id).name}"
            self._names[key] = name
        return self._names[key]


def _project(run: FlowRun) -> str | None:
    named = run.parameters.get("project")
    return str(named) if named else None


def _alert_tag(run: FlowRun, event: str) -> str:
    return f"alerted-{event}" + (f"-{run.run_count}" if run.run_count > 1 else "")


def _due_time(run: FlowRun) -> datetime:
    """When this attempt was due. A retried run keeps its first attempt's expected start time."""
    retry = run.next_scheduled_start_time if run.run_count else None
    return retry or run.expected_start_time or _now()


def _now() -> datetime:
    return datetime.now(UTC)
