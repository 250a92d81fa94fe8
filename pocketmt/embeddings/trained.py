"""Word vectors trained from tokenized sentences. The same seed gives the same vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from pocketmt.embeddings.table import Matrix, WordVectors
from pocketmt.errors import InputError

Method = Literal["svd", "word2vec"]
Sentences = Sequence[Sequence[str]]

_CONTEXT_SMOOTHING = 0.75
_WORD2VEC_TOKENS = 5_000_000


def train_vectors(
    sentences: Sentences, method: Method, size: int, seed: int, window: int = 2, min_count: int = 2
) -> WordVectors:
    """Train `size`-dimensional vectors for the words seen at least `min_count` times.

    `svd` factorises the positive PMI matrix, and `word2vec` is skip-gram.
    """
    counts = Counter(word for sentence in sentences for word in sentence)
    words = sorted((w for w in counts if counts[w] >= min_count), key=lambda w: (-counts[w], w))
    if len(words) < 2:
        raise InputError(
            f"Too few words occur {min_count} times to train vectors. Use a larger corpus."
        )
    if method == "svd":
        matrix = _factorise(_positive_pmi(cooccurrences(sentences, words, window)), size, seed)
    else:
        matrix = _word2vec(sentences, words, size, seed, window, min_count)
    # A word that never has a neighbour gets a zero vector.
    return WordVectors(words, matrix).without_zeros()


def cooccurrences(sentences: Sentences, words: Sequence[str], window: int) -> sparse.csr_array:
    """Count co-occurrences within `window` tokens, as a symmetric (words, words) matrix."""
    rows = {word: row for row, word in enumerate(words)}
    gap = [""] * window
    ids = np.fromiter((rows.get(w, -1) for each in sentences for w in (*each, *gap)), np.int32)
    counts = sparse.csr_array((len(words), len(words)))
    for distance in range(1, window + 1):
        left, right = ids[:-distance], ids[distance:]
        both = (left >= 0) & (right >= 0)
        counts += sparse.csr_array((np.ones(both.sum()), (left[both], right[both])), counts.shape)
    return counts + counts.T


def require_word2vec() -> None:
    """Fail early, and without the cost of importing it, if gensim is missing."""
    from importlib.util import find_spec

    if not find_spec("gensim"):
        raise InputError("word2vec needs gensim. Install pocketmt[word2vec], or train with svd.")


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Turn counts into positive pointwise mutual information, with context smoothing."""
    totals = counts.sum(axis=1)
    contexts = totals**_CONTEXT_SMOOTHING
    pairs = counts.tocoo()
    pmi = np.log(pairs.data * contexts.sum() / (totals[pairs.row] * contexts[pairs.col]))
    return sparse.csr_array((np.maximum(pmi, 0), (pairs.row, pairs.col)), counts.shape)


def _factorise(pmi: sparse.csr_array, size: int, seed: int) -> Matrix:
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    rank = min(size, pmi.shape[0])
    with threadpool_limits(1):  # Sums must not depend on the number of cores.
        left, singular_values, _ = randomized_svd(pmi.astype(np.float32), rank, random_state=seed)
    vectors = left * np.sqrt(singular_values) * (pmi.sum(axis=1) > 0)[:, None]
    return np.pad(vectors, ((0, 0), (0, size - rank)))


def _word2vec(
    sentences: Sentences, words: list[str], size: int, seed: int, window: int, min_count: int
) -> Matrix:
    require_word2vec()
    from gensim.models import Word2Vec

    # The usual five passes leave a small corpus's vectors all pointing one way.
    epochs = int(np.clip(_WORD2VEC_TOKENS // sum(map(len, sentences)), 5, 50))
    # Skip-gram, on one worker, since several would race.
    model = Word2Vec(
        sentences,
        vector_size=size,
        window=window,
        min_count=min_count,
        sg=1,
        epochs=epochs,
        seed=seed,
        workers=1,
    )
    return model.wv[words]
