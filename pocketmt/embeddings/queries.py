"""Neighbours, similarity and analogies by cosine, in a table or in a file too large to load."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from typing_extensions import override

from pocketmt.embeddings.ngrams import bucket_vectors
from pocketmt.embeddings.table import Matrix, WordVectors, unit_length
from pocketmt.embeddings.vector_file import find_vectors, vector_blocks
from pocketmt.errors import InputError

log = logging.getLogger(__name__)


class Space(Protocol):
    """A source of word vectors for queries."""

    def find(self, words: Sequence[str]) -> WordVectors:
        """Return the vectors of those `words` that have one."""

    def build(self, words: Sequence[str]) -> WordVectors | None:
        """Build vectors for unknown words; None if there are no trained n-grams."""

    def blocks(self) -> Iterable[WordVectors]:
        """Yield the candidate answers, a block at a time."""


@dataclass(frozen=True)
class TableSpace(Space):
    """Vectors held in memory. Only the `first` N words are candidate answers."""

    table: WordVectors
    first: int | None = None

    @override
    def find(self, words: Sequence[str]) -> WordVectors:
        return self.table.select(words)

    @override
    def build(self, words: Sequence[str]) -> None:
        return None

    @override
    def blocks(self) -> Iterable[WordVectors]:
        return [self.table.select(self.table.words[: self.first])]


@dataclass(frozen=True)
class FileSpace(Space):
    """Vectors streamed from a file. Only the `first` N words are candidate answers."""

    path: Path
    first: int | None = None

    @override
    def find(self, words: Sequence[str]) -> WordVectors:
        return find_vectors(self.path, set(words))

    @override
    def build(self, words: Sequence[str]) -> WordVectors | None:
        return bucket_vectors(words, self.path)

    @override
    def blocks(self) -> Iterable[WordVectors]:
        return vector_blocks(self.path, self.first)


class Match(NamedTuple):
    """An answer to a query, with its cosine similarity."""

    word: str
    cosine: float


def cosine(first: Matrix, second: Matrix) -> float:
    """Return the cosine similarity of two (dimension,) vectors; 0 if either is zero."""
    return float(np.clip(unit_length(first) @ unit_length(second), -1, 1))


def similarity(space: Space, first: str, second: str) -> float:
    """Return the cosine similarity of two words."""
    found = look_up(space, [first, second])
    return cosine(found[first], found[second])


def neighbours(space: Space, word: str, limit: int) -> list[Match]:
    """Return the `limit` words nearest to `word`, nearest first."""
    return _nearest(space, look_up(space, [word])[word], [word], limit)


def analogy(space: Space, a: str, b: str, c: str, limit: int) -> list[Match]:
    """Solve "`a` is to `b` as `c` is to ?". The three are excluded, or `c` would usually win."""
    found = look_up(space, [a, b, c])
    target = unit_length(found[b]) - unit_length(found[a]) + unit_length(found[c])
    return _nearest(space, target, [a, b, c], limit)


def look_up(space: Space, words: Sequence[str]) -> WordVectors:
    """Find each word's vector, falling back to its lowercase form and then to trained n-grams.

    Raises InputError if a word still has none.
    """
    words = list(dict.fromkeys(words))
    found = space.find(words)
    vectors = dict(zip(found.words, found.matrix, strict=True))
    if respelled := {w: _fold(w) for w in words if w not in vectors and _fold(w) != w}:
        found = space.find(list(respelled.values()))
        for word, spelling in respelled.items():
            if spelling in found:
                log.info(f"“{word}” has no vector, so “{spelling}” is used instead.")
                vectors[word] = found[spelling]
    if (missing := [w for w in words if w not in vectors]) and (built := space.build(missing)):
        for word in built.words:
            log.info(f"“{word}” has no vector, so one was built from its n-grams.")
            vectors[word] = built[word]
    if missing := [f"“{word}”" for word in words if word not in vectors]:
        raise InputError(
            f"There is no vector for {', '.join(missing)}. Check the spelling and the capitals, "
            "or try a more common word: a release has vectors only for single-token words."
        )
    return WordVectors(words, np.stack([vectors[word] for word in words]))


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def _nearest(space: Space, target: Matrix, asked: Sequence[str], limit: int) -> list[Match]:
    """Find the words nearest to `target`, excluding the `asked` words in any case."""
    left_out = set(map(_fold, asked))
    best: list[Match] = []
    for block in space.blocks():
        cosines = unit_length(block.matrix) @ unit_length(target)
        remaining = limit
        for row in np.argsort(-cosines, kind="stable"):
            if _fold(block.words[row]) not in left_out:
                best.append(Match(block.words[row], float(cosines[row])))
                if not (remaining := remaining - 1):
                    break
        best = sorted(best, key=lambda match: -match.cosine)[:limit]
    return best
