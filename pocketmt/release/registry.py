"""A project's releases, and which of them is current."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from pocketmt.errors import InputError
from pocketmt.locks import locked
from pocketmt.release.record import Release
from pocketmt.store import Summary, read_versioned, write_json
from pocketmt.workspace import Project

FORMAT_VERSION = 1


class Pointers(BaseModel):
    """The content of registry.json. It is replaced in one step, so it is never half changed."""

    format_version: int = FORMAT_VERSION
    issued: int = 0
    promoted: list[int] = []
    """In order; the last is current."""
    best: int | None = None
    withdrawn: list[int] = []
    """Taken out by a person. No run promotes these again."""
    held: bool = False
    """After a rollback, runs promote nothing until a person does."""
    publish: str | None = None
    git: str | None = None
    """The last destinations that a run was given, for a rollback to reach."""

    @property
    def current(self) -> int | None:
        return self.promoted[-1] if self.promoted else None

    def make_current(self, version: int) -> None:
        self.promoted = [*(each for each in self.promoted if each != version), version]
        self.withdrawn = [each for each in self.withdrawn if each != version]

    def withdraw(self, version: int) -> None:
        self.promoted.remove(version)
        self.withdrawn.append(version)


class Registry:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._file = project.folder / "registry.json"

    def pointers(self) -> Pointers:
        if not self._file.exists():
            return Pointers()
        return Pointers(**read_versioned(self._file, FORMAT_VERSION))

    @contextmanager
    def changing(self) -> Iterator[Pointers]:
        with locked(self.project.folder / ".registry.lock", "another change to the releases"):
            pointers = self.pointers()
            yield pointers
            write_json(self._file, pointers.model_dump())
            if pointers.current:
                self._link_current(pointers.current)

    def folder(self, version: int) -> Path:
        return self.project.folder / "releases" / f"{version:04}"

    def versions(self) -> list[int]:
        folders = self.project.folder.glob("releases/*/")
        return sorted(int(folder.name) for folder in folders if folder.name.isdecimal())

    def next_version(self) -> int:
        """Never one that was handed out before, even if its folder has been deleted."""
        return max([self.pointers().issued, *self.versions()]) + 1

    def releases(self) -> list[Release]:
        return [Release.read(self.folder(version)) for version in self.versions()]

    def get(self, version: int) -> Release:
        if version not in self.versions():
            raise InputError(
                f"The project {self.project.name} has no release {version} in "
                f"{self.folder(version).parent}. See `pocketmt releases list`."
            )
        return Release.read(self.folder(version))

    def current(self) -> Release | None:
        version = self.pointers().current
        return self.get(version) if version else None

    def require_current(self) -> Release:
        if release := self.current():
            return release
        raise InputError(
            f"The project {self.project.name} has no current release. Make one with "
            "`pocketmt run`, or name another project with --project."
        )

    def status(self, release: Release) -> str:
        pointers = self.pointers()
        if release.version in pointers.promoted:
            return "current" if release.version == pointers.current else "superseded"
        if release.version in pointers.withdrawn:
            return "withdrawn"
        return "rejected" if release.record.verdict.reasons else "held"

    def describe(self, release: Release) -> Summary:
        status = self.status(release)
        return {
            "version": release.version,
            "status": status,
            "promoted": status == "current",
            "current": self.pointers().current,
            "path": str(release.bundle),
            "archive": str(release.archive),
            **release.record.verdict.model_dump(),
        }

    def promote(self, version: int) -> None:
        """A person's decision. It overrides the gate, and ends a hold."""
        self.get(version)
        with self.changing() as pointers:
            if version != pointers.current:
                for newer in [each for each in pointers.promoted if each > version]:
                    pointers.withdraw(newer)
                pointers.make_current(version)
                # Otherwise a loss that was accepted here would block every later candidate.
                pointers.best = version
            pointers.held = False

    def previous(self) -> Release:
        promoted = self.pointers().promoted
        if len(promoted) < 2:
            raise InputError(
                f"The project {self.project.name} has no earlier promoted release to go back to."
            )
        return self.get(promoted[-2])

    def rollback(self) -> None:
        with self.changing() as pointers:
            self.previous()
            pointers.withdraw(pointers.promoted[-1])
            if pointers.best not in pointers.promoted:
                pointers.best = pointers.current
            pointers.held = True

    def _link_current(self, version: int) -> None:
        """For people and scripts. pocketmt itself reads registry.json."""
        link = self.project.folder / ".current.partial"
        link.unlink(missing_ok=True)
        link.symlink_to(self.folder(version).relative_to(self.project.folder))
        link.replace(self.project.folder / "current")
