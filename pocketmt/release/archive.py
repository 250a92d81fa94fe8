"""A bundle as one zip, with a checksum beside it."""

import zipfile
from pathlib import Path

from pocketmt.runtime.checksums import bundle_files
from pocketmt.store import file_digest

TOP_FOLDER = "PocketMT"


def checksum_file(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}.sha256")


def write_archive(bundle: Path, archive: Path) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as file:
        for name in bundle_files(bundle):
            file.write(bundle / name, f"{TOP_FOLDER}/{name}")
    checksum_file(archive).write_text(f"{file_digest(archive)}  {archive.name}\n", "utf-8")
