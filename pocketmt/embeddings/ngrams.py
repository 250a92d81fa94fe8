"""Vectors for out-of-vocabulary words, built from character n-grams."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from pocketmt.embeddings.formats.fasttext import FastTextReader
from pocketmt.embeddings.formats.opening import open_vectors
from pocketmt.embeddings.table import Matrix, WordVectors

_LENGTHS = range(3, 7)


def ngram_vectors(
    words: Iterable[str], known: WordVectors, path: Path | None = None
) -> WordVectors:
    """Build vectors in the space of `known`. A word with no known n-gram is left out.

    If `known` was read from `path`, and that is a fastText .bin, its trained n-grams are used.
    Otherwise an n-gram's vector is the mean of the known words that contain it.
    """
    words = list(dict.fromkeys(words))
    if path and (built := bucket_vectors(words, path)) is not None:
        return built
    return WordVectors(words, _from_known_words(words, known)).without_zeros()


def bucket_vectors(words: Sequence[str], path: Path) -> WordVectors | None:
    """Compute fastText's out-of-vocabulary vectors; None if the file has no trained n-grams."""
    with open_vectors(path) as reader:
        if not (isinstance(reader, FastTextReader) and reader.has_ngrams):
            return None
        matrix = reader.vectors([(word.encode(errors="replace"), 0, None) for word in words])
    return WordVectors(words, matrix).without_zeros()


def ngrams(word: str) -> list[str]:
    """The distinct runs of three to six characters in `<word>`, in lower case."""
    marked = f"<{word.lower()}>"
    runs = (marked[at : at + n] for n in _LENGTHS for at in range(len(marked) - n + 1))
    return list(dict.fromkeys(runs))


def _from_known_words(words: Sequence[str], known: WordVectors) -> Matrix:
    needed = dict.fromkeys(ngram for word in words for ngram in ngrams(word))
    columns = {ngram: column for column, ngram in enumerate(needed)}
    holders = _incidence(known.words, columns).T.tocsr()
    counts = holders.sum(axis=1)
    # An n-gram that few words share says more about each of them.
    weights = np.where(counts > 0, np.maximum(counts, 1) ** -0.5, 0).astype(np.float32)
    asked = _incidence(words, columns)
    shares = sparse.diags_array(weights / np.maximum(counts, 1)) @ holders

    # 32 dimensions at a time, to bound memory: there are many more n-grams than words.
    matrix = np.empty((len(words), known.size), np.float32)
    for start in range(0, known.size, 32):
        matrix[:, start : start + 32] = asked @ (shares @ known.matrix[:, start : start + 32])
    totals = asked @ weights
    matrix /= np.where(totals > 0, totals, 1)[:, None]
    return matrix


def _incidence(words: Sequence[str], columns: dict[str, int]) -> sparse.csr_array:
    """Build a (words, n-grams) matrix with 1 where a word contains an n-gram."""
    found: list[int] = []
    ends = [0]
    for word in words:
        found += [columns[ngram] for ngram in ngrams(word) if ngram in columns]
        ends.append(len(found))
    ones = np.ones(len(found), np.float32)
    return sparse.csr_array((ones, found, ends), (len(words), len(columns)))
