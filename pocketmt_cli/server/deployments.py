"""Reading prefect.yaml, and registering its deployments as `prefect deploy --all` does."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from pocketmt.config.base import nearest
from pocketmt.config.loading import load_schedule
from pocketmt.config.projects import ConfigFile
from pocketmt.config.settings import PROJECT_NAME, ScheduleSettings, check_schedule
from pocketmt.config.yaml_files import read_yaml
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.system.resources import resource
from pocketmt_prefect.internals import run_cli

if TYPE_CHECKING:
    from prefect.client.schemas.responses import DeploymentResponse

FILE = "prefect.yaml"
POOL = "pocketmt"
FLOWS = {
    "flows.data_quality.data_quality": "data-quality",
    "flows.retrain.retrain": "retrain",
    "flows.ablation.ablation": "ablation",
}
"""The name of each deployed flow, by its entrypoint."""
_PROJECT_TAG = "pocketmt-project:"
# A deployment that gives one of these, as a parameter or a setting, says itself what it is for.
_SUBJECTS = ("project", "config", "workspace", "corpus", "corpus.paths")
_NEVER = ScheduleSettings(data_quality="off", retrain="off", ablation="off")

Entry = dict[str, Any]
"""An item under `deployments`, in Prefect's own schema."""


@dataclass(frozen=True)
class Deployments:
    """The content of a prefect.yaml, which `--schedule` may change before it is registered."""

    path: Path
    content: dict[str, Any]

    @classmethod
    def of(cls, workspace: Workspace) -> Deployments:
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

    def for_projects(self, config: ConfigFile | None) -> Deployments:
        """A copy with the config's schedules, and each listed project's own deployments."""
        entries: list[Entry] = []
        for entry in self.entries:
            if config is None or not _is_general(entry):
                entries.append(dict(entry))
            elif not config.projects:
                entries.append(_scheduled(entry, load_schedule(config, None)))
            else:
                names = (name for name in config.projects if re.match(PROJECT_NAME, name))
                copies = (_for_project(entry, config, name) for name in names)
                entries += [each for each in copies if _key(each) not in map(_key, self.entries)]
        return self._with(entries)

    def by_project(self) -> dict[str | None, Deployments]:
        """Those made for each listed project, and the rest under None."""
        parts: dict[str | None, Deployments] = {}
        for entry in self.entries:
            project = tagged_project(entry.get("tags") or [])
            parts.setdefault(project, self._with([])).entries.append(entry)
        return parts

    def has(self, deployment: DeploymentResponse) -> bool:
        """Whether a deployment on the server is one of these."""
        return (str(deployment.entrypoint), deployment.name) in map(_key, self.entries)

    def keeping_pauses(self, replaced: Sequence[DeploymentResponse]) -> Deployments:
        """A copy in which whatever takes the place of a paused deployment is paused too."""
        paused = {_origin(str(x.entrypoint), x.name, x.tags) for x in replaced if x.paused}
        entries = []
        for entry in self.entries:
            general, project = _origin(*_key(entry), entry.get("tags") or [])
            # One project's pause is not another's.
            inherits = any(each == general and None in (owner, project) for each, owner in paused)
            entries.append({"paused": True} | entry if inherits else entry)
        return self._with(entries)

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
            try:
                check_schedule(when)
            except ValueError as error:
                raise InputError(f"--schedule cannot be {when!r}: {error}.") from None
            for entry in entries:
                _set_schedule(entry, when)

    @property
    def entries(self) -> list[Entry]:
        """The items under `deployments`."""
        return self.content["deployments"]

    def register(self) -> None:
        """Create the work pools, and create or update the deployments, on the current server."""
        self._create_pools()
        # Prefect imports entrypoints from the current folder first, so use an empty one.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path(FILE).write_text(yaml.safe_dump(self.content), "utf-8")
            if (error := run_cli("deploy", "--all")) is not None:
                raise InputError(f"Prefect rejected {self.path}: {error}")

    def _with(self, entries: list[Entry]) -> Deployments:
        return Deployments(self.path, self.content | {"deployments": entries})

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


def tagged_project(tags: Sequence[str]) -> str | None:
    """The listed project that `up` made a deployment with these tags for."""
    names = (tag.removeprefix(_PROJECT_TAG) for tag in tags if str(tag).startswith(_PROJECT_TAG))
    return next(names, None)


def _key(entry: Entry) -> tuple[str, str]:
    return entry["entrypoint"], entry["name"]


def _origin(entrypoint: str, name: str, tags: Sequence[str]) -> tuple[tuple[str, str], str | None]:
    """The key of the entry in prefect.yaml that a deployment was made from, and for whom."""
    project = tagged_project(tags)
    return (entrypoint, name.removesuffix(f"-{project}") if project else name), project


def _is_general(entry: Entry) -> bool:
    """Whether it runs one of our flows on whatever pocketmt.yaml says."""
    parameters = entry.get("parameters") or {}
    given = parameters | (parameters.get("settings") or {})
    return entry["entrypoint"] in FLOWS and not any(map(given.get, _SUBJECTS))


def _for_project(entry: Entry, config: ConfigFile, project: str) -> Entry:
    try:
        schedule = load_schedule(config, project)
    except InputError:  # It is reported with the project's other faults.
        schedule = _NEVER
    tags = entry.get("tags") or []
    return _scheduled(entry, schedule) | {
        "name": f"{entry['name']}-{project}",
        "parameters": (entry.get("parameters") or {}) | {"project": project},
        "tags": [*([tags] if isinstance(tags, str) else tags), _PROJECT_TAG + project],
    }


def _scheduled(entry: Entry, schedule: ScheduleSettings) -> Entry:
    copy = dict(entry)
    if when := getattr(schedule, FLOWS[entry["entrypoint"]].replace("-", "_")):
        _set_schedule(copy, when)
    return copy


def _set_schedule(entry: Entry, when: str) -> None:
    entry.pop("schedule", None)  # Prefect's older spelling.
    schedule = {"interval": int(when)} if when.isdecimal() else {"cron": when, "timezone": "UTC"}
    entry["schedules"] = [] if when == "off" else [schedule]
