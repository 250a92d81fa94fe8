"""A bundle as one zip, with a checksum beside it."""

import logging
import re
import zipfile
from pathlib import Path

from pocketmt.runtime.checksums import bundle_files
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import damage_explained, file_digest

log = logging.getLogger(__name__)

TOP_FOLDER = "PocketMT"
CHECKSUM_LINE = re.compile(rb"([0-9a-f]{64})  .+\n")
_CURE = "Restore it from a backup, or from where it was published."


def checksum_file(archive: Path) -> Path:
    """Where a zip's SHA-256 is kept."""
    return archive.with_name(f"{archive.name}.sha256")


def checksum_line(archive: Path, digest: str) -> bytes:
    """The checksum file's content, as `shasum -c` reads it."""
    return f"{digest}  {archive.name}\n".encode()


def write_archive(bundle: Path, archive: Path) -> None:
    """Zip a bundle, and write its checksum.

    File times and modes are left out, since they would show the time zone and umask.
    """
    with zipfile.ZipFile(archive, "w") as file:
        for name in bundle_files(bundle):
            entry = zipfile.ZipInfo(f"{TOP_FOLDER}/{name}")
            entry.external_attr = 0o100644 << 16
            file.writestr(entry, (bundle / name).read_bytes(), zipfile.ZIP_DEFLATED)
    checksum_file(archive).write_bytes(checksum_line(archive, file_digest(archive)))


def verified_digest(archive: Path) -> str:
    """The digest of a sound zip. A checksum file that was lost or damaged is written again."""
    with damage_explained(archive, _CURE):
        digest = file_digest(archive)
        checksum, line = checksum_file(archive), checksum_line(archive, digest)
        stated = checksum.read_bytes() if checksum.is_file() else b""
        if stated != line:
            if (
                CHECKSUM_LINE.fullmatch(stated)
                or not zipfile.is_zipfile(archive)
                or verify_bundle(archive)
            ):
                raise ValueError("not as released")
            log.warning("%s was lost or damaged, and has been written again.", checksum)
            checksum.write_bytes(line)
    return digest
