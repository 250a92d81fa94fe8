"""Feature extraction. Vocabularies, weights and vectors are fitted on training rows only."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize

from pocketmt.classification.folds import Indices
from pocketmt.cleaning.tokenized import Tokenized
from pocketmt.embeddings.table import WordVectors, unit_length
from pocketmt.embeddings.trained import train_vectors
from pocketmt.embeddings.vector_file import load_vectors
from pocketmt.errors import InputError

Counts: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Any
"""(texts, features): sparse, except for word vectors."""
Features = Callable[[Indices, Indices], tuple[Matrix, Matrix]]
"""Maps a fold's training and test row indices to a feature matrix for each."""
Recipe = Literal["scikit-learn", "textbook"]

VECTOR_SIZE = 100
VECTOR_TOKENS = 500_000
_VECTOR_WINDOW = 5


def word_counts(texts: Tokenized) -> Counts:
    """Count the tokens of each text, as (texts, vocabulary)."""
    return _count_matrix(texts.ids.copy(), texts.starts, len(texts.vocabulary))


def bigram_counts(texts: Tokenized) -> Counts:
    """Count the bigrams of each text, as (texts, distinct bigrams)."""
    lengths = np.diff(texts.starts)
    has_next = np.ones(len(texts.ids), bool)
    has_next[texts.starts[1:][lengths > 0] - 1] = False
    first = np.flatnonzero(has_next)
    codes = texts.ids[first].astype(np.int64) * len(texts.vocabulary) + texts.ids[first + 1]
    ids, pairs = pd.factorize(codes)
    starts = np.concatenate([[0], np.cumsum(np.maximum(lengths - 1, 0))])
    return _count_matrix(ids.astype(np.int32), starts, len(pairs))


def _count_matrix(ids: np.ndarray, starts: np.ndarray, columns: int) -> Counts:
    ones = np.ones(len(ids), np.float32)
    counts = Counts((ones, ids, starts.astype(np.int32)), (len(starts) - 1, columns))
    counts.sum_duplicates()
    return counts


def document_frequencies(counts: Counts) -> np.ndarray:
    """Count the texts that contain each term, as (terms,)."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def seen_in_training(counts: Counts, at_least: int = 1) -> Features:
    """Use raw counts of the terms that occur in `at_least` training texts."""

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training = counts[train]
        known = np.flatnonzero(document_frequencies(training) >= at_least)
        return training[:, known], counts[test][:, known]

    return split


def with_bigrams(counts: Counts, texts: Tokenized) -> Features:
    """Use counts of words, and of the bigrams that occur in two or more training texts."""
    words, pairs = seen_in_training(counts), seen_in_training(bigram_counts(texts), at_least=2)

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        parts = zip(words(train, test), pairs(train, test), strict=True)
        training, testing = (sparse.hstack(both, "csr") for both in parts)
        return training, testing

    return split


def idf_weights(counts: Counts, recipe: Recipe) -> np.ndarray:
    """Return (terms,) IDF weights: scikit-learn's smoothed form, or the plain log(N / df)."""
    texts, frequencies = counts.shape[0], document_frequencies(counts)
    return (
        np.log(texts / frequencies)
        if recipe == "textbook"
        else np.log((1 + texts) / (1 + frequencies)) + 1
    )


def tf_idf(counted: Features, recipe: Recipe) -> Features:
    """Weight count features by IDF, and L2-normalise each row."""

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training, testing = counted(train, test)
        weights = idf_weights(training, recipe).astype(np.float32)
        for part in (training, testing):
            part.data *= weights[part.indices]
        return normalize_rows(training), normalize_rows(testing)

    return split


def normalize_rows(matrix: Matrix) -> Matrix:
    """L2-normalise each row in place."""
    return normalize(matrix, copy=False) if matrix.shape[1] else matrix


def averaged_vectors(counts: Counts, texts: Tokenized, file: Path | None) -> Features:
    """Use the mean of each text's word vectors, from `file` or trained on the training rows."""
    wanted = {form for token in texts.vocabulary for form in (token, token.lower())}
    given = load_vectors(file, wanted)[0] if file else None
    if given is not None and not len(given):
        raise InputError(f"{file} has no word of these texts. Give vectors of their language.")

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        vectors = given or _train_vectors(texts, train)
        rows = np.array(
            [vectors.rows.get(t, vectors.rows.get(t.lower(), -1)) for t in texts.vocabulary]
        )
        known = counts[:, np.flatnonzero(rows >= 0)]
        # Keep only the direction: a mean's length mostly reflects the text's length.
        means = unit_length(known @ unit_length(vectors.matrix)[rows[rows >= 0]])
        standardise = StandardScaler().fit(means[train]).transform
        return standardise(means[train]), standardise(means[test])

    return split


def _train_vectors(texts: Tokenized, train: Indices) -> WordVectors:
    every = 1 + np.diff(texts.starts)[train].sum() // VECTOR_TOKENS
    sample = [[token.lower() for token in texts.tokens(row)] for row in train[::every]]
    try:
        return train_vectors(sample, "svd", VECTOR_SIZE, seed=0, window=_VECTOR_WINDOW)
    except InputError:  # No word repeats, which leaves a classifier only the commonest label.
        return WordVectors([], np.zeros((0, VECTOR_SIZE)))
