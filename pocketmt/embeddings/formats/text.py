"""A word and its numbers on each line: GloVe, and with a header, fastText .vec and word2vec."""

import codecs
import contextlib
import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import IO

import numpy as np
import pyarrow as pa
from pyarrow import csv
from typing_extensions import override

from pocketmt.embeddings.formats.base import Entry, Reader
from pocketmt.embeddings.table import Matrix
from pocketmt.errors import InputError

log = logging.getLogger(__name__)

HEADER = re.compile(rb"[ \t]*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*(?:\n|$)")
"""The number of words, and of numbers in a vector."""
_NUMBER = re.compile(rb"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_LONGEST_LINE = 2**20
_LINES_SAMPLED = 9


class TextReader(Reader):
    """Reads text vectors. The dimension comes from the header, or else from the first lines."""

    format = "text"
    place = "line"

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, path)
        lines = self._nonblank_lines()
        sample = list(islice(lines, _LINES_SAMPLED))
        self._header_count = 0
        if sample and (header := HEADER.match(sample[0][1])):
            self._header_count, self.size = map(int, header.groups())
            del sample[0]
        elif sample:
            # One line could mislead: its word may end in a number, as `Apollo 11` does.
            self.size = mode(trailing_numbers(line) for _, line in sample)
        if not sample:
            raise InputError(f"{path} is empty. Use a file of word vectors.")
        if not self.size:
            raise InputError(
                f"{path}, line {sample[0][0]}: expected a word and its numbers, with spaces "
                "between them and decimal points. Use a fastText, GloVe or word2vec file."
            )
        self._lines = chain(sample, lines)

    @override
    def entries(self) -> Iterator[Entry]:
        count = 0
        for number, line in self._lines:
            if line.count(b" ") == self.size and not line.startswith(b" "):
                word, _, numbers = line.partition(b" ")
            else:
                word, numbers = self._split_from_right(line, number)
            count += 1
            yield word, number, numbers if numbers.strip(b"0.e+- ") else None
        # Not an error, since `head` is the usual way to shorten such a file.
        if count < self._header_count:
            log.warning(
                f"{self.path} has {count:,} words, and its first line says {self._header_count:,}. "
                "If you did not shorten it, download it again."
            )

    @override
    def vectors(self, entries: Sequence[Entry]) -> Matrix:
        with contextlib.suppress(ValueError):
            values = _parse_floats(b" ".join(numbers for _, _, numbers in entries))
            matrix = values.reshape(len(entries), self.size)
            if np.isfinite(matrix).all():
                return matrix
        if len(entries) == 1:
            raise self._bad_line(entries[0][1])
        return np.concatenate([self.vectors([entry]) for entry in entries])

    def _nonblank_lines(self) -> Iterator[tuple[int, bytes]]:
        for number, line in enumerate(iter(partial(self.file.readline, _LONGEST_LINE), b""), 1):
            if line := line.removeprefix(codecs.BOM_UTF8).rstrip().replace(b"\t", b" "):
                if b"\r" in line:
                    raise InputError(
                        f"{self.path}, line {number}, has a carriage return inside it. "
                        "Save the file with Unix or Windows line ends."
                    )
                yield number, line

    def _split_from_right(self, line: bytes, number: int) -> tuple[bytes, bytes]:
        """For a word that holds spaces or is one, and for numbers lined up in columns."""
        word, *numbers = line.rsplit(None, self.size)
        if len(numbers) == self.size - 1 and line.startswith(b" ") and _NUMBER.fullmatch(word):
            return b" ", line
        if len(numbers) != self.size:
            raise self._bad_line(number)
        # `Apollo 11` is a word, but a number written like those after it is one too many.
        if trailing_numbers(word):
            last = word.split()[-1]
            if not last.isdigit() or b"." not in b"".join(numbers) or trailing_numbers(word) > 2:
                raise self._bad_line(number)
        return word.strip(), b" ".join(numbers)

    def _bad_line(self, number: int) -> InputError:
        return InputError(
            f"{self.path}, line {number}: expected a word and {self.size} numbers. "
            "Fix or remove the line."
        )


def trailing_numbers(line: bytes) -> int:
    """How many numbers end the line, after a first field that may be anything."""
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _parse_floats(numbers: bytes) -> Matrix:
    """As one CSV column, which Arrow parses about three times as fast as NumPy would."""
    table = csv.read_csv(
        pa.py_buffer(numbers.replace(b" ", b"\n") + b"\n"),
        csv.ReadOptions(column_names=["value"], use_threads=False),
        csv.ParseOptions(quote_char=False),
        csv.ConvertOptions(column_types={"value": pa.float32()}, null_values=[]),
    )
    return np.concatenate([np.from_dlpack(chunk) for chunk in table["value"].chunks])
