"""fastText's .bin: settings, a word list, then a row for each word and each bucket of n-grams."""

import re
import struct
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
from typing_extensions import override

from pocketmt.embeddings.formats.base import LARGEST_SIZE, Entry, Reader
from pocketmt.embeddings.table import Matrix
from pocketmt.errors import InputError

MAGIC = struct.pack("<i", 793712314)
# Version, size, model, buckets, shortest and longest n-gram, entries, words, pruned buckets.
_HEADER = struct.Struct("<4x i i 24x i i i i 12x i i 12x q")
_MATRIX_HEADER = struct.Struct("<?qq")
_ENTRY_TAIL = 9
_CLASSIFIER = 3
_ROWS_READ = 2**14


class FastTextReader(Reader):
    """Reads a fastText .bin. A word's vector is the mean of its own and its n-grams' rows."""

    format = "fastText binary"
    # Each block costs a pass over the buckets.
    block_words = 100_000

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, path)
        version, self.size, model, self._buckets, shortest, longest, entries, words, pruned = (
            _HEADER.unpack(self.read_exactly(_HEADER.size))
        )
        if version not in (11, 12) or not 0 < self.size <= LARGEST_SIZE:
            raise self.damaged(f"its header gives version {version} and size {self.size}")
        # Classifiers of version 11 state n-gram lengths that they never used.
        self.has_ngrams = (
            self._buckets > 0 and longest > 0 and (version, model) != (11, _CLASSIFIER)
        )
        self._lengths = range(shortest, longest + 1)
        self._word_count = words  # A classifier's labels follow its words.
        self._listed = bytearray()  # A fifth of the memory of a list.
        for word, _ in self.records(entries, b"\0", _ENTRY_TAIL):
            self._listed += word + b"\0"

        file.seek(_HEADER.size + len(self._listed) + entries * _ENTRY_TAIL)
        quantised, self._rows, size = _MATRIX_HEADER.unpack(self.read_exactly(_MATRIX_HEADER.size))
        if quantised or pruned >= 0:
            raise InputError(f"{path} is a quantised fastText model. Use its .bin or .vec file.")
        if (self._rows, size) != (words + self._buckets, self.size):
            raise self.damaged("its matrix does not match its header")
        self._matrix_start = file.tell()

    @override
    def entries(self) -> Iterator[Entry]:
        words = islice(re.finditer(rb"([^\0]*)\0", self._listed), self._word_count)
        return ((word[1], row + 1, row) for row, word in enumerate(words))

    def vectors(self, entries: Sequence[Entry]) -> Matrix:
        """Compute an (entries, size) matrix. An entry with no row uses only its n-grams."""
        from scipy import sparse

        rows, ends = array("i"), [0]
        for word, _, own_row in entries:
            rows.extend([] if own_row is None else [own_row])
            rows.extend(self._bucket_rows(word))
            ends.append(len(rows))
        counts = np.diff(ends)
        weights = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
        means = sparse.csr_array((weights, rows, ends), (len(entries), self._rows)).tocsc()

        # The matrix may be gigabytes, and compressed, so it is read once, forwards, in parts.
        result = np.zeros((len(entries), self.size), np.float32)
        for start in range(0, self._rows, _ROWS_READ):
            part = means[:, start : start + _ROWS_READ]
            if part.nnz:
                self.file.seek(self._matrix_start + 4 * self.size * start)
                data = self.read_exactly(4 * self.size * part.shape[1])
                users = np.unique(part.indices)
                result[users] += part.tocsr()[users] @ np.frombuffer(data, "<f4").reshape(
                    -1, self.size
                )
        return result

    def _bucket_rows(self, word: bytes) -> Iterator[int]:
        """fastText's hash of each n-gram of `<word>`: FNV-1a, but of bytes taken as signed."""
        if not self.has_ngrams:
            return
        letters = [letter.encode() for letter in f"<{word.decode()}>"]
        for start in range(len(letters)):
            code = 2166136261
            for length, letter in enumerate(letters[start : start + self._lengths.stop - 1], 1):
                for byte in letter:
                    code = (code ^ (byte if byte < 128 else byte - 256)) * 16777619 & 0xFFFFFFFF
                is_lone_bracket = length == 1 and start in (0, len(letters) - 1)
                if length in self._lengths and not is_lone_bracket:
                    yield self._word_count + code % self._buckets
