"""A bundle or a package as a tagged commit, for Swift Package Manager to follow.

Release N is tagged 1.N.0. The package manager takes the highest tag and tags must not move, so
going back to an earlier release adds a patch tag to the highest one, with the earlier content.
A package of several pairs takes the next minor number whenever its content changes.
"""

import hashlib
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketmt.errors import InputError, Unreachable
from pocketmt.release.published import Published
from pocketmt.release.record import Release
from pocketmt.release.results import PublishResult
from pocketmt.runtime.checksums import bundle_files
from pocketmt.runtime.manifest import CHECKSUMS_FILE
from pocketmt.storage.locks import locked
from pocketmt.system.paths import user_path
from pocketmt.system.redaction import redact

log = logging.getLogger(__name__)

Tag = tuple[int, int]
"""The minor and patch numbers."""

BRANCH = "releases"
_PACKAGE = "Package of "
_TIMEOUT_SECONDS = 300
_ADD_LISTED_FILES = ("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")


class _GitError(Exception):
    """What git said."""


class _Remote:
    """A git repository of tagged Swift packages.

    Git refuses a push that would move a tag or fork the branch, so two publishers are safe.
    """

    def __init__(self, location: str, setting: str, failure: str) -> None:
        """`failure` is the message for when git fails, with `{}` for what git said."""
        if not shutil.which("git"):
            raise InputError(f"{setting} is set, but git is not installed.")
        self.location, self._failure = location, failure

    @contextmanager
    def _connect(self) -> Iterator[tuple[Path, list[Tag]]]:
        """Yield a scratch repository, and the remote's tags. An empty local path is created."""
        try:
            with TemporaryDirectory() as folder:
                _git(work := Path(folder), "init", f"--initial-branch={BRANCH}")
                if self._is_unmade():
                    self._create(work)
                yield work, _tags(work, self.location)
        except _GitError as error:
            raise Unreachable(self._failure.format(redact(str(error)))) from None

    def _fetch_tags(self, work: Path, names: list[str]) -> None:
        specs = (f"refs/tags/{name}:refs/tags/{name}" for name in names)
        _git(work, "fetch", "--depth=1", "--no-tags", "--", self.location, *specs)

    def _push(self, work: Path, folder: Path, newest: Tag | None, minor: int, subject: str) -> str:
        """Tag `folder` 1.`minor`.0, or above the fetched `newest`, unless that already has it."""
        names = "\0".join(bundle_files(folder))
        _git(work, f"--work-tree={folder}", *_ADD_LISTED_FILES, text=names)
        tree = _git(work, "write-tree")
        if newest and tree == _git(work, "rev-parse", f"{_name(newest)}^{{tree}}"):
            return _name(newest)

        last_minor, patch = newest or (0, 0)
        tag = _name(max((minor, 0), (last_minor, patch + 1)))
        parents = ["-p", f"{_name(newest)}^{{commit}}"] if newest else []
        commit = _git(work, "commit-tree", tree, *parents, "-m", subject)
        targets = (f"{commit}:refs/heads/{BRANCH}", f"{commit}:refs/tags/{tag}")
        _git(work, "push", "--atomic", "--", self.location, *targets)
        log.info("Pushed %s to %s: %s.", tag, redact(self.location), subject)
        return tag

    def _is_unmade(self) -> bool:
        return (
            Path(self.location).is_absolute()
            and not any(Path(self.location).glob("[!.]*"))
            and not Path(self.location, ".git").exists()
        )

    def _create(self, work: Path) -> None:
        """A local path that holds nothing becomes a repository."""
        path = Path(self.location)
        with locked(path / ".lock", f"another publisher to create {path}"):
            _git(work, "init", "--bare", f"--initial-branch={BRANCH}", "--", self.location)


