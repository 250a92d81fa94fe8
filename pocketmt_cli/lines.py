"""Line-by-line input and output for `translate`. An interruption keeps the finished lines."""

import codecs
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pocketmt.errors import InputError
from pocketmt.storage.files import full_disk_explained
from pocketmt_cli.console import err, escape_controls

# Enough to keep every core busy, and the most that an interruption loses.
_READ_BYTES = 1 << 16


def line_batches(file: BinaryIO) -> Iterator[list[bytes]]:
    """Yield the complete lines available so far: a file in batches, a pipe without delay."""
    pending, is_first = b"", True
    while arrived := os.read(file.fileno(), _READ_BYTES):
        if is_first and arrived.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError("The input is UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`.")
        is_first = False
        *lines, pending = (pending + arrived).split(b"\n")
        yield [line.removesuffix(b"\r") for line in lines]
    if pending:
        yield [pending.removesuffix(b"\r")]


def as_text(line: bytes) -> str | None:
    """Decode a line, or return None if it is not UTF-8."""
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def write_line(output: BinaryIO, line: bytes) -> None:
    """Write a line. Escape control characters unless the output is a regular file."""
    if not stat.S_ISREG(os.fstat(output.fileno()).st_mode):
        line = escape_controls(line.decode(errors="backslashreplace")).encode()
    output.write(line + b"\n")


@contextmanager
def output_stream(path: Path | None) -> Iterator[BinaryIO]:
    """Open `path`, or stdout. A file is replaced on success; a failure leaves `<name>.partial`."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        with _write_atomically(path.resolve()) as file:
            yield file


@contextmanager
def _write_atomically(path: Path) -> Iterator[BinaryIO]:
    if not path.parent.is_dir():
        raise InputError(
            f"There is no folder {path.parent} to write {path.name} in. Create it first."
        )
    partial = path.with_name(f"{path.name}.partial")
    if partial.exists():
        raise InputError(
            f"{partial} holds the lines of a translation that has not finished. "
            "Rename it to keep them, or delete it."
        )
    try:
        with full_disk_explained(path.parent), partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
    except BaseException:
        if partial.exists() and partial.stat().st_size:
            err.print(f"{path} is unchanged. The lines translated so far are in {partial}.")
        else:
            partial.unlink(missing_ok=True)
        raise
    partial.replace(path)
