"""Words with their vectors."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


class WordVectors:
    """Distinct words, most frequent first, and their (words, dimension) `matrix`."""

    def __init__(self, words: Sequence[str], matrix: NDArray[np.floating]) -> None:
        self.words = list(words)
        self.matrix: Matrix = np.asarray(matrix, np.float32)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row in `matrix`."""
        return {word: row for row, word in enumerate(self.words)}

    @property
    def size(self) -> int:
        """The vectors' dimension."""
        return self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> Matrix:
        return self.matrix[self.rows[word]]

    def select(self, words: Iterable[str]) -> "WordVectors":
        """Return the vectors of those `words` that have one, in the order given."""
        known = [word for word in dict.fromkeys(words) if word in self]
        return WordVectors(known, self.matrix[[self.rows[word] for word in known]])

    def without_zeros(self) -> "WordVectors":
        """Drop the words whose vector is all zeros, and so has no direction."""
        rows = np.flatnonzero(self.matrix.any(axis=1))
        return WordVectors([self.words[row] for row in rows], self.matrix[rows])


def unit_length(vectors: Matrix) -> Matrix:
    """Scale (..., dimension) vectors to unit L2 norm. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.divide(vectors, np.where(lengths > 0, lengths, 1), dtype=np.float32)
