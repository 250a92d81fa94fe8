"""A bundle as a tagged commit, for Swift Package Manager to follow.

Release N is tagged 1.N.0. The package manager takes the highest tag and tags must not move, so
going back to an earlier release adds a patch tag to the highest one, with the earlier content.
"""

import logging
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketmt.errors import CheckFailed, InputError, Unreachable
from pocketmt.redaction import redact
from pocketmt.release.record import Release
from pocketmt.runtime.checksums import bundle_files, damaged_files, read_checksums
from pocketmt.runtime.manifest import CHECKSUMS_FILE

log = logging.getLogger(__name__)

BRANCH = "releases"
_TIMEOUT_SECONDS = 300
_ADD_LISTED_FILES = ("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")


def push_tag(release: Release, project: str, repository: str) -> str:
    """The tag that holds this release. A local path that does not exist becomes a repository."""
    if not shutil.which("git"):
        raise InputError("release.git is set, but git is not installed.")
    if damaged := damaged_files(release.bundle, read_checksums(release.bundle / CHECKSUMS_FILE)):
        raise CheckFailed(f"{release.bundle / min(damaged)} is not as released. Restore it.")
    with TemporaryDirectory() as folder:
        work = Path(folder)
        if Path(repository).is_absolute() and not any(Path(repository).glob("*")):
            _git(work, "init", "--bare", f"--initial-branch={BRANCH}", "--", repository)
        _git(work, "init", f"--initial-branch={BRANCH}")
        newest = max(_tags(work, repository), default=None)
        parents = []
        if newest:
            _git(work, "fetch", "--depth=1", "--", repository, f"refs/tags/{_name(newest)}")
            owner = _git(work, "log", "-1", "--format=%s", "FETCH_HEAD").partition(", release")[0]
            if owner != project:
                raise InputError(
                    f"The tag {_name(newest)} in {repository} is not a release of the project "
                    f"{project}. Give each project a release.git of its own."
                )
            parents = ["-p", "FETCH_HEAD^{commit}"]

        names = "\0".join(bundle_files(release.bundle))
        _git(work, f"--work-tree={release.bundle}", *_ADD_LISTED_FILES, text=names)
        tree = _git(work, "write-tree")
        if newest and tree == _git(work, "rev-parse", "FETCH_HEAD^{tree}"):
            return _name(newest)

        minor, patch = newest or (0, 0)
        tag = _name(max((release.version, 0), (minor, patch + 1)))
        subject = f"{project}, release {release.version}"
        commit = _git(work, "commit-tree", tree, *parents, "-m", subject)
        targets = (f"{commit}:refs/heads/{BRANCH}", f"{commit}:refs/tags/{tag}")
        _git(work, "push", "--atomic", "--", repository, *targets)
    log.info("Pushed release %d to %s as %s.", release.version, repository, tag)
    return tag


def _tags(work: Path, repository: str) -> list[tuple[int, int]]:
    listing = _git(work, "ls-remote", "--tags", "--refs", "--", repository)
    found = re.findall(r"refs/tags/1\.(\d+)\.(\d+)$", listing, re.MULTILINE)
    return [(int(minor), int(patch)) for minor, patch in found]


def _name(tag: tuple[int, int]) -> str:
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
