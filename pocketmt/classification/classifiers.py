"""Two classifiers, with fixed settings, and their predictions for rows that they did not see."""

import threading
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from pocketmt.classification.features import Features, Matrix, unit_rows
from pocketmt.classification.folds import Folds, Indices

NAIVE_BAYES, LOGISTIC = "Naive Bayes", "logistic regression"

# liblinear has one random generator for all threads.
_LIBLINEAR = threading.Lock()


def cross_validated(
    features: Features, classifiers: Sequence[str], folds: Folds
) -> dict[str, Indices]:
    """Each classifier's label for every row, from the fit that had the row's fold left out."""
    predictions = {name: np.empty_like(folds.labels) for name in classifiers}
    for train, test in folds:
        training, testing = features(train, test)
        for name in classifiers:
            predictions[name][test] = _predicted(name, training, folds.labels[train], testing)
    return predictions


def _predicted(classifier: str, training: Matrix, labels: Indices, testing: Matrix) -> Indices:
    if not training.shape[1] or not training.max():
        return np.full(testing.shape[0], np.bincount(labels).argmax())
    if classifier == NAIVE_BAYES:
        bayes = MultinomialNB() if sparse.issparse(training) else GaussianNB()
        return bayes.fit(training, labels).predict(testing)
    # Rows of length 1 let one strength of regularisation suit all features, and converge fast.
    training, testing = unit_rows(training.copy()), unit_rows(testing.copy())
    logistic = LogisticRegression(C=10, solver="liblinear", dual=True, tol=0.1, random_state=0)
    with _LIBLINEAR:
        fitted = OneVsRestClassifier(logistic.set_params(max_iter=1000)).fit(training, labels)
    return fitted.predict(testing)
