"""Where things live in a workspace, and which project is meant."""

import logging
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from pocketmt.config.base import nearest
from pocketmt.config.loading import CONFIG_FILE
from pocketmt.config.projects import SECTION, ConfigFile
from pocketmt.config.settings import PROJECT_NAME
from pocketmt.errors import Damaged, InputError
from pocketmt.storage.files import read_record, write_json
from pocketmt.storage.locks import locked

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class _State(BaseModel):
    format_version: int = FORMAT_VERSION
    last_project: str


@dataclass(frozen=True)
class Project:
    """The owner of held-out sentences, a drift baseline and releases."""

    folder: Path

    @property
    def name(self) -> str:
        """As given to `--project`."""
        return self.folder.name

    def running(self) -> AbstractContextManager[None]:
        """The lock that makes runs which change this project take turns."""
        return locked(self.folder / ".run.lock", f"another run of the project {self.name}")


@dataclass(frozen=True)
class Workspace:
    """The folder that holds a user's config, corpora, projects, runs and cache."""

    root: Path

    @property
    def artifacts(self) -> Path:
        """Holds all that runs produce."""
        return self.root / "artifacts"

    @property
    def cache(self) -> Path:
        """Holds the cached stages, which all projects share."""
        return self.artifacts / "cache"

    @property
    def runs(self) -> Path:
        """Holds a folder for each run, with its record and reports."""
        return self.artifacts / "runs"

    @property
    def raw_data(self) -> Path:
        """Holds the user's corpora, and downloads."""
        return self.root / "data" / "raw"

    @property
    def prefect_home(self) -> Path:
        """Holds the local server's database, logs and password."""
        return self.root / ".prefect"

    @property
    def config(self) -> Path | None:
        """The workspace's pocketmt.yaml, if it has one."""
        path = self.root / CONFIG_FILE
        return path if path.is_file() else None

    def using_cache(self, alone: bool = False) -> AbstractContextManager[None]:
        """Runs share the cache; cleaning needs it alone."""
        waiting_for = "the runs in this workspace to end" if alone else "`pocketmt clean` to end"
        return locked(self.artifacts / ".cache.lock", waiting_for, shared=not alone)

    def project(self, name: str) -> Project:
        """The project of this name, which need not exist yet."""
        if not re.match(PROJECT_NAME, name):
            raise InputError(
                f"A project cannot be called {name!r}. Give --project letters, digits and dashes."
            )
        return Project(self.artifacts / "projects" / name)

    def projects(self) -> list[Project]:
        """Every project that has a folder, by name."""
        return [Project(folder) for folder in sorted(self.artifacts.glob("projects/*/"))]

    def listing(self) -> ConfigFile | None:
        """pocketmt.yaml, if it lists projects. Only then is a fault in it raised."""
        if not (path := self.config):
            return None
        try:
            file = ConfigFile.read(path)
        except InputError:
            with suppress(OSError):
                if re.search(rf"(?m)^{SECTION}\b", path.read_text("utf-8-sig", "replace")):
                    raise
            return None
        return file if file.projects else None

    def listed_projects(self) -> list[str]:
        """The names under `projects` in pocketmt.yaml."""
        return list(listing.projects) if (listing := self.listing()) else []

    def existing_project(self, name: str | None) -> Project:
        """The named project, or else pocketmt.yaml's choice, or else the one that last ran."""
        names = [project.name for project in self.projects()]
        # Among scheduled projects the last to run is a matter of chance, so it is no default.
        if name not in names and (listing := self.listing()):
            name = listing.choose(name)
            if name not in names:
                raise InputError(
                    f"The project {name} has not been trained yet. Start with "
                    f"`pocketmt run --project {name}`."
                )
        name = name or self.last_project()
        if not name or not names:
            raise InputError(
                f"Nothing has been trained in {self.root}. Start with `pocketmt run`, "
                "or name another folder with --workspace."
            )
        if name not in names:
            raise InputError(f"There is no project {name} in {self.root}. {nearest(name, names)}")
        return self.project(name)

    def last_project(self) -> str | None:
        """The project that last reached the gate. Its releases tell, if the record is lost."""
        try:
            return read_record(self._state, _State, FORMAT_VERSION).last_project
        except Damaged:
            releases = self.artifacts.glob("projects/*/releases/[0-9]*/")
            if not (newest := max(releases, key=lambda path: path.stat().st_mtime, default=None)):
                return None
            name = newest.parent.parent.name
            log.warning("%s is lost or damaged. The newest release is of %s.", self._state, name)
            return name

    def note_last_project(self, project: Project) -> None:
        """Make this the project that commands use by default."""
        write_json(self._state, _State(last_project=project.name).model_dump())

    @property
    def _state(self) -> Path:
        return self.artifacts / "workspace.json"
