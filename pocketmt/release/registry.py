"""A project's releases, and which of them is current."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from pocketmt.errors import Damaged, InputError
from pocketmt.project.workspace import Project
from pocketmt.release.record import Release
from pocketmt.release.results import ReleaseState, Status
from pocketmt.runtime.manifest import CHECKSUMS_FILE
from pocketmt.storage.files import file_digest, read_record, write_json
from pocketmt.storage.locks import locked

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class Pointers(BaseModel):
    """The content of registry.json. It is replaced in one step, so it is never half changed."""

    format_version: int = FORMAT_VERSION
    issued: int
    promoted: list[int]
    """In order; the last is current."""
    best: int | None
    withdrawn: list[int]
    """Taken out by a person. No run promotes these again."""
    held: bool
    """After a rollback, runs promote nothing until a person does."""
    publish: str | None = None
    git: str | None = None
    """The last destinations that a run was given, for a rollback to reach."""
    signing_keys: tuple[str, ...] = ()
    """The paths of the last keys that were given."""
    sequence: int = 0
    """That of the last announcement that was signed."""
    published: list[str] = []
    """Digests of what was published, to know it again when a release's folder has been deleted."""
    inherited: int = 0
    """Published releases up to this number came from a workspace that this one took over from."""

    @classmethod
    def empty(cls) -> "Pointers":
        """Those of a project that has no release."""
        return cls(issued=0, promoted=[], best=None, withdrawn=[], held=False)

    @property
    def current(self) -> int | None:
        """The current release's number."""
        return self.promoted[-1] if self.promoted else None

    def make_current(self, version: int) -> None:
        """Promote a release, even one that was withdrawn."""
        self.promoted = [*(each for each in self.promoted if each != version), version]
        self.withdrawn = [each for each in self.withdrawn if each != version]

    def withdraw(self, version: int) -> None:
        """Take a promoted release out of use."""
        self.promoted.remove(version)
        self.withdrawn.append(version)


