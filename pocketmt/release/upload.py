"""A folder or bucket as a destination: each release's zip, its checksum, and latest.json.

With a signing key it also gets the model's files one by one, and update.json.
"""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pocketmt.errors import InputError, PocketMTError, Unreachable
from pocketmt.release.announcement import UPDATE, Envelope, File, Signer, release_files
from pocketmt.release.archive import CHECKSUM_LINE, checksum_file, checksum_line, verified_digest
from pocketmt.release.published import Published
from pocketmt.release.record import Release
from pocketmt.release.results import PublishResult
from pocketmt.storage.files import atomic_file, require_format
from pocketmt.storage.locks import locked
from pocketmt.storage.remote import open_filesystem

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
LATEST = "latest.json"
_ARCHIVE = re.compile(r"pocketmt-.+-(\d+)\.zip")


class Upload:
    """A folder or bucket that releases are published to.

    Two publishers take turns in a folder. In a bucket, conditional writes stop the slower one.
    """

    def __init__(self, location: str, project: str, signer: Signer | None = None) -> None:
        self.location, self._project, self._signer = location, project, signer
        self._files, self._root = open_filesystem(location)
        self._is_folder = "file" in self._files.protocol

    def published(self, version: int | None) -> Published:
        """Read what is there. `version` is the release that is to be published."""
        with self._faults_explained():
            self._files.invalidate_cache()
            latest, archives = self._latest(), self._archives()
            self._require_keys()
            wanted = {max(archives, default=None), version}
            digests = {each: self._digest(archives[each]) for each in archives if each in wanted}
        if isinstance(number := latest.get("version"), int) and "sha256" in latest:
            digests.setdefault(number, latest["sha256"])
        return Published(self.location, digests)

    def publish(self, release: Release, check: Callable[[Published], None]) -> PublishResult:
        """Upload the release and announce it. `check` may refuse to, given what is published."""
        digest, record = verified_digest(release.archive), release.record
        latest = {
            "format_version": FORMAT_VERSION,
            "project": self._project,
            "version": release.version,
            "created": record.created,
            "source": record.source,
            "target": record.target,
            "archive": release.archive.name,
            "bytes": release.archive.stat().st_size,
            "sha256": digest,
        }
        files = release_files(release) if self._signer else []
        turn = locked(Path(self._root, ".lock"), f"another upload to {self.location}")
        with self._faults_explained(), turn if self._is_folder else nullcontext():
            # Noted before the check, so that no write replaces what the check has not seen.
            announced, archive = self._info(LATEST), self._info(release.archive.name)
            signed = self._info(UPDATE)
            check(published := self.published(release.version))
            if published.digests.get(release.version, digest) != digest:
                raise InputError(
                    f"{release.archive} differs from the one in {self.location}, and a published "
                    "release never changes. Copy that zip and its checksum back from there."
                )
            if archive.get("size") != latest["bytes"]:
                self._put(release.archive.name, release.archive.read_bytes(), archive)
            checksum, line = (
                checksum_file(release.archive).name,
                checksum_line(release.archive, digest),
            )
            if self._read(checksum) != line:
                self._put(checksum, line, self._info(checksum))
            for file, local in files:
                self._put_file(file, local)
            # These two come last, so that whoever reads them finds the files that they name.
            if self._latest() != latest:
                self._put(LATEST, json.dumps(latest, indent=2).encode() + b"\n", announced)
                log.info("Published release %d to %s.", release.version, self.location)
            if not self._signer:
                return {"latest": self._address(LATEST)}
            if new := self._signer.announce(release, [file for file, _ in files], self._update()):
                self._put(UPDATE, new.model_dump_json(indent=2).encode() + b"\n", signed)
                log.info("Signed release %d for apps to download.", release.version)
        return {"latest": self._address(LATEST), "update": self._address(UPDATE)}

    def _require_keys(self) -> None:
        """Apps that follow update.json must not be left behind without a word."""
        address = self._address(UPDATE)
        if not self._signer and self._info(UPDATE):
            raise InputError(
                f"Apps follow the signed {address}, and no signing key was given, so nothing was "
                "published. Set release.signing_keys, or run `pocketmt releases publish "
                f"--signing-key FILE`. To stop updating apps, delete {address}."
            )
        if self._signer and (update := self._update()):
            self._signer.require_shared_key(update, address)

    def _update(self) -> Envelope | None:
        return Envelope.parse(self._read(UPDATE), self._address(UPDATE))

    def _put_file(self, file: File, local: Path) -> None:
        """It is compared in full, since one changed byte makes every app refuse the release."""
        if self._read(file.remote_path) != (content := local.read_bytes()):
            self._put(file.remote_path, content, self._info(file.remote_path))

    def _latest(self) -> dict[str, Any]:
        """A damaged one counts as none: the zips still tell whose releases these are."""
        try:
            latest = dict(json.loads(self._read(LATEST)))
        except (ValueError, TypeError):
            return {}
        if isinstance(version := latest.get("format_version"), int):
            require_format(self._address(LATEST), version, FORMAT_VERSION)
        if latest.get("project", self._project) != self._project:
            raise InputError(
                f"{self.location} holds the releases of the project {latest['project']}. "
                "Give each project a release.publish of its own."
            )
        return latest

    def _archives(self) -> dict[int, str]:
        try:
            names = [path.rpartition("/")[2] for path in self._files.ls(self._root, detail=False)]
        except FileNotFoundError:
            return {}
        return {int(found[1]): name for name in names if (found := _ARCHIVE.fullmatch(name))}

    def _digest(self, archive: str) -> str:
        if listed := CHECKSUM_LINE.fullmatch(self._read(f"{archive}.sha256")):
            return listed[1].decode()
        return hashlib.sha256(self._read(archive)).hexdigest()

    def _info(self, name: str) -> dict[str, Any]:
        self._files.invalidate_cache()
        try:
            return self._files.info(self._path(name))
        except FileNotFoundError:
            return {}

    def _read(self, name: str) -> bytes:
        try:
            return self._files.cat_file(self._path(name))
        except FileNotFoundError:
            return b""

    def _put(self, name: str, content: bytes, replacing: dict[str, Any]) -> None:
        """`replacing` is from `_info`. S3 refuses the write if the object has changed since."""
        if self._is_folder:
            with atomic_file(Path(self._root, name)) as scratch:
                scratch.write_bytes(content)
        else:
            condition = {"IfMatch": replacing["ETag"]} if replacing else {"IfNoneMatch": "*"}
            # One request whatever the size, since the condition does not cover an upload in parts.
            self._files.pipe_file(self._path(name), content, chunksize=2**32, **condition)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _address(self, name: str) -> str:
        return f"{self.location.rstrip('/')}/{name}"

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        try:
            yield
        except PocketMTError:
            raise
        except Exception as error:  # s3fs lets botocore's own errors through.
            raise Unreachable(
                f"The release is current here, but could not be published to {self.location} "
                f"({error}). Check it and its credentials, then run `pocketmt releases publish`."
            ) from error
