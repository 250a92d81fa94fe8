"""Reading fastText, GloVe and word2vec files. Memory goes to the words, and to the vectors kept."""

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
from pocketmt.embeddings.table import Matrix, WordVectors
from pocketmt.errors import InputError
from pocketmt.storage.files import Summary

_LONGEST_WORD = 50
_SHORTEST_MENU = 13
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
    if len(word) >= _SHORTEST_MENU and _is_run_together(word):
        return "run together"
    if word.isalpha():
        return None
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(word)), None)


def _is_run_together(word: str) -> bool:
    """`HomeAboutContact` has two seams. Names such as `PricewaterhouseCoopers` have one."""
    return not word.islower() and sum(a.islower() and b.isupper() for a, b in pairwise(word)) > 1


@dataclass
class FileFacts:
    """Entries in the file = `words` + `duplicates` + all the `junk`."""

    format: str
    size: int
    words: int = 0
    duplicates: int = 0
    junk: Counter[str] = field(default_factory=Counter)
    """By kind."""
    with_capitals: int = 0

    @property
    def cased(self) -> bool:
        return self.with_capitals > _STRAY_SHARE * self.words

    def summary(self) -> Summary:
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
) -> tuple[WordVectors, FileFacts]:
    """The vectors of the `wanted` words and of the `first` so many, and facts of the whole file."""
    with open_vectors(path) as reader:
        facts = FileFacts(reader.format, reader.size)
        ranked = enumerate(_usable(reader, facts))
        kept = ((word, entry) for rank, (word, entry) in ranked if rank < first or word in wanted)
        return _joined(reader, kept), facts


def find_vectors(path: Path, words: set[str]) -> WordVectors:
    """Those of `words` that the file has. It is read no further than the last of them."""
    with open_vectors(path) as reader:
        kept = ((word, entry) for word, entry in _usable(reader) if word in words)
        return _joined(reader, islice(kept, len(words)))


def vector_blocks(path: Path, first: int | None = None) -> Iterator[WordVectors]:
    """Every vector, or the `first` so many, a block at a time."""
    with open_vectors(path) as reader:
        yield from _parsed(reader, islice(_usable(reader), first))


def list_words(path: Path) -> Iterator[str]:
    """The words that `load_vectors` can give, in the file's order, without parsing a number."""
    with open_vectors(path) as reader:
        yield from (word for word, _ in _usable(reader))


def check_vector_file(path: Path) -> int:
    """The size of the file's vectors. Only its start is read, and refused if it is wrong."""
    with open_vectors(path) as reader:
        entries = [entry for _, entry in _usable(reader, limit=_WORDS_CHECKED)]
        if not isinstance(reader, FastTextReader):  # Its vectors are spread over the whole file.
            _finite_vectors(reader, entries)
        return reader.size


def _usable(
    reader: Reader, facts: FileFacts | None = None, limit: int | None = None
) -> Iterator[tuple[str, Entry]]:
    """Entries without the junk. Of a word given twice the first is kept, as the commoner."""
    facts = facts or FileFacts(reader.format, reader.size)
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
            facts.junk[kind] += 1
        elif word in seen:
            facts.duplicates += 1
        else:
            seen.add(word)
            facts.words += 1
            facts.with_capitals += word != word.lower()
            yield word, entry
    if len(undecodable) > _STRAY_SHARE * facts.words:
        raise InputError(
            f"{reader.path} cannot be read as UTF-8, first at {reader.place} {undecodable[0]}. "
            "Convert a text file with iconv, and copy a binary one again."
        )
    if not facts.words:
        raise InputError(f"{reader.path} holds no usable word. Give a file of word vectors.")


def _joined(reader: Reader, kept: Iterator[tuple[str, Entry]]) -> WordVectors:
    words: list[str] = []
    numbers = bytearray()  # It grows in place, where joining blocks would need room for both.
    for block in _parsed(reader, kept):
        words += block.words
        numbers += block.matrix.data
        del block  # Or it would be held while the next is made.
    return WordVectors(words, np.frombuffer(numbers, np.float32).reshape(-1, reader.size))


def _parsed(reader: Reader, kept: Iterator[tuple[str, Entry]]) -> Iterator[WordVectors]:
    while block := dict(islice(kept, reader.block_words)):
        yield WordVectors(list(block), _finite_vectors(reader, list(block.values())))


def _finite_vectors(reader: Reader, entries: list[Entry]) -> Matrix:
    matrix = reader.vectors(entries)
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        place = entries[finite.argmin()][1]
        raise reader.damaged(f"{reader.place} {place} has a value that is not a number")
    return matrix