class Registry:
    """Reads a project's releases, and changes which is current."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._file = project.folder / "registry.json"
        self._backup = project.folder / "releases" / ".registry.json"
        self._link = project.folder / "current"
        self._warned = False

    def pointers(self, current: int | None = None) -> Pointers:
        """The stored pointers or, if they are lost, rebuilt ones.

        In rebuilding, `current` takes the place of what the link `current` says.
        """
        try:
            return self.stored_pointers()
        except Damaged as error:
            current = current or self._linked()
            pointers = self._backed_up(current) or self._rebuild(current, error)
            if not self._warned:
                self._warned = True
                log.warning(
                    "%s is lost or damaged, so it is rebuilt from the releases.", self._file
                )
            return pointers

    def stored_pointers(self) -> Pointers:
        """Raises `Damaged` if registry.json is damaged, or missing where there are releases."""
        if not self._file.exists() and not self.versions() and not self._link.is_symlink():
            return Pointers.empty()
        cure = (
            "Restore it from a backup, or rebuild it with `pocketmt releases promote N`, where N "
            "is the release that should be current."
        )
        pointers = read_record(self._file, Pointers, FORMAT_VERSION, cure)
        if (self._linked() or 0) > max([pointers.issued, *pointers.promoted]):
            raise Damaged(f"{self._file} is older than release {self._linked()}. {cure}")
        return pointers

    @contextmanager
    def changing(self, current: int | None = None) -> Iterator[Pointers]:
        """Lock the pointers, yield them to be changed, and save them."""
        with locked(self.project.folder / ".registry.lock", "another change to the releases"):
            pointers = self.pointers(current)
            yield pointers
            for path in (self._backup, self._file):
                write_json(path, pointers.model_dump())
            if pointers.current:
                self._link_current(pointers.current)

    def folder(self, version: int) -> Path:
        """Where a release is, or would be."""
        return self.project.folder / "releases" / f"{version:04}"

    def versions(self) -> list[int]:
        """The numbers of the releases that are on disk, in order."""
        folders = self.project.folder.glob("releases/*/")
        return sorted(int(folder.name) for folder in folders if folder.name.isdecimal())

    def next_version(self) -> int:
        """A number that has never been used, even by a release that was deleted."""
        return max([self.pointers().issued, *self.versions()]) + 1

    def releases(self) -> list[Release]:
        """The releases that are on disk, oldest first."""
        return [Release.read(self.folder(version)) for version in self.versions()]

    def get(self, version: int) -> Release:
        """The release of this number. Raises `InputError` if there is none."""
        if version not in self.versions():
            raise InputError(
                f"The project {self.project.name} has no release {version} in "
                f"{self.folder(version).parent}. See `pocketmt releases list`."
            )
        return Release.read(self.folder(version))

    def current(self) -> Release | None:
        """The current release, if one has been promoted."""
        version = self.pointers().current
        if version and version not in self.versions():
            raise Damaged(
                f"{self.folder(version)}, the current release, is missing. Restore it from a "
                "backup, or go to another with `pocketmt releases rollback` or `promote`."
            )
        return self.get(version) if version else None

    def watched(self) -> list[Release]:
        """The releases whose dev sets count: those promoted since the subject last changed.

        One that was promoted although the gate refused it counts as a change of subject.
        """
        watched, kept = [], self.versions()
        for version in reversed(self.pointers().promoted):
            if version in kept:
                watched.append(release := self.get(version))
                if release.record.verdict.new_subject or release.record.verdict.reasons:
                    break
        return watched[::-1]

    def digests(self, version: int) -> set[str]:
        """What a destination knows a release by: its zip's digest, and its bundle's checksums'."""
        folder = self.folder(version)
        files = [*folder.glob("*.zip"), *folder.glob(f"bundle/{CHECKSUMS_FILE}")]
        stated = (path.read_text("utf-8", "replace")[:64] for path in folder.glob("*.zip.sha256"))
        return {*map(file_digest, files), *filter(None, stated)}

    def require_current(self) -> Release:
        """The current release. Raises `InputError` if there is none."""
        if release := self.current():
            return release
        raise InputError(
            f"The project {self.project.name} has no current release. Make one with "
            "`pocketmt run`, or name another project with --project."
        )

    def status(self, release: Release) -> Status:
        """Whether a release is in use, was, or was kept out, and why."""
        pointers = self.pointers()
        if release.version in pointers.promoted:
            return "current" if release.version == pointers.current else "superseded"
        if release.version in pointers.withdrawn:
            return "withdrawn"
        return "rejected" if release.record.verdict.reasons else "held"

    def describe(self, release: Release) -> ReleaseState:
        """A release's verdict, status and paths, for summaries."""
        status = self.status(release)
        return {
            "version": release.version,
            "status": status,
            "promoted": status == "current",
            "current": self.pointers().current,
            "path": str(release.bundle),
            "archive": str(release.archive),
            **release.record.verdict.result(),
        }

    def promote(self, version: int) -> None:
        """Make a release current whatever the gate said, and end any hold."""
        self.get(version)
        with self.changing(current=version) as pointers:
            if version != pointers.current:
                for newer in [each for each in pointers.promoted if each > version]:
                    pointers.withdraw(newer)
                pointers.make_current(version)
                # Otherwise a loss that was accepted here would block every later candidate.
                pointers.best = version
            pointers.held = False

    def previous(self) -> Release:
        """The release that a rollback would go back to."""
        promoted = self.pointers().promoted
        if len(promoted) < 2:
            raise InputError(
                f"The project {self.project.name} has no earlier promoted release to go back to."
            )
        return self.get(promoted[-2])

    def rollback(self) -> None:
        """Withdraw the current release, go back to the one before, and hold it."""
        with self.changing() as pointers:
            self.previous()
            pointers.withdraw(pointers.promoted[-1])
            if pointers.best not in pointers.promoted:
                pointers.best = pointers.current
            pointers.held = True

    def _link_current(self, version: int) -> None:
        """For people and scripts. pocketmt itself reads it only to rebuild registry.json."""
        if self._link.is_dir() and not self._link.is_symlink():
            # A copy of the workspace that followed links made this. It may have been edited since.
            self._link.rename(self._link.with_name(f"current.copy-{uuid.uuid4().hex[:8]}"))
        link = self.project.folder / ".current.partial"
        link.unlink(missing_ok=True)
        link.symlink_to(self.folder(version).relative_to(self.project.folder))
        link.replace(self._link)

    def _linked(self) -> int | None:
        name = self._link.resolve().name
        return int(name) if self._link.is_symlink() and name.isdecimal() else None

    def _backed_up(self, current: int | None) -> Pointers | None:
        with suppress(Damaged):
            pointers = read_record(self._backup, Pointers, FORMAT_VERSION)
            if current is None or current <= pointers.issued:
                return pointers
        return None

    def _rebuild(self, current: int | None, damage: Damaged) -> Pointers:
        """The best guess from the verdicts alone. Where it is unsure, it withdraws and holds."""
        releases = {each.version: each.record for each in self.releases()}
        passed = [version for version, record in releases.items() if not record.verdict.reasons]
        if not releases or (current not in releases if current else passed):
            raise damage
        pointers = Pointers.empty()
        pointers.issued = max(releases)
        # A verdict's first comparison is with the release that was current before.
        while current in releases and current not in pointers.promoted:
            pointers.promoted.insert(0, current)
            current = next((each.version for each in releases[current].verdict.comparisons), None)
        for version in pointers.promoted:
            if releases[version].verdict.sets_the_bar(pointers.best):
                pointers.best = version
        # A release that passed and is not in that line was rolled back, or came during a hold.
        pointers.withdrawn = [version for version in passed if version not in pointers.promoted]
        pointers.held = any(version > (pointers.current or 0) for version in pointers.withdrawn)
        for record in releases.values():
            given = record.lineage.settings["release"]
            pointers.publish = given.get("publish") or pointers.publish
            pointers.git = given.get("git") or pointers.git
            pointers.signing_keys = tuple(given.get("signing_keys") or pointers.signing_keys)
        return pointers
