"""Reading prefect.yaml, and registering its deployments as `prefect deploy --all` does."""

import io
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from cronsim import CronSim, CronSimError

from pocketmt.config.loading import nearest
from pocketmt.config.yaml_files import read_yaml
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.system.resources import resource

FILE = "prefect.yaml"
POOL = "pocketmt"
FLOWS = {
    "flows.data_quality.data_quality": "data-quality",
    "flows.retrain.retrain": "retrain",
    "flows.ablation.ablation": "ablation",
}


@dataclass(frozen=True)
class Deployments:
    path: Path
    content: dict[str, Any]

    @classmethod
    def of(cls, workspace: Workspace) -> "Deployments":
        """The workspace's own prefect.yaml if it deploys our flows, or else the installed one."""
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
        """Each is FLOW=WHEN, where WHEN is a cron line, a number of seconds, or `off`."""
        for assignment in assignments:
            flow, _, when = (part.strip() for part in assignment.partition("="))
            entries = [each for each in self.entries if FLOWS.get(each["entrypoint"]) == flow]
            if not entries:
                known = {FLOWS.get(each["entrypoint"]) for each in self.entries}
                raise InputError(
                    f"--schedule names no flow {flow}. {nearest(flow, filter(None, known))}"
                )
            for entry in entries:
                entry["schedules"] = _schedules(when)

    @property
    def entries(self) -> list[dict[str, Any]]:
        return self.content["deployments"]

    def register(self) -> None:
        from prefect.cli import app

        self._create_pools()
        said = io.StringIO()
        # Prefect imports entrypoints from the current folder first, so that must be an empty one.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path(FILE).write_text(yaml.safe_dump(self.content), "utf-8")
            arguments, sys.argv = sys.argv, ["prefect", "--no-prompt", "deploy", "--all"]
            try:
                with redirect_stdout(said), redirect_stderr(said):
                    app()
            except SystemExit as end:
                if not end.code:
                    return
                reason = " ".join(said.getvalue().rpartition("╯")[2].split())
                raise InputError(f"Prefect refused {self.path}: {reason}") from None
            finally:
                sys.argv = arguments

    def _create_pools(self) -> None:
        """`prefect work-pool create` would do, but it asks GitHub for a catalogue."""
        from prefect import get_client
        from prefect.client.schemas.actions import WorkPoolCreate
        from prefect.workers.process import ProcessWorker

        names = {(each.get("work_pool") or {}).get("name") or POOL for each in self.entries}
        template = ProcessWorker.get_default_base_job_template()
        with get_client(sync_client=True) as client:
            for name in ({POOL} | names) - {pool.name for pool in client.read_work_pools()}:
                pool = WorkPoolCreate(name=name, type="process", base_job_template=template)
                client.create_work_pool(pool)


def _schedules(when: str) -> list[dict[str, Any]]:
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
