"""Unpacking archives and decompressing files for the readers."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, AnyStr

from pocketmt.corpus import rows
from pocketmt.errors import InputError
from pocketmt.storage.files import full_disk_explained

CHUNK_BYTES = 2**20
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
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
    """A file or an archive member."""

    name: str
    """The path, followed by the member's if it is in an archive."""
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    """Opens its bytes as they are stored, which may be compressed."""
    size: int
    """The number of those bytes."""
    partner: Document | None = None
    """The target side, where each language has a file of its own. The rest of a
    `pairing.Group` follow as its partner, and so on."""
    in_archive: bool = False

    def chunks(self) -> Iterator[bytes]:
        """Yield its decompressed bytes, a megabyte at a time."""
        with _read_errors_explained(self.name), self.open() as stored:
            start = stored.read(16)
            stored.seek(0)
            found = (each for magic, each in DECOMPRESSORS.items() if re.match(magic, start))
            decompressor = next(found, None)
            with decompressor(stored) if decompressor else stored as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    if decompressor and stream.tell() > rows.expansion_limit(self.size):
                        raise _too_large(self.name, self.size)
                    yield chunk

    def load(self) -> bytes:
        """Return all its decompressed bytes."""
        return b"".join(self.within_memory(self.chunks()))

    def within_memory(self, pieces: Iterable[AnyStr]) -> Iterator[AnyStr]:
        """Pass on the pieces of its content, up to the limit for a file that is read whole."""
        total = 0
        for piece in pieces:
            if (total := total + len(piece)) > rows.MAX_LOADED_BYTES:
                raise InputError(
                    f"{self.name} is over the limit of {rows.MAX_LOADED_BYTES >> 30} GiB for one "
                    "file of its format. Split it, or export it as TSV."
                )
            yield piece

    def start(self) -> bytes:
        """Return its first decompressed bytes, which hold any signature or header."""
        return next(self.chunks(), b"")


def as_document(path: Path) -> Document:
    """The file at `path`, not unpacked."""
    with _read_errors_explained(str(path)):
        return Document(str(path), lambda: path.open("rb"), path.stat().st_size)


def unpack(path: Path) -> list[Document]:
    """List the documents at `path`: the file itself, or an archive's members sorted by name."""
    with _read_errors_explained(str(path)):
        whole = as_document(path)
        with whole.open() as file:
            is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        if is_zip:
            with zipfile.ZipFile(path) as archive:
                names = check_zip(archive, whole.name, whole.size)
                sizes = {name: archive.getinfo(name).file_size for name in names}
            if "xl/workbook.xml" not in names:
                return [_member(path, x, partial(_in_zip, path, x), sizes[x]) for x in names]
        elif re.search(r"\.(tgz|tar(\.\w+)?)$", path.name, re.IGNORECASE):
            return _tar_members(whole)
    return [whole]


def check_zip(archive: zipfile.ZipFile, name: str, packed_bytes: int) -> list[str]:
    """Check a zip against the size limits, and return the names of its files."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_member_count(name, len(members))
    if sum(member.file_size for member in members) > rows.expansion_limit(packed_bytes):
        raise _too_large(name, packed_bytes)
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name} is protected by a password. Unpack it, and pass the files.")
    return sorted(member.filename for member in members)


def _tar_members(whole: Document) -> list[Document]:
    """A compressed tar cannot be read out of order, so its members come from a temporary copy."""
    with full_disk_explained(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as copy:
        copy.writelines(whole.chunks())
        copy.seek(0)
        archive = tarfile.TarFile(fileobj=(kept := os.fdopen(os.dup(copy.fileno()), "rb")))
        weakref.finalize(archive, kept.close)
    members = {member.name: member for member in archive if member.isfile()}
    _check_member_count(whole.name, len(members))
    return [
        _member(Path(whole.name), name, partial(_in_tar, archive, member), member.size)
        for name, member in sorted(members.items())
    ]


def _member(
    archive: Path, name: str, opener: Callable[[], AbstractContextManager[IO[bytes]]], size: int
) -> Document:
    return Document(f"{archive}/{name.removeprefix('./')}", opener, size, in_archive=True)


@contextmanager
def _in_zip(path: Path, name: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(name) as member:
        yield member


def _in_tar(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    file = archive.extractfile(member)
    assert file, "only regular files are listed"
    return file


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
