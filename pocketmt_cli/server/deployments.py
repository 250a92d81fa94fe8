"""Reading prefect.yaml, and registering its deployments as `prefect deploy --all` does."""

import tempfile
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from cronsim import CronSim, CronSimError

from pocketmt.config.base import nearest
from pocketmt.config.yaml_files import read_yaml
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.system.resources import resource
from pocketmt_prefect.internals import run_cli

FILE = "prefect.yaml"
POOL = "pocketmt"
FLOWS = {
    "flows.data_quality.data_quality": "data-quality",
    "flows.retrain.retrain": "retrain",
    "flows.ablation.ablation": "ablation",
}
"""The name of each deployed flow, by its entrypoint."""


@dataclass(frozen=True)
class Deployments:
    """The content of a prefect.yaml, which `--schedule` may change before it is registered."""

    path: Path
    content: dict[str, Any]

    @classmethod
    def of(cls, workspace: Workspace) -> "Deployments":
        """Load the workspace's prefect.yaml if it deploys our flows, or else the installed one."""
        path = workspace.root / FILE
        if not (path.is_file() and any(name.encode() in path.read_bytes() for name in FLOWS)):
            path = resource(FILE)
        content = read_yaml(path, yaml.SafeLoader)
        try:
            if all(each["name"] and each["entrypoint"] for each in content["deployments"]):
                return cls(path, content)
        except (KeyError, TypeError):
            pass
        raise InputError(f"{path} must list `deployments`, each with a name and an entrypoint.")

    def reschedule(self, assignments: Sequence[str]) -> None:
        """Apply FLOW=WHEN assignments. WHEN is a cron line, a number of seconds, or `off`."""
        for assignment in assignments:
            flow, _, when = (part.strip() for part in assignment.partition("="))
            entries = [each for each in self.entries if FLOWS.get(each["entrypoint"]) == flow]
            if not entries:
                known = {FLOWS.get(each["entrypoint"]) for each in self.entries}
                raise InputError(
                    f"--schedule: unknown flow {flow}. {nearest(flow, filter(None, known))}"
                )
            for entry in entries:
                entry["schedules"] = _parse_schedules(when)

    @property
    def entries(self) -> list[dict[str, Any]]:
        """The items under `deployments`, in Prefect's own schema."""
        return self.content["deployments"]

    def register(self) -> None:
        """Create the work pools, and create or update the deployments, on the current server."""
        self._create_pools()
        # Prefect imports entrypoints from the current folder first, so use an empty one.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path(FILE).write_text(yaml.safe_dump(self.content), "utf-8")
            if (error := run_cli("deploy", "--all")) is not None:
                raise InputError(f"Prefect rejected {self.path}: {error}")

    def _create_pools(self) -> None:
        """Use the client, because `prefect work-pool create` fetches a catalogue from GitHub."""
        from prefect import get_client
        from prefect.client.schemas.actions import WorkPoolCreate
        from prefect.workers.process import ProcessWorker

        names = {(each.get("work_pool") or {}).get("name") or POOL for each in self.entries}
        template = ProcessWorker.get_default_base_job_template()
        with get_client(sync_client=True) as client:
            for name in ({POOL} | names) - {pool.name for pool in client.read_work_pools()}:
                pool = WorkPoolCreate(name=name, type="process", base_job_template=template)
                client.create_work_pool(pool)


def _parse_schedules(when: str) -> list[dict[str, Any]]:
    if when == "off":
        return []
    if when.isdecimal() and int(when) > 0:
        return [{"interval": int(when)}]
    try:
        CronSim(when, datetime.now(UTC))
    except CronSimError as error:
        raise InputError(
            f"--schedule cannot be {when!r} ({error}). Give a cron line such as "
            "retrain='0 2 * * 0', a number of seconds, or off."
        ) from error
    return [{"cron": when, "timezone": "UTC"}]
