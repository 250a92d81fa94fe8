"""Handing the current release on. Doing it twice changes nothing, so every run makes sure."""

import json
import logging
from pathlib import Path

import fsspec

from pocketmt.config.release import ReleaseSettings
from pocketmt.errors import CheckFailed, InputError, Unreachable
from pocketmt.locks import locked
from pocketmt.release.archive import checksum_file
from pocketmt.release.git import push_tag
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.store import Summary, atomic_file, file_digest, require_format

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
LATEST = "latest.json"


def publish_current(registry: Registry, settings: ReleaseSettings | None = None) -> Summary:
    """Where the current release now is. Without settings, the last destinations are used."""
    with locked(registry.project.folder / ".publish.lock", "another upload to end"):
        to, current = settings or registry.pointers(), registry.current()
        published = {}
        if current and to.publish:
            published["latest"] = _upload(current, registry.project.name, to.publish)
        if current and to.git:
            published["tag"] = push_tag(current, registry.project.name, to.git)
        return published


def open_destination(location: str) -> tuple[fsspec.AbstractFileSystem, str]:
    if "://" in location and not location.startswith(("s3://", "file://")):
        raise InputError(
            f"release.publish cannot be {location}. Give a folder or an s3:// address."
        )
    try:
        return fsspec.url_to_fs(location, skip_instance_cache=True)
    except ImportError as error:
        raise InputError(f"{location} needs s3fs: pip install 'pocketmt[s3]'.") from error


def _upload(release: Release, project: str, location: str) -> str:
    checksum = checksum_file(release.archive)
    digest = file_digest(release.archive)
    if not checksum.read_text("utf-8").startswith(digest):
        raise CheckFailed(f"{release.archive} no longer matches its checksum. Restore it.")
    latest = {
        "format_version": FORMAT_VERSION,
        "project": project,
        "version": release.version,
        "created": release.record.created,
        "source": release.record.source,
        "target": release.record.target,
        "archive": release.archive.name,
        "bytes": release.archive.stat().st_size,
        "sha256": digest,
    }
    files, root = open_destination(location)
    try:
        there = _read_latest(files, f"{root}/{LATEST}")
        if isinstance(version := there.get("format_version"), int):
            require_format(f"{location.rstrip('/')}/{LATEST}", version, FORMAT_VERSION)
        if there.get("project", project) != project:
            raise InputError(
                f"{location} holds the releases of the project {there['project']}. "
                "Give each project a release.publish of its own."
            )
        if there != latest or not files.exists(f"{root}/{release.archive.name}"):
            for path in (release.archive, checksum):
                _put(files, f"{root}/{path.name}", path.read_bytes())
            # Last, so that whoever reads it finds the files that it names.
            _put(files, f"{root}/{LATEST}", json.dumps(latest, indent=2).encode() + b"\n")
            log.info("Published release %d to %s.", release.version, location)
    except InputError:
        raise
    except Exception as error:  # s3fs lets botocore's own errors through.
        raise Unreachable(
            f"Release {release.version} is current here, but could not be published to {location} "
            f"({error}). Check it and its credentials, then run `pocketmt releases publish`."
        ) from error
    return f"{location.rstrip('/')}/{LATEST}"


def _read_latest(files: fsspec.AbstractFileSystem, path: str) -> Summary:
    try:
        return dict(json.loads(files.cat_file(path)))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _put(files: fsspec.AbstractFileSystem, path: str, content: bytes) -> None:
    if "file" in files.protocol:
        with atomic_file(Path(path)) as scratch:
            scratch.write_bytes(content)
    else:
        files.pipe_file(path, content)