class Repository(_Remote):
    """The repository that one project's releases are published to."""

    def __init__(self, location: str, project: str) -> None:
        failure = (
            "The release is current here, but git could not hand it on: {} "
            "Check release.git, then run `pocketmt releases publish`."
        )
        super().__init__(location, "release.git", failure)
        self._project = project

    def published(self, version: int | None) -> Published:
        """Read what is there. `version` is the release that is to be published."""
        if self._is_unmade():
            return Published(self.location)
        with self._connect() as (work, tags):
            return self._fetch(work, tags, version)

    def publish(self, release: Release, check: Callable[[Published], None]) -> PublishResult:
        """Push the bundle under a new tag, unless the newest has it. `check` may refuse to."""
        release.require_intact_bundle()
        with self._connect() as (work, tags):
            check(self._fetch(work, tags, release.version))
            newest, subject = max(tags, default=None), f"{self._project}, release {release.version}"
            return {"tag": self._push(work, release.bundle, newest, release.version, subject)}

    def _fetch(self, work: Path, tags: list[Tag], version: int | None) -> Published:
        if not tags:
            return Published(self.location)
        newest = max(tags)
        names = [
            _name(tag) for tag in sorted(tags) if tag in (newest, (newest[0], 0), (version, 0))
        ]
        self._fetch_tags(work, names)
        digests = {}
        for name in names:
            owner, _, number = _subject(work, name).partition(", release ")
            if owner != self._project or not number.isdecimal():
                raise InputError(
                    f"The tag {name} in {self.location} is not a release of the project "
                    f"{self._project}. Give each project a release.git of its own."
                )
            checksums = _git(work, "show", f"{name}:{CHECKSUMS_FILE}") + "\n"
            digests[int(number)] = hashlib.sha256(checksums.encode()).hexdigest()
        return Published(self.location, digests)


class PackageRepository(_Remote):
    """The repository that a package of several pairs is published to."""

    def __init__(self, location: str) -> None:
        # As git reads it: a colon before the first slash makes it an address.
        if ":" not in location.partition("/")[0]:
            location = str(user_path(location).absolute())
        failure = "The package was written, but git could not hand it on: {} Check --git."
        super().__init__(location, "--git", failure)

    def publish(self, package: Path, releases: Mapping[str, int]) -> str:
        """Push a package, given each pair's release, and return its tag."""
        subject = _PACKAGE + ", ".join(f"{pair} {releases[pair]}" for pair in sorted(releases))
        with self._connect() as (work, tags):
            if newest := max(tags, default=None):
                self._require_successor(work, _name(newest), releases)
            return self._push(work, package, newest, newest[0] + 1 if newest else 1, subject)

    def _require_successor(self, work: Path, tag: str, releases: Mapping[str, int]) -> None:
        self._fetch_tags(work, [tag])
        subject, place = _subject(work, tag), f"The tag {tag} in {redact(self.location)}"
        if not subject.startswith(_PACKAGE):
            raise InputError(
                f"{place} is not from `pocketmt package`, so the package was written but not "
                "published. Give it a repository of its own."
            )
        pairs = {each.partition(" ")[0] for each in subject.removeprefix(_PACKAGE).split(", ")}
        if lost := sorted(pairs - releases.keys()):
            raise InputError(
                f"{place} has {', '.join(lost)}, which apps would lose, so the package was written "
                "but not published. Add the missing project, or publish to another repository."
            )


def _tags(work: Path, repository: str) -> list[Tag]:
    listing = _git(work, "ls-remote", "--tags", "--refs", "--", repository)
    found = re.findall(r"refs/tags/1\.(\d+)\.(\d+)$", listing, re.MULTILINE)
    return [(int(minor), int(patch)) for minor, patch in found]


def _subject(work: Path, tag: str) -> str:
    return _git(work, "log", "-1", "--format=%s", tag)


def _name(tag: Tag) -> str:
    return f"1.{tag[0]}.{tag[1]}"


def _git(work: Path, *arguments: str, text: str = "") -> str:
    identity = {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "pocketmt"), ("EMAIL", "pocketmt@localhost"))
    }
    fixed = {"GIT_DIR": str(work / "git"), "GIT_TERMINAL_PROMPT": "0"}
    try:
        result = subprocess.run(
            ["git", "-c", "core.autocrlf=false", *arguments],
            input=text,
            cwd=work,
            env=identity | dict(os.environ) | fixed,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        problem = " ".join(result.stderr.split()) if result.returncode else None
    except subprocess.TimeoutExpired:
        problem = f"no answer in {_TIMEOUT_SECONDS} s"
    if problem is not None:
        raise _GitError(problem)
    return result.stdout.strip()
