"""update.json: the signed statement of which release apps should use, and of its files.

Announcement.swift reads it; change both or neither. All that is signed comes from this workspace,
since anyone who can write to a destination can change what is there.
"""

import json
import logging
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from pocketmt.errors import InputError
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.release.signing import SigningKey
from pocketmt.runtime.checksums import read_checksums
from pocketmt.runtime.manifest import CHECKSUMS_FILE, GOLDEN_FILE, MODEL_FOLDER
from pocketmt.storage.files import require_format

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
UPDATE = "update.json"
# Keeps a signature that the key made for another purpose from passing as one of these.
_CONTEXT = "pocketmt update\n"


class File(BaseModel):
    """A file that an app downloads."""

    path: str
    """Where the app keeps it, relative to the model folder."""
    bytes: int
    digest: str

    @property
    def remote_path(self) -> str:
        """Relative to the destination. Named by content, so that no cache can serve it stale."""
        return f"files/{self.digest}"


class Announcement(BaseModel):
    """What is signed."""

    format_version: int = FORMAT_VERSION
    project: str
    source: str
    target: str
    sequence: int
    """Higher in each new announcement, even one that goes back to an earlier release."""
    release: int
    replaces: list[int]
    """Releases with higher numbers that were current before. An app may have one built in."""
    files: list[File]


class Signature(BaseModel):
    """One key's signature of an announcement."""

    public_key: str
    signature: str


class Envelope(BaseModel):
    """The content of update.json."""

    format_version: int = FORMAT_VERSION
    announcement: str
    """JSON in a string, so that the bytes that were signed are the bytes that are read."""
    signatures: list[Signature]

    @classmethod
    def parse(cls, content: bytes, address: str) -> "Envelope | None":
        """None if it is missing or damaged."""
        try:
            fields = dict(json.loads(content))
            if isinstance(version := fields.get("format_version"), int):
                require_format(address, version, FORMAT_VERSION)
            return cls.model_validate(fields)
        except (ValueError, TypeError):
            return None

    @property
    def public_keys(self) -> set[str]:
        """The keys that it claims to be signed with."""
        return {each.public_key for each in self.signatures}


def release_files(release: Release) -> list[tuple[File, Path]]:
    """The model folder's files and the golden cases, each with where it is kept here."""
    release.require_intact_bundle()
    digests = read_checksums(release.bundle / CHECKSUMS_FILE)
    names = {
        name.removeprefix(f"{MODEL_FOLDER}/"): name
        for name in digests
        if name.startswith(f"{MODEL_FOLDER}/")
    } | {Path(GOLDEN_FILE).name: GOLDEN_FILE}
    files = []
    for path, name in names.items():
        local = release.bundle / name
        files.append((File(path=path, bytes=local.stat().st_size, digest=digests[name]), local))
    return files


class Signer:
    """Signs a project's announcements with each of its keys."""

    def __init__(self, registry: Registry, key_files: Sequence[str]) -> None:
        self._registry = registry
        try:
            keys = [SigningKey.read(Path(each)) for each in key_files]
        except InputError as error:
            raise InputError(
                f"{error} Nothing was published. Restore the key, or name its new place in "
                "release.signing_keys or with `pocketmt releases publish --signing-key FILE`."
            ) from error
        self._keys = {key.public: key for key in keys}

    def require_shared_key(self, published: Envelope, address: str) -> None:
        """Refuse a change of keys that would cut off every app at once."""
        if not published.public_keys & self._keys.keys():
            raise InputError(
                f"{address} is signed with other keys than these, so apps would refuse the update "
                "and nothing was published. List the earlier key too in release.signing_keys. "
                f"If it is lost or has leaked, delete {address} and publish again."
            )

    def announce(
        self, release: Release, files: list[File], published: Envelope | None
    ) -> Envelope | None:
        """A new update.json, or None if `published` is the last one and is still right."""
        with self._registry.changing() as pointers:
            once_current = {*pointers.promoted, *pointers.withdrawn}
            announcement = Announcement(
                project=self._registry.project.name,
                source=release.record.source,
                target=release.record.target,
                sequence=pointers.sequence,
                release=release.version,
                replaces=sorted(each for each in once_current if each > release.version),
                files=files,
            )
            if self._sign(announcement) == published:
                return None
            # The clock keeps it rising even if both the registry and the destination are lost.
            last = max(pointers.sequence, self._own_sequence(published))
            announcement.sequence = pointers.sequence = max(last + 1, int(time.time()))
        for dropped in sorted(published.public_keys - self._keys.keys()) if published else ():
            log.warning("Apps that trust only the key %.44s get no more updates.", dropped)
        return self._sign(announcement)

    def _sign(self, announcement: Announcement) -> Envelope:
        text = announcement.model_dump_json()
        signatures = [
            Signature(public_key=public, signature=self._keys[public].sign(_message(text)))
            for public in sorted(self._keys)
        ]
        return Envelope(announcement=text, signatures=signatures)

    def _own_sequence(self, published: Envelope | None) -> int:
        """Its sequence number if one of these keys really signed it, and otherwise 0."""
        if published and any(
            key.has_signed(_message(published.announcement), each.signature)
            for each in published.signatures
            if (key := self._keys.get(each.public_key))
        ):
            return Announcement.model_validate_json(published.announcement).sequence
        return 0


def _message(announcement: str) -> bytes:
    return (_CONTEXT + announcement).encode(errors="replace")
