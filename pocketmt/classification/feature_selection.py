"""Chi-squared feature selection, on whether a text contains each word."""

import numpy as np
import pyarrow as pa
from sklearn.feature_selection import chi2

from pocketmt.classification.features import (
    Counts,
    Features,
    Matrix,
    document_frequencies,
    seen_in_training,
)
from pocketmt.classification.folds import Folds, Indices
from pocketmt.classification.results import WordResult

TELLING_WORDS = pa.schema(
    [
        ("rank", pa.int32()),
        ("word", pa.string()),
        ("label", pa.string()),
        ("share_of_label", pa.float64()),
        ("share_of_others", pa.float64()),
    ]
)


def top_columns(counts: Counts, labels: Indices, how_many: int) -> Indices:
    """Return the indices of the columns with the highest chi-squared, best first."""
    scores = chi2(counts.sign(), labels)[0] if counts.shape[1] else np.zeros(0)
    return np.argsort(-scores, kind="stable")[:how_many]


def select_top_words(counts: Counts, labels: Indices, how_many: int) -> Features:
    """Use counts of the top words only, selected in each fold from its training rows."""

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training, testing = seen_in_training(counts)(train, test)
        chosen = np.sort(top_columns(training, labels[train], how_many))
        return training[:, chosen], testing[:, chosen]

    return split


def rank_words(counts: Counts, words: list[str], folds: Folds, how_many: int) -> list[WordResult]:
    """List the top words, each with the label that it points to.

    This is for the report and no classifier uses it, so it is computed from all rows.
    """
    columns = top_columns(counts, folds.labels, how_many)
    counts, sizes = counts[:, columns], np.bincount(folds.labels)
    frequencies = np.array(
        [document_frequencies(counts[folds.labels == each]) for each in range(len(sizes))]
    )
    # By excess over what chance would give, so that a rare label needs more than one text.
    expected = np.outer(sizes / sizes.sum(), frequencies.sum(axis=0))
    favoured = ((frequencies - expected) / np.sqrt(expected)).argmax(axis=0)
    return [
        {
            "rank": at + 1,
            "word": words[column],
            "label": folds.names[label],
            "share_of_label": float(frequencies[label, at] / sizes[label]),
            "share_of_others": float(
                (frequencies[:, at].sum() - frequencies[label, at]) / (sizes.sum() - sizes[label])
            ),
        }
        for at, (column, label) in enumerate(zip(columns, favoured, strict=True))
    ]
