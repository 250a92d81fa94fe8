"""Streams fastText, GloVe and word2vec files. Only the words and requested vectors stay in RAM."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from pocketmt.embeddings.formats.base import Entry, Reader
from pocketmt.embeddings.formats.fasttext import FastTextReader
from pocketmt.embeddings.formats.opening import open_vectors
from pocketmt.embeddings.results import VectorFileResult
from pocketmt.embeddings.table import Matrix, WordVectors
from pocketmt.errors import InputError

_LONGEST_WORD = 50
_MIN_RUN_TOGETHER = 13
_PATTERNS = {
    "broken": re.compile(r"^\s*$|[\x00-\x1f\x7f-\x9f\ufffd]"),
    "markup": re.compile(r"</?\w+/?>|&#?\w+;"),
    "address": re.compile(r"://|^www\.\w|\w@\w+\.\w"),
    "long number": re.compile(r"\d{12}"),
}
_WORDS_CHECKED = 1000
# Lower-case files still hold a few marks such as UNK, and UTF-8 files a few words cut mid-letter.
_STRAY_SHARE = 0.01


def junk_kind(word: str) -> str | None:
    """Why `word` is junk, or None if it is not."""
    if len(word) > _LONGEST_WORD:
        return "too long"
    if len(word) >= _MIN_RUN_TOGETHER and _is_run_together(word):
        return "run together"
    if word.isalpha():
        return None
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(word)), None)


def _is_run_together(word: str) -> bool:
    """Detect scraped menus: `HomeAboutContact` has two case changes, and most names one."""
    return not word.islower() and sum(a.islower() and b.isupper() for a, b in pairwise(word)) > 1


@dataclass
class VectorFileStats:
    """Counts kept while a file is read. Its entries = `words` + `duplicates` + all `junk`."""

    format: str
    size: int
    words: int = 0
    duplicates: int = 0
    junk: Counter[str] = field(default_factory=Counter)
    """By kind."""
    with_capitals: int = 0

    @property
    def cased(self) -> bool:
        """Whether the file distinguishes case, ignoring a few stray capitals."""
        return self.with_capitals > _STRAY_SHARE * self.words

    def result(self) -> VectorFileResult:
        """Return the counts as they appear in the stage's result."""
        return {
            "format": self.format,
            "size": self.size,
            "words": self.words,
            "duplicates": self.duplicates,
            "junk": dict(self.junk.most_common()),
            "cased": self.cased,
        }


def load_vectors(
    path: Path, wanted: Container[str] = (), first: int = 0
) -> tuple[WordVectors, VectorFileStats]:
    """Load the vectors of the `wanted` words and the `first` N, with the file's statistics."""
    with open_vectors(path) as reader:
        stats = VectorFileStats(reader.format, reader.size)
        ranked = enumerate(_usable_entries(reader, stats))
        kept = ((word, entry) for rank, (word, entry) in ranked if rank < first or word in wanted)
        return _collect(reader, kept), stats


def find_vectors(path: Path, words: set[str]) -> WordVectors:
    """Load the vectors of `words`, and stop reading once all are found."""
    with open_vectors(path) as reader:
        kept = ((word, entry) for word, entry in _usable_entries(reader) if word in words)
        return _collect(reader, islice(kept, len(words)))


def vector_blocks(path: Path, first: int | None = None) -> Iterator[WordVectors]:
    """Yield every vector, or the `first` N, a block at a time."""
    with open_vectors(path) as reader:
        yield from _parse_blocks(reader, islice(_usable_entries(reader), first))


def list_words(path: Path) -> Iterator[str]:
    """Yield the file's usable words in order, without parsing their vectors."""
    with open_vectors(path) as reader:
        yield from (word for word, _ in _usable_entries(reader))


def check_vector_file(path: Path) -> int:
    """Validate the start of a file, and return its vectors' dimension."""
    with open_vectors(path) as reader:
        entries = [entry for _, entry in _usable_entries(reader, limit=_WORDS_CHECKED)]
        if not isinstance(reader, FastTextReader):  # Its vectors are spread over the whole file.
            _finite_vectors(reader, entries)
        return reader.size


def _usable_entries(
    reader: Reader, stats: VectorFileStats | None = None, limit: int | None = None
) -> Iterator[tuple[str, Entry]]:
    """Skip junk and duplicates. A repeated word keeps its first, more frequent, entry."""
    stats = stats or VectorFileStats(reader.format, reader.size)
    seen: set[str] = set()
    undecodable: list[int] = []
    for entry in islice(reader.entries(), limit):
        spelling, place, vector = entry
        try:
            word = unicodedata.normalize("NFC", spelling.decode())
        except UnicodeDecodeError:
            word = "\ufffd"
            undecodable.append(place)
        if kind := "all zeros" if vector is None else junk_kind(word):
            stats.junk[kind] += 1
        elif word in seen:
            stats.duplicates += 1
        else:
            seen.add(word)
            stats.words += 1
            stats.with_capitals += word != word.lower()
            yield word, entry
    if len(undecodable) > _STRAY_SHARE * stats.words:
        raise InputError(
            f"{reader.path} cannot be read as UTF-8, first at {reader.place} {undecodable[0]}. "
            "If it is a text file, convert it with iconv; if binary, copy it again."
        )
    if not stats.words:
        raise InputError(f"{reader.path} has no usable words. Check that it is a vector file.")


def _collect(reader: Reader, kept: Iterator[tuple[str, Entry]]) -> WordVectors:
    words: list[str] = []
    numbers = bytearray()  # It grows in place, where joining blocks would need room for both.
    for block in _parse_blocks(reader, kept):
        words += block.words
        numbers += block.matrix.data
        del block  # Or it would be held while the next is made.
    return WordVectors(words, np.frombuffer(numbers, np.float32).reshape(-1, reader.size))


def _parse_blocks(reader: Reader, kept: Iterator[tuple[str, Entry]]) -> Iterator[WordVectors]:
    while block := dict(islice(kept, reader.block_words)):
        yield WordVectors(list(block), _finite_vectors(reader, list(block.values())))


def _finite_vectors(reader: Reader, entries: list[Entry]) -> Matrix:
    matrix = reader.vectors(entries)
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        place = entries[finite.argmin()][1]
        raise reader.damaged(f"{reader.place} {place} has a value that is not a number")
    return matrix
