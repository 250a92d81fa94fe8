"""Many texts as token ids, so that a step is applied once to each different token."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pocketmt.cleaning.steps import Change


@dataclass(frozen=True, eq=False)
class Tokenized:
    """A ragged array of token ids, one row a text."""

    vocabulary: list[str]
    ids: NDArray[np.int32]
    """Every text's tokens, end to end."""
    starts: NDArray[np.int64]
    """Where each text starts in `ids`, and then where the last one ends."""

    @classmethod
    def at_whitespace(cls, texts: Iterable[str]) -> "Tokenized":
        """Tokens are numbered in the order in which they first occur."""
        pieces = pc.utf8_split_whitespace(pa.array(list(texts), pa.large_string()))
        # A text that is empty, or has a space at an end, gives an empty piece.
        filled = pc.not_equal(pieces.values, "")
        tokens = pieces.values.filter(filled).dictionary_encode()
        so_far = np.concatenate([[0], np.cumsum(filled.to_numpy(zero_copy_only=False))])
        starts = so_far[pieces.offsets.to_numpy()]
        return cls(tokens.dictionary.to_pylist(), tokens.indices.to_numpy(), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each token of the vocabulary occurs."""
        return np.bincount(self.ids, minlength=len(self.vocabulary))

    def tokens(self, row: int) -> list[str]:
        """One text's tokens."""
        return [self.vocabulary[each] for each in self.ids[self.starts[row] : self.starts[row + 1]]]

    def changed(self, change: Change) -> "Tokenized":
        """Each token replaced by the tokens, perhaps none, that `change` makes of it."""
        parts = Tokenized.at_whitespace(map(change, self.vocabulary))
        sizes = np.diff(parts.starts).astype(np.int32)[self.ids]
        edges = np.concatenate([[0], np.cumsum(sizes)])
        places = np.repeat(parts.starts[self.ids] - edges[:-1], sizes)
        places += np.arange(edges[-1])
        return Tokenized(parts.vocabulary, parts.ids[places], edges[self.starts])
