"""Unpacking archives and decompressing files for the readers."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pocketmt.corpus import rows
from pocketmt.errors import InputError

DECOMPRESSORS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
}
_CORRUPTION_ERRORS = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class Document:
    """A file or an archive member. `load` returns its decompressed bytes."""

    name: str
    """The path, followed by the member's if it is in an archive."""
    load: Callable[[], bytes]
    partner: Document | None = None
    """The target side, where each language has a file of its own."""
    in_archive: bool = False


def unpack(path: Path) -> list[Document]:
    """List the documents at `path`: the file itself, or an archive's members sorted by name."""
    with _read_errors_explained(str(path)):
        with path.open("rb") as file:
            is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                members = check_zip(archive, str(path), path.stat().st_size)
            if "xl/workbook.xml" not in members:
                return [_member(path, name, partial(_from_zip, path, name)) for name in members]
        elif re.search(r"\.(tgz|tar(\.\w+)?)$", path.name, re.IGNORECASE):
            return _tar_members(path)
    return [Document(str(path), partial(_load, str(path), partial(_from_disk, path)))]


def check_zip(archive: zipfile.ZipFile, name: str, packed_bytes: int) -> list[str]:
    """Check a zip against the size limits, and return the names of its files."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_member_count(name, len(members))
    if sum(member.file_size for member in members) > rows.expansion_limit(packed_bytes):
        raise _too_large(name, packed_bytes)
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name} is protected by a password. Unpack it, and pass the files.")
    return sorted(member.filename for member in members)


def _tar_members(path: Path) -> list[Document]:
    data = _load(str(path), partial(_from_disk, path))
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        members = {member.name: member for member in archive if member.isfile()}
    _check_member_count(str(path), len(members))
    view = memoryview(data)
    return [
        _member(path, name, view[member.offset_data : member.offset_data + member.size].tobytes)
        for name, member in sorted(members.items())
    ]


def _member(archive: Path, name: str, read: Callable[[], bytes]) -> Document:
    full_name = f"{archive}/{name.removeprefix('./')}"
    return Document(full_name, partial(_load, full_name, read), in_archive=True)


def _from_zip(path: Path, name: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)


def _from_disk(path: Path) -> bytes:
    if path.stat().st_size > rows.MAX_FILE_BYTES:
        raise InputError(
            f"{path} is over the limit of {rows.MAX_FILE_BYTES >> 30} GiB for one file. "
            "Split it, and pass the parts."
        )
    return path.read_bytes()


def _load(name: str, read: Callable[[], bytes]) -> bytes:
    with _read_errors_explained(name):
        data = read()
        for magic, decompressor in DECOMPRESSORS.items():
            if re.match(magic, data):
                unpacked = io.BytesIO()
                with decompressor(io.BytesIO(data)) as stream:
                    while chunk := stream.read(2**20):
                        unpacked.write(chunk)
                        if unpacked.tell() > rows.expansion_limit(len(data)):
                            raise _too_large(name, len(data))
                return unpacked.getvalue()
        return data


def _check_member_count(name: str, count: int) -> None:
    if count > rows.MAX_ARCHIVE_MEMBERS:
        raise InputError(
            f"{name} holds {count:,} files, over the limit of {rows.MAX_ARCHIVE_MEMBERS:,}. "
            "Unpack it, and pass the files that you need."
        )


def _too_large(name: str, packed_bytes: int) -> InputError:
    return InputError(
        f"{name} expands to more than {rows.expansion_limit(packed_bytes) >> 20:,} MiB, the "
        "limit for an archive of its size. If you trust it, unpack it and pass the files."
    )


@contextmanager
def _read_errors_explained(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(f"{name} cannot be opened: permission denied. Make it readable.") from None
    except NotImplementedError as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Pass the files in it.") from None
    except _CORRUPTION_ERRORS as error:
        raise InputError(
            f"{name} is damaged or truncated ({error}). Copy or download it again."
        ) from None
