"""A bilingual lexicon, from word co-occurrence in the corpus itself."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

_BLOCK_LINKS = 2_000_000


@dataclass(frozen=True)
class Cooccurrences:
    """How many pairs hold each source word, each target word, and each two together."""

    pairs: int
    source: np.ndarray
    target: np.ndarray
    together: csr_array

    @classmethod
    def of(cls, sources: csr_array, targets: csr_array) -> Cooccurrences:
        """Count from binary (pairs, source words) and (pairs, target words) matrices."""
        together = (sources.T @ targets).tocsr()
        together.sort_indices()
        return cls(sources.shape[0], sources.sum(axis=0), targets.sum(axis=0), together)

    def without(self, part: Cooccurrences) -> Cooccurrences:
        """Subtract a subset's counts, to leave out one fold."""
        return Cooccurrences(
            self.pairs - part.pairs,
            self.source - part.source,
            self.target - part.target,
            self.together - part.together,
        )


class Lexicon:
    """The correlation between each source word and each target word."""

    def __init__(self, counts: Cooccurrences) -> None:
        self._counts = counts
        pairs, links = counts.pairs + 1, counts.together.tocoo()
        source, target = counts.source[links.row], counts.target[links.col]
        # A single co-occurrence is mostly chance, hence the discount.
        excess = links.data - 0.5 - source * target / pairs
        spread = np.sqrt(source * (1 - source / pairs) * target * (1 - target / pairs))
        strength = excess / spread
        strong = strength > 0.01
        self._strength = csr_array(
            (strength[strong], (links.row[strong], links.col[strong])), links.shape
        )
        self._best = [self._strength.max(axis=axis).toarray() for axis in (1, 0)]

    def evidence(self, sources: csr_array, targets: csr_array) -> np.ndarray:
        """Return (pairs, 14) features of how well each side's words match the other's."""
        found = self._best_partners(sources, targets)
        frequencies = (self._counts.source, self._counts.target)
        measures = []
        for words, partner, best, frequency in zip(
            (sources, targets), found, self._best, frequencies, strict=True
        ):
            possible, seen = best[words.indices], frequency[words.indices]
            confidence = seen / (seen + 3)
            matched = partner / possible.clip(0.01)
            starts, size = words.indptr[:-1], np.diff(words.indptr)
            for values in (
                partner,
                np.sqrt(partner),
                matched * confidence,
                possible * confidence * (matched < 0.15),
                confidence,
            ):
                measures.append(np.add.reduceat(values, starts) / size)
            measures += [np.maximum.reduceat(partner, starts), np.log(size)]
        return np.column_stack(measures)

    def _best_partners(self, sources: csr_array, targets: csr_array) -> list[np.ndarray]:
        """For each word of each sentence, find its highest correlation on the other side."""
        found = [np.zeros(side.nnz, np.float32) for side in (sources, targets)]
        for source_at, target_at in _links(sources, targets):
            strength = self._strength[sources.indices[source_at], targets.indices[target_at]]
            np.maximum.at(found[0], source_at, strength)
            np.maximum.at(found[1], target_at, strength)
        return found


def link_counts(sources: csr_array, targets: csr_array) -> np.ndarray:
    """Return the number of source words times the number of target words, as (pairs,)."""
    return np.diff(sources.indptr).astype(np.int64) * np.diff(targets.indptr)


def _links(sources: csr_array, targets: csr_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every source word with every target word of its pair, as positions in `.indices`."""
    counts, widths = link_counts(sources, targets), np.diff(targets.indptr)
    cuts = np.flatnonzero(np.diff(counts.cumsum() // _BLOCK_LINKS)) + 1
    for block in np.split(np.arange(len(counts)), cuts):
        sizes = counts[block]
        pair = np.repeat(block, sizes)
        offset = np.arange(len(pair)) - np.repeat(sizes.cumsum() - sizes, sizes)
        down, across = np.divmod(offset, widths[pair])
        yield sources.indptr[pair] + down, targets.indptr[pair] + across
