"""Keeping the server's deployments in step with the projects and schedules in pocketmt.yaml."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from flows.settings import given, load_checked_settings
from pocketmt.config.projects import ConfigFile
from pocketmt.errors import InputError, Unreachable
from pocketmt.project.alerts import send_alert
from pocketmt.project.workspace import Workspace
from pocketmt_cli.server.deployments import FLOWS, Deployments, tagged_project
from pocketmt_prefect.client import Server
from pocketmt_prefect.up_state import SettingsFault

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
        listed = workspace.listed_projects()
        self._faults = self._settings_faults(listed)
        if listed and len(self._faults) == len(listed):
            raise InputError(f"No project can run. {listed[0]}: {self._faults[listed[0]]}")
        self._refusals: dict[str | None, str] = {}
        """Why the last edit was not registered, by project or for the whole file."""
        self._registered: dict[str | None, Deployments] = {}
        self._reported: set[tuple[str | None, str]] = set()
        self._is_retiring = False

    def register(self) -> None:
        """Register what has changed, so that other projects keep their due times and edits."""
        from prefect import get_client

        with get_client(sync_client=True) as client:
            replaced = self._stale(client)
        parts = self.deployments.by_project()
        self._registered = {name: x for name, x in self._registered.items() if x == parts.get(name)}
        for project, part in parts.items():
            try:
                if project not in self._registered:
                    part.keeping_pauses(replaced).register()
                    self._registered[project] = part
            except InputError as error:
                Server.configured().require()  # An outage is no project's fault.
                if project is None:
                    raise
                self._refusals[project] = str(error)
        self._is_retiring = True

    def poll(self, client: SyncPrefectClient) -> list[SettingsFault]:
        """Follow the file, and return what is wrong with it.

        An edit is applied once two polls have seen it, since an editor may be half-way through.
        """
        before, self._last_seen = self._last_seen, self._config_content()
        if before == self._last_seen and before != self._applied:
            self._apply_edit()
            self._applied = before
        elif self._last_seen == self._applied and None not in self._refusals:
            # A file that the settings name can come back with no edit.
            self._faults = self._settings_faults(self._faults)
        faults = self._faults | self._refusals
        for name, fault in faults.items() - self._reported:
            subject = name or str(self._workspace.root)
            log.warning("The settings of %s are wrong. %s", subject, fault)
            send_alert("failed", subject, f"Its settings are wrong. {fault}")
        self._reported = set(faults.items())
        if self._is_retiring:
            stale = self._stale(client)
            for deployment in stale:
                _retire(client, deployment)
            self._is_retiring = bool(stale)
        return [SettingsFault(project=name, message=fault) for name, fault in faults.items()]

    def _apply_edit(self) -> None:
        try:
            self.deployments, self._refusals = self._wanted(), {}
            self._faults = self._settings_faults(self._workspace.listed_projects() or [None])
            self.register()
        except Unreachable:
            raise  # The next poll tries again.
        except InputError as error:
            log.warning("The schedules stay as they were.")
            self._refusals[None] = str(error)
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

    def _settings_faults(self, projects: Iterable[str | None]) -> dict[str | None, str]:
        """None stands for the project of a file that lists none."""
        faults = {}
        for name in projects:
            try:
                load_checked_settings(self._workspace, None, given(project=name))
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
