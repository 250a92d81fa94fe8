"""A bundle as a tagged commit, for Swift Package Manager to follow.

Release N is tagged 1.N.0. The package manager takes the highest tag and tags must not move, so
going back to an earlier release adds a patch tag to the highest one, with the earlier content.
"""

import hashlib
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketmt.errors import CheckFailed, InputError, Unreachable
from pocketmt.release.published import Published
from pocketmt.release.record import Release
from pocketmt.release.results import PublishResult
from pocketmt.runtime.checksums import bundle_files
from pocketmt.runtime.manifest import CHECKSUMS_FILE
from pocketmt.storage.locks import locked
from pocketmt.system.redaction import redact

log = logging.getLogger(__name__)

Tag = tuple[int, int]
"""The minor and patch numbers."""

BRANCH = "releases"
_TIMEOUT_SECONDS = 300
_ADD_LISTED_FILES = ("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")


class Repository:
    """A git repository that releases are published to.

    Git refuses a push that would move a tag or fork the branch, so two publishers are safe.
    """

    def __init__(self, location: str, project: str) -> None:
        if not shutil.which("git"):
            raise InputError("release.git is set, but git is not installed.")
        self.location, self._project = location, project

    def published(self, version: int | None) -> Published:
        """Read what is there. `version` is the release that is to be published."""
        if self._is_unmade():
            return Published(self.location)
        with _scratch_repository() as work:
            return self._fetch(work, _tags(work, self.location), version)

    def publish(self, release: Release, check: Callable[[Published], None]) -> PublishResult:
        """Push the bundle under a new tag, unless the newest has it. `check` may refuse to."""
        if damaged := release.bundle_damage():
            raise CheckFailed(
                f"{release.bundle / min(damaged)} is not as released. "
                f"Restore the bundle from {release.archive}."
            )
        with _scratch_repository() as work:
            if self._is_unmade():
                self._create(work)
            tags = _tags(work, self.location)
            check(self._fetch(work, tags, release.version))

            names = "\0".join(bundle_files(release.bundle))
            _git(work, f"--work-tree={release.bundle}", *_ADD_LISTED_FILES, text=names)
            tree, newest = _git(work, "write-tree"), max(tags, default=None)
            if newest and tree == _git(work, "rev-parse", f"{_name(newest)}^{{tree}}"):
                return {"tag": _name(newest)}

            minor, patch = newest or (0, 0)
            tag = _name(max((release.version, 0), (minor, patch + 1)))
            parents = ["-p", f"{_name(newest)}^{{commit}}"] if newest else []
            subject = f"{self._project}, release {release.version}"
            commit = _git(work, "commit-tree", tree, *parents, "-m", subject)
            targets = (f"{commit}:refs/heads/{BRANCH}", f"{commit}:refs/tags/{tag}")
            _git(work, "push", "--atomic", "--", self.location, *targets)
        log.info("Pushed release %d to %s as %s.", release.version, self.location, tag)
        return {"tag": tag}

    def _fetch(self, work: Path, tags: list[Tag], version: int | None) -> Published:
        if not tags:
            return Published(self.location)
        newest = max(tags)
        names = [
            _name(tag) for tag in sorted(tags) if tag in (newest, (newest[0], 0), (version, 0))
        ]
        specs = (f"refs/tags/{name}:refs/tags/{name}" for name in names)
        _git(work, "fetch", "--depth=1", "--no-tags", "--", self.location, *specs)
        digests = {}
        for name in names:
            owner, _, number = _git(work, "log", "-1", "--format=%s", name).partition(", release ")
            if owner != self._project or not number.isdecimal():
                raise InputError(
                    f"The tag {name} in {self.location} is not a release of the project "
                    f"{self._project}. Give each project a release.git of its own."
                )
            checksums = _git(work, "show", f"{name}:{CHECKSUMS_FILE}") + "\n"
            digests[int(number)] = hashlib.sha256(checksums.encode()).hexdigest()
        return Published(self.location, digests)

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


@contextmanager
def _scratch_repository() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        _git(Path(folder), "init", f"--initial-branch={BRANCH}")
        yield Path(folder)


def _tags(work: Path, repository: str) -> list[Tag]:
    listing = _git(work, "ls-remote", "--tags", "--refs", "--", repository)
    found = re.findall(r"refs/tags/1\.(\d+)\.(\d+)$", listing, re.MULTILINE)
    return [(int(minor), int(patch)) for minor, patch in found]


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
        raise Unreachable(
            f"The release is current here, but git could not hand it on: {redact(problem)} "
            "Check release.git, then run `pocketmt releases publish`."
        )
    return result.stdout.strip()
