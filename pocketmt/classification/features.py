"""Texts as numbers. Vocabularies, weights and vectors are learnt from training rows alone."""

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
"""Sparse, but for word vectors."""
Features = Callable[[Indices, Indices], tuple[Matrix, Matrix]]
"""From the training rows and the test rows to a matrix for each."""
Recipe = Literal["scikit-learn", "textbook"]

VECTOR_SIZE = 100
VECTOR_TOKENS = 500_000
_VECTOR_WINDOW = 5


def word_counts(texts: Tokenized) -> Counts:
    """(texts, vocabulary)"""
    return _counted(texts.ids.copy(), texts.starts, len(texts.vocabulary))


def pair_counts(texts: Tokenized) -> Counts:
    """(texts, different pairs of neighbouring tokens)"""
    lengths = np.diff(texts.starts)
    has_next = np.ones(len(texts.ids), bool)
    has_next[texts.starts[1:][lengths > 0] - 1] = False
    first = np.flatnonzero(has_next)
    codes = texts.ids[first].astype(np.int64) * len(texts.vocabulary) + texts.ids[first + 1]
    ids, pairs = pd.factorize(codes)
    starts = np.concatenate([[0], np.cumsum(np.maximum(lengths - 1, 0))])
    return _counted(ids.astype(np.int32), starts, len(pairs))


def _counted(ids: np.ndarray, starts: np.ndarray, columns: int) -> Counts:
    ones = np.ones(len(ids), np.float32)
    counts = Counts((ones, ids, starts.astype(np.int32)), (len(starts) - 1, columns))
    counts.sum_duplicates()
    return counts


def texts_with(counts: Counts) -> np.ndarray:
    """For each column, how many texts have it."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def seen_in_training(counts: Counts, at_least: int = 1) -> Features:
    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training = counts[train]
        known = np.flatnonzero(texts_with(training) >= at_least)
        return training[:, known], counts[test][:, known]

    return split


def with_pairs(counts: Counts, texts: Tokenized) -> Features:
    """Words, and the pairs that two training texts have."""
    words, pairs = seen_in_training(counts), seen_in_training(pair_counts(texts), at_least=2)

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        parts = zip(words(train, test), pairs(train, test), strict=True)
        training, testing = (sparse.hstack(both, "csr") for both in parts)
        return training, testing

    return split


def inverse_frequencies(counts: Counts, recipe: Recipe) -> np.ndarray:
    texts, having = counts.shape[0], texts_with(counts)
    return (
        np.log(texts / having) if recipe == "textbook" else np.log((1 + texts) / (1 + having)) + 1
    )


def tf_idf(counted: Features, recipe: Recipe) -> Features:
    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training, testing = counted(train, test)
        weights = inverse_frequencies(training, recipe).astype(np.float32)
        for part in (training, testing):
            part.data *= weights[part.indices]
        return unit_rows(training), unit_rows(testing)

    return split


def unit_rows(matrix: Matrix) -> Matrix:
    """In place."""
    return normalize(matrix, copy=False) if matrix.shape[1] else matrix


def averaged_vectors(counts: Counts, texts: Tokenized, file: Path | None) -> Features:
    """The mean of a text's word vectors: those of `file`, or else trained on the training rows."""
    wanted = {form for token in texts.vocabulary for form in (token, token.lower())}
    given = load_vectors(file, wanted)[0] if file else None
    if given is not None and not len(given):
        raise InputError(f"{file} has no word of these texts. Give vectors of their language.")

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        vectors = given or _trained(texts, train)
        rows = np.array(
            [vectors.rows.get(t, vectors.rows.get(t.lower(), -1)) for t in texts.vocabulary]
        )
        known = counts[:, np.flatnonzero(rows >= 0)]
        # The direction only: the length of a mean says little but how short the text is.
        means = unit_length(known @ unit_length(vectors.matrix)[rows[rows >= 0]])
        standardise = StandardScaler().fit(means[train]).transform
        return standardise(means[train]), standardise(means[test])

    return split


def _trained(texts: Tokenized, train: Indices) -> WordVectors:
    every = 1 + np.diff(texts.starts)[train].sum() // VECTOR_TOKENS
    sample = [[token.lower() for token in texts.tokens(row)] for row in train[::every]]
    try:
        return train_vectors(sample, "svd", VECTOR_SIZE, seed=0, window=_VECTOR_WINDOW)
    except InputError:  # No word repeats, which leaves a classifier only the commonest label.
        return WordVectors([], np.zeros((0, VECTOR_SIZE)))
