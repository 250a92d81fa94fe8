"""Rough, language-independent word splitting."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

# Scripts written without spaces are cut into single characters, or threes where those are letters.
_WORD = (
    r"([\p{Han}\p{Hiragana}\p{Katakana}?!]|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{1,3})"
)
_NOT_WORD = r"[^\p{L}\p{N}\p{M}?! ]+"
_BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Words:
    """A bag of words for each text of one side."""

    vocabulary: pa.Array
    """Sorted, so that nothing learned from it depends on the order of the rows."""
    counts: csr_array
    """(row, word)"""

    @classmethod
    def of(cls, texts: pa.Array) -> Words:
        """Split the texts into lower-case words, and count them."""
        blocks = [
            _split(texts[start : start + _BLOCK_ROWS])
            for start in range(0, max(len(texts), 1), _BLOCK_ROWS)
        ]
        words = pa.chunked_array([block.flatten() for block in blocks])
        vocabulary = pc.unique(words).sort()
        columns = pc.index_in(words, vocabulary).to_numpy()
        sizes = np.concatenate([[0], *(block.value_lengths().to_numpy() for block in blocks)])
        counts = csr_array(
            (np.ones(len(columns), np.float32), columns.copy(), sizes.cumsum()),
            (len(texts), len(vocabulary)),
        )
        counts.sum_duplicates()
        return cls(vocabulary, counts)

    def stem(self, letters: int) -> Words:
        """Merge words by their first `letters`: a stemmer for any language that uses suffixes."""
        stems = pc.dictionary_encode(pc.utf8_slice_codeunits(self.vocabulary, 0, letters))
        counts = csr_array(
            (
                self.counts.data.copy(),
                stems.indices.to_numpy()[self.counts.indices],
                self.counts.indptr.copy(),
            ),
            (self.counts.shape[0], len(stems.dictionary)),
        )
        counts.sum_duplicates()
        return Words(stems.dictionary, counts)


def _split(texts: pa.Array) -> pa.Array:
    plain = pc.utf8_lower(texts)
    for wide, narrow in ("？?", "！!"):
        plain = pc.replace_substring(plain, wide, narrow)
    spaced = pc.replace_substring_regex(plain, _WORD, r" \1 ")
    spaced = pc.replace_substring_regex(spaced, _NOT_WORD, " ")
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))
