"""Length-bucketed batches that mix the corpora, in an order that depends only on the seed."""

import math
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pocketmt.training.mix import Shares, corpus_shares
from pocketmt.training.token_store import Ids, IdTables, Rows, TokenStore

# Rows are sorted by length a pool at a time. A larger pool needs less padding.
_MIN_POOL_BATCHES = 16
_MAX_POOL_BATCHES = 2000


class Batcher:
    """Groups pairs of similar length into batches of at most `batch_tokens` padded tokens a side.

    Each corpus is read in shuffled epochs of its own, as fast as its share of the tokens asks.
    """

    def __init__(self, store: TokenStore, batch_tokens: int) -> None:
        self.store, self._batch_tokens = store, batch_tokens
        self.tokens = {name: store.tokens(name) for name in store.corpora}
        """Each corpus's size."""
        self._count = len(_boundaries(np.sort(self._longer_side(self._all_rows())), batch_tokens))

    @classmethod
    def read(cls, token_ids: Path, batch_tokens: int, variants: Path | None = None) -> "Batcher":
        """Batch the rows of one table."""
        return cls(TokenStore(IdTables(token_ids, variants)), batch_tokens)

    def __len__(self) -> int:
        """Batches in one pass over every row."""
        return self._count + 1

    def single_pass(self) -> list[Rows]:
        """Return batches that hold each row once, with no variants."""
        return self._group(self._all_rows())

    def stream(self, seed: int, shares: Shares | None = None, stage: int = 0) -> Iterator[Rows]:
        """Yield batches endlessly. Each `stage` of the mix has an order of its own."""
        shares = shares or corpus_shares(self.tokens, {})
        used = {name: share for name, share in shares.items() if share}
        # If it can, a pool holds no row twice: the copies would land in the same batch.
        pool = min(self.tokens[name] / share for name, share in used.items())
        least = min(_MIN_POOL_BATCHES * self._batch_tokens, sum(map(self.tokens.__getitem__, used)))
        pool = min(max(pool, least), _MAX_POOL_BATCHES * self._batch_tokens)
        random = np.random.default_rng([seed, stage])
        draws = [
            self._draws(name, pool * share / self.tokens[name], random.spawn(1)[0])
            for name, share in used.items()
        ]
        while True:
            rows = np.concatenate([next(each) for each in draws])
            batches = self._group(random.permutation(rows))
            yield from (batches[index] for index in random.permutation(len(batches)))

    def arrays(self, rows: Rows) -> tuple[Ids, Ids]:
        """Return a batch's source and target ids, as `TokenStore.arrays` does."""
        return self.store.arrays(rows)

    def _draws(self, corpus: str, epochs: float, random: np.random.Generator) -> Iterator[Rows]:
        """Yield a corpus's rows for one pool after another, `epochs` of them at a time."""
        per_pool = epochs * len(self.store.corpora[corpus])
        shuffled = (random.permutation(self.store.rows(corpus, epoch)) for epoch in count())
        waiting = next(shuffled)
        for pool in count():
            wanted = math.ceil((pool + 1) * per_pool) - math.ceil(pool * per_pool)
            while len(waiting) < wanted:
                waiting = np.concatenate([waiting, next(shuffled)])
            yield waiting[:wanted]
            waiting = waiting[wanted:]

    def _group(self, rows: Rows) -> list[Rows]:
        lengths = self.store.lengths[rows]
        longer, gap = lengths.max(axis=1), lengths[:, 0] - lengths[:, 1]
        # Ordering by the gap too saves padding on the shorter side. Its direction alternates, so
        # that a batch which spans two lengths joins like with like.
        order = np.lexsort((np.where(longer % 2, gap, -gap), longer))
        cuts = _boundaries(longer[order], self._batch_tokens)
        return np.split(rows[order], cuts) if len(rows) else []

    def _all_rows(self) -> Rows:
        return np.concatenate(list(self.store.corpora.values()))

    def _longer_side(self, rows: Rows) -> NDArray[np.int16]:
        return self.store.lengths[rows].max(axis=1)


def _boundaries(sorted_lengths: NDArray[np.int16], batch_tokens: int) -> list[int]:
    """Return where each batch but the first starts."""
    cuts, start = [], 0
    while start < len(sorted_lengths):
        cuts.append(start)
        window = sorted_lengths[start : start + batch_tokens // int(sorted_lengths[start])]
        start += max(1, int(np.sum(np.arange(1, len(window) + 1) * window <= batch_tokens)))
    return cuts[1:]
