"""A run that is killed, or never starts, cannot report itself. This does it from outside."""

import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Completed, Crashed, Failed, State

from pocketmt.errors import InputError
from pocketmt.project.alerts import send_alert
from pocketmt.project.runs import read_runs
from pocketmt.project.workspace import Workspace
from pocketmt.storage.files import Summary
from pocketmt_cli.server.deployments import FLOWS, POOL
from pocketmt_prefect.presence import Due
from pocketmt_prefect.sleep import WakeClock

log = logging.getLogger("pocketmt.up")

_UNDER_WAY = ["PENDING", "RUNNING", "CANCELLING"]
# How long a live run may take to begin its record, or to tell the server how it ended.
_GRACE = timedelta(minutes=10)
# The most that Prefect grants.
_LEASE = timedelta(days=1)
_ENDINGS = {"completed": Completed, "cancelled": Cancelled, "crashed": Crashed}


class Watchdog:
    def __init__(self, client: SyncPrefectClient, workspace: Workspace, late: timedelta) -> None:
        self._client, self._workspace, self._late = client, workspace, late
        self._names: dict[Any, str] = {}
        self._clock = WakeClock(longest_gap=timedelta(minutes=1))

    def settle(self, worker_is_gone: bool = False) -> None:
        """End the runs whose process is dead. That frees their deployment's slot."""
        runs = self._runs(_UNDER_WAY)
        self._clock.tick()
        for run in runs:
            if ending := self._ending(run, worker_is_gone):
                self._client.set_flow_run_state(run.id, ending, force=True)

    def extend_leases(self) -> None:
        """Let live runs keep their slots while this machine sleeps and a remote server does not."""
        for run in self._runs(["RUNNING"]):
            lease = run.state and run.state.state_details.deployment_concurrency_lease_id
            record = self._record(run) or {}
            if lease and record.get("flow_run") and record["status"] == "running":
                with suppress(httpx.HTTPStatusError):  # The run has just ended.
                    self._client.renew_concurrency_lease(lease, _LEASE.total_seconds())

    def under_way_here(self) -> list[FlowRun]:
        return [run for run in self._runs(_UNDER_WAY) if run.work_pool_name == POOL]

    def cancel(self, runs: list[FlowRun]) -> None:
        """For runs that we stopped ourselves, which are no cause for alarm."""
        for run in runs:
            state = self._client.read_flow_run(run.id).state
            alive = (record := self._record(run)) and record["status"] == "running"
            if state and not alive and (state.is_crashed() or not state.is_final()):
                ending: State[None] = Cancelled(message="`pocketmt up` was stopped.")
                self._client.set_flow_run_state(run.id, ending, force=True)

    def report_crashes(self) -> list[Due]:
        """Returns the deployments whose latest run crashed without leaving a record."""
        for run in self._runs(["CRASHED"], latest_first=True):
            if run.state and _tag(run, "crashed") not in run.tags:
                self._report_crash(run, run.state)
        ended = self._runs(["COMPLETED", "FAILED", "CRASHED"], latest_first=True, limit=20)
        latest = {run.deployment_id: run for run in reversed(ended) if run.deployment_id}
        crashed = [run for run in latest.values() if run.state and run.state.is_crashed()]
        return [self._due(run) for run in crashed if not self._record(run)]

    def report_late(self) -> tuple[list[Due], list[Due]]:
        """Returns each deployment's next run, and the runs that are late."""
        upcoming: dict[Any, Due] = {}
        late = []
        for run in self._runs(["SCHEDULED"]):
            due = self._due(run)
            if _now() - _due_time(run) <= self._late:
                upcoming.setdefault(run.deployment_id, due)
                continue
            late.append(due)
            self._alert(
                run,
                "late",
                f"{due.deployment} is late: it was due at {due.time} and has not started. The run "
                f"before it is still going, or no worker serves the pool {run.work_pool_name}.",
            )
        return list(upcoming.values()), late

    def _ending(self, run: FlowRun, worker_is_gone: bool) -> State[Any] | None:
        record = self._record(run)
        abandoned = worker_is_gone and run.work_pool_name == POOL
        if record is None:
            stale = run.work_pool_name == POOL and run.state and self._is_old(run.state.timestamp)
            return (
                Crashed(message="Its process died as it started.") if abandoned or stale else None
            )
        if record["status"] == "running":
            return None
        if record["status"] == "crashed" and run.state and run.state.is_cancelling():
            return Cancelled()
        finished = record.get("finished")
        if finished and not abandoned and not self._is_old(datetime.fromisoformat(finished)):
            return None
        return _ENDINGS.get(record["status"], Failed)(message=record.get("error"))

    def _is_old(self, moment: datetime) -> bool:
        return _now() - max(moment, self._clock.woke) > _GRACE

    def _report_crash(self, run: FlowRun, state: State) -> None:
        record = self._record(run)
        if record and record["status"] == "cancelled" and not run.deployment_id:
            # Prefect calls Ctrl-C a crash.
            self._client.set_flow_run_state(run.id, Cancelled(message=record["error"]), force=True)
        elif record and record["status"] == "failed":
            # It could not tell the server, and has sent its own alert.
            self._client.set_flow_run_state(run.id, Failed(message=record["error"]), force=True)
        else:
            self._alert(run, "crashed", f"{self._name(run)} crashed. {state.message}")

    def _alert(self, run: FlowRun, event: str, message: str) -> None:
        """Once an attempt: the tag remembers it across restarts."""
        if (tag := _tag(run, event)) not in run.tags:
            self._client.update_flow_run(run.id, tags=[*run.tags, tag])
            project = (self._record(run) or {}).get("project") or str(self._workspace.root)
            log.warning("%s", message)
            send_alert(event, project, message)

    def _record(self, run: FlowRun) -> Summary | None:
        """That of the latest attempt; the dashboard's Retry keeps the run's id."""
        named = run.parameters.get("workspace")
        try:
            records = read_runs(Workspace(Path(named).expanduser()) if named else self._workspace)
        except (InputError, OSError):
            # Unreadable records say nothing of a run, so it gets the benefit of the doubt.
            return {"status": "running"}
        own = [each for each in records if each["flow_run"] == str(run.id)]
        if own and own[-1]["status"] == "running":
            return own[-1]
        attempt = run.run_count + bool(run.state and run.state.is_pending())
        return own[-1] if len(own) >= max(attempt, 1) else None

    def _runs(
        self, states: list[str], latest_first: bool = False, limit: int | None = None
    ) -> list[FlowRun]:
        return self._client.read_flow_runs(
            flow_filter=FlowFilter.model_validate({"name": {"any_": list(FLOWS.values())}}),
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": states}}}),
            sort=FlowRunSort(f"EXPECTED_START_TIME_{'DESC' if latest_first else 'ASC'}"),
            limit=limit,
        )

    def _due(self, run: FlowRun) -> Due:
        time = _due_time(run).astimezone(UTC).isoformat(timespec="seconds")
        return Due(deployment=self._name(run), time=time)

    def _name(self, run: FlowRun) -> str:
        key = run.deployment_id or run.flow_id
        if key not in self._names:
            name = self._client.read_flow(run.flow_id).name
            if run.deployment_id:
                name += f"/{self._client.read_deployment(run.deployment_id).name}"
            self._names[key] = name
        return self._names[key]


def _tag(run: FlowRun, event: str) -> str:
    return f"alerted-{event}" + (f"-{run.run_count}" if run.run_count > 1 else "")


def _due_time(run: FlowRun) -> datetime:
    """A run that is retried keeps the expected time of its first attempt."""
    retry = run.next_scheduled_start_time if run.run_count else None
    return retry or run.expected_start_time or _now()


def _now() -> datetime:
    return datetime.now(UTC)
