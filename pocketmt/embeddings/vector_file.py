"""Streaming word vectors from text: fastText .vec, GloVe and word2vec, plain or compressed."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import fsspec
import numpy as np
from numpy.typing import NDArray

from pocketmt.errors import InputError

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def read_vectors(
    path: Path, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """The wanted words with their vectors, in the file's order."""
    size = 0
    for number, line in _lines(path):
        if not size:
            fields = line.replace("\t", " ").split(" ")
            if len(fields) == 2 and all(field.isdecimal() for field in fields):
                size = int(fields[1])
                continue
            size = _trailing_numbers(fields[1:])
        # Words may hold spaces, so the numbers are counted from the right.
        word, *numbers = line.replace("\t", " ").rsplit(" ", size)
        if not size or len(numbers) != size:
            raise _bad_line(path, number, size)
        if wanted(word):
            if _trailing_numbers(numbers) != size:
                raise _bad_line(path, number, size)
            yield word, np.array(numbers, np.float32)
    if not size:
        raise InputError(f"{path} is empty. Give embeddings.vectors a file of word vectors.")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    compression = fsspec.utils.infer_compression(path.name)
    try:
        with path.open("rb") as raw, fsspec.compression.compr[compression](raw, mode="rb") as file:
            for number, line in enumerate(file, 1):
                if text := line.decode("utf-8-sig").rstrip("\r\n\t "):
                    yield number, text
    except (UnicodeDecodeError, EOFError, OSError, *_DAMAGED_ARCHIVE) as error:
        raise InputError(
            f"{path} cannot be read as UTF-8 text ({error}). "
            "Give embeddings.vectors a text vector file, such as fastText's .vec."
        ) from error


def _trailing_numbers(fields: list[str]) -> int:
    for count, field in enumerate(reversed(fields)):
        try:
            if not np.isfinite(float(field)):
                return count
        except ValueError:
            return count
    return len(fields)


def _bad_line(path: Path, number: int, size: int) -> InputError:
    expected = f"{size} numbers" if size else "its numbers"
    return InputError(f"{path}, line {number}: expected a word and {expected}. Mend or remove it.")
