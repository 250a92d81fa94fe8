"""The words that tell most about the label, by chi-squared on whether a text has them."""

import numpy as np
import pyarrow as pa
from sklearn.feature_selection import chi2

from pocketmt.classification.features import Counts, Features, Matrix, seen_in_training, texts_with
from pocketmt.classification.folds import Folds, Indices
from pocketmt.storage.files import Summary

TELLING_WORDS = pa.schema(
    [
        ("rank", pa.int32()),
        ("word", pa.string()),
        ("label", pa.string()),
        ("share_of_label", pa.float64()),
        ("share_of_others", pa.float64()),
    ]
)


def most_telling(counts: Counts, labels: Indices, how_many: int) -> Indices:
    """Columns, the most telling first."""
    scores = chi2(counts.sign(), labels)[0] if counts.shape[1] else np.zeros(0)
    return np.argsort(-scores, kind="stable")[:how_many]


def only_most_telling(counts: Counts, labels: Indices, how_many: int) -> Features:
    """The words are chosen afresh in each fold, from its training rows."""

    def split(train: Indices, test: Indices) -> tuple[Matrix, Matrix]:
        training, testing = seen_in_training(counts)(train, test)
        chosen = np.sort(most_telling(training, labels[train], how_many))
        return training[:, chosen], testing[:, chosen]

    return split


def telling_words(counts: Counts, words: list[str], folds: Folds, how_many: int) -> list[Summary]:
    """For reading only, so from all rows: each word, and the label whose texts have it most."""
    columns = most_telling(counts, folds.labels, how_many)
    counts, sizes = counts[:, columns], np.bincount(folds.labels)
    having = np.array([texts_with(counts[folds.labels == each]) for each in range(len(sizes))])
    # By excess over what chance would give, so that a rare label needs more than one text.
    expected = np.outer(sizes / sizes.sum(), having.sum(axis=0))
    favoured = ((having - expected) / np.sqrt(expected)).argmax(axis=0)
    return [
        {
            "rank": at + 1,
            "word": words[column],
            "label": folds.names[label],
            "share_of_label": float(having[label, at] / sizes[label]),
            "share_of_others": float(
                (having[:, at].sum() - having[label, at]) / (sizes.sum() - sizes[label])
            ),
        }
        for at, (column, label) in enumerate(zip(columns, favoured, strict=True))
    ]
