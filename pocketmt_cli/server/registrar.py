"""Keeping the server's deployments in step with the projects and schedules in pocketmt.yaml."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from flows.settings import load_checked_settings
from pocketmt.config.projects import ConfigFile
from pocketmt.errors import InputError, Unreachable
from pocketmt.project.alerts import send_alert
from pocketmt.project.workspace import Workspace
from pocketmt_cli.server.deployments import FLOWS, Deployments, tagged_project
from pocketmt_prefect.client import Server

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient
    from prefect.client.schemas.responses import DeploymentResponse

log = logging.getLogger("pocketmt.up")


class Registrar:
    """Registers each project's deployments, follows edits, and retires those no longer wanted."""

    def __init__(self, workspace: Workspace, assignments: Sequence[str]) -> None:
        """`assignments` are the values of `--schedule`. Raises if no listed project can run."""
        self._workspace, self._assignments = workspace, assignments
        self._template = Deployments.of(workspace)
        self._applied = self._last_seen = self._config_content()
        self.deployments = self._wanted()
        self._faults = self._project_faults()
        if self._faults and len(self._faults) == len(workspace.listed_projects()):
            name, fault = next(iter(self._faults.items()))
            raise InputError(f"No project can run. {name}: {fault}")
        self._registered: dict[str | None, Deployments] = {}
        self._reported: set[tuple[str, str]] = set()
        self._is_retiring = False

    def register(self) -> None:
        """Register what has changed, so that other projects keep their due times and edits."""
        parts = self.deployments.by_project()
        self._registered = {name: x for name, x in self._registered.items() if x == parts.get(name)}
        for project, part in parts.items():
            try:
                if project not in self._registered:
                    part.register()
                    self._registered[project] = part
            except InputError as error:
                Server.configured().require()  # An outage is no project's fault.
                if project is None:
                    raise
                self._faults[project] = str(error)
        self._is_retiring = True

    def poll(self, client: SyncPrefectClient) -> None:
        """Apply an edit once two polls have seen it, since an editor may be half-way through."""
        before, self._last_seen = self._last_seen, self._config_content()
        if before == self._last_seen and before != self._applied:
            self._apply_edit()
            self._applied = before
        for name, fault in self._faults.items() - self._reported:
            log.warning("The project %s cannot run. %s", name, fault)
            send_alert("failed", name, f"Its settings are wrong, so it cannot run. {fault}")
        self._reported = set(self._faults.items())
        if self._is_retiring:
            stale = self._stale(client)
            for deployment in stale:
                _retire(client, deployment)
            self._is_retiring = bool(stale)

    def _apply_edit(self) -> None:
        try:
            self.deployments, self._faults = self._wanted(), self._project_faults()
            self.register()
        except Unreachable:
            raise  # The next poll tries again.
        except InputError as error:
            log.warning("The schedules stay as they were. %s", error)
        else:
            log.info("The schedules follow the edited pocketmt.yaml.")

    def _config_content(self) -> bytes | None:
        with suppress(OSError):
            return self._workspace.config.read_bytes() if self._workspace.config else None
        return None

    def _wanted(self) -> Deployments:
        config = self._workspace.config
        wanted = self._template.for_projects(ConfigFile.read(config) if config else None)
        wanted.reschedule(self._assignments)
        return wanted

    def _project_faults(self) -> dict[str, str]:
        faults = {}
        for name in self._workspace.listed_projects():
            try:
                load_checked_settings(self._workspace, None, {"project": name})
            except (InputError, OSError) as error:
                faults[name] = str(error)
        return faults

    def _stale(self, client: SyncPrefectClient) -> list[DeploymentResponse]:
        """Removed projects' deployments, and those that the projects' own have replaced."""
        from prefect.client.schemas.filters import FlowFilter

        ours = FlowFilter.model_validate({"name": {"any_": list(FLOWS.values())}})
        return [
            each
            for each in client.read_deployments(flow_filter=ours)
            if not self.deployments.has(each)
            and (self._template.has(each) or tagged_project(each.tags))
        ]


def _retire(client: SyncPrefectClient, deployment: DeploymentResponse) -> None:
    """Unschedule a deployment, and delete it once nothing is left.

    A run under way needs the deployment's lease, and the scheduler may just be adding runs.
    """
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.exceptions import ObjectNotFound

    states = ["SCHEDULED", "PENDING", "RUNNING", "CANCELLING"]
    unfinished = {"deployment_id": {"any_": [deployment.id]}, "state": {"type": {"any_": states}}}
    with suppress(ObjectNotFound):
        for schedule in deployment.schedules:
            client.delete_deployment_schedule(deployment.id, schedule.id)
        runs = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished))
        for run in runs:
            if run.state and run.state.is_scheduled():
                client.delete_flow_run(run.id)
        if not (deployment.schedules or runs):
            client.delete_deployment(deployment.id)
