"""Neighbours, similarity and analogies by cosine, in a table or in a file too large to load."""

import logging
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from pocketmt.embeddings.ngrams import bucket_vectors
from pocketmt.embeddings.table import Matrix, WordVectors, unit_length
from pocketmt.embeddings.vector_file import find_vectors, vector_blocks
from pocketmt.errors import InputError

log = logging.getLogger(__name__)


class Space(Protocol):
    def find(self, words: Sequence[str]) -> WordVectors:
        """Those of `words` that have a vector."""

    def build(self, words: Sequence[str]) -> WordVectors | None:
        """Vectors for words that have none, if there are trained n-grams to make them from."""

    def blocks(self) -> Iterable[WordVectors]:
        """The words that may be answers."""


@dataclass(frozen=True)
class TableSpace:
    table: WordVectors
    first: int | None = None

    def find(self, words: Sequence[str]) -> WordVectors:
        return self.table.select(words)

    def build(self, words: Sequence[str]) -> None:
        return None

    def blocks(self) -> Iterable[WordVectors]:
        return [self.table.select(self.table.words[: self.first])]


@dataclass(frozen=True)
class FileSpace:
    path: Path
    first: int | None = None

    def find(self, words: Sequence[str]) -> WordVectors:
        return find_vectors(self.path, set(words))

    def build(self, words: Sequence[str]) -> WordVectors | None:
        return bucket_vectors(words, self.path)

    def blocks(self) -> Iterable[WordVectors]:
        return vector_blocks(self.path, self.first)


class Match(NamedTuple):
    word: str
    cosine: float


def cosine(first: Matrix, second: Matrix) -> float:
    return float(np.clip(unit_length(first) @ unit_length(second), -1, 1))


def similarity(space: Space, first: str, second: str) -> float:
    found = look_up(space, [first, second])
    return cosine(found[first], found[second])


def neighbours(space: Space, word: str, limit: int) -> list[Match]:
    return _nearest(space, look_up(space, [word])[word], [word], limit)


def analogy(space: Space, a: str, b: str, c: str, limit: int) -> list[Match]:
    """`a` is to `b` as `c` is to what? The three are never answers, or `c` would usually win."""
    found = look_up(space, [a, b, c])
    target = unit_length(found[b]) - unit_length(found[a]) + unit_length(found[c])
    return _nearest(space, target, [a, b, c], limit)


def look_up(space: Space, words: Sequence[str]) -> WordVectors:
    """Each word's own vector, else its lower case's, else one from trained n-grams."""
    words = list(dict.fromkeys(words))
    found = space.find(words)
    vectors = dict(zip(found.words, found.matrix, strict=True))
    if respelled := {w: _plain(w) for w in words if w not in vectors and _plain(w) != w}:
        found = space.find(list(respelled.values()))
        for word, spelling in respelled.items():
            if spelling in found:
                log.info(f"“{word}” has no vector, so “{spelling}” stands for it.")
                vectors[word] = found[spelling]
    if (missing := [w for w in words if w not in vectors]) and (built := space.build(missing)):
        for word in built.words:
            log.info(f"“{word}” has no vector, so one was built from its n-grams.")
            vectors[word] = built[word]
    if missing := [f"“{word}”" for word in words if word not in vectors]:
        raise InputError(
            f"There is no vector for {', '.join(missing)}. Check the spelling and the capitals, "
            "or try a commoner word: a release has vectors only for words that are one token."
        )
    return WordVectors(words, np.stack([vectors[word] for word in words]))


def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def _nearest(space: Space, target: Matrix, asked: Sequence[str], limit: int) -> list[Match]:
    """`Casa` is no news as a neighbour of `casa`, so the words asked are left out in any case."""
    left_out = set(map(_plain, asked))
    best: list[Match] = []
    for block in space.blocks():
        cosines = unit_length(block.matrix) @ unit_length(target)
        room = limit
        for row in np.argsort(-cosines, kind="stable"):
            if _plain(block.words[row]) not in left_out:
                best.append(Match(block.words[row], float(cosines[row])))
                if not (room := room - 1):
                    break
        best = sorted(best, key=lambda match: -match.cosine)[:limit]
    return best
