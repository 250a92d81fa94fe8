"""Naive Bayes and logistic regression, with fixed settings."""

import threading
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from pocketmt.classification.features import Features, Matrix, normalize_rows
from pocketmt.classification.folds import Folds, Indices

NAIVE_BAYES, LOGISTIC = "Naive Bayes", "logistic regression"

# liblinear has one random generator for all threads.
_LIBLINEAR = threading.Lock()


def cross_validate(
    features: Features, classifiers: Sequence[str], folds: Folds
) -> dict[str, Indices]:
    """Return each classifier's out-of-fold predictions, as (rows,) label indices."""
    predictions = {name: np.empty_like(folds.labels) for name in classifiers}
    for train, test in folds:
        training, testing = features(train, test)
        for name in classifiers:
            predictions[name][test] = _fit_predict(name, training, folds.labels[train], testing)
    return predictions


def _fit_predict(classifier: str, training: Matrix, labels: Indices, testing: Matrix) -> Indices:
    if not training.shape[1] or not training.max():
        return np.full(testing.shape[0], np.bincount(labels).argmax())
    if classifier == NAIVE_BAYES:
        bayes = MultinomialNB() if sparse.issparse(training) else GaussianNB()
        return bayes.fit(training, labels).predict(testing)
    # Rows of length 1 let one strength of regularisation suit all features, and converge fast.
    training, testing = normalize_rows(training.copy()), normalize_rows(testing.copy())
    logistic = LogisticRegression(C=10, solver="liblinear", dual=True, tol=0.1, random_state=0)
    with _LIBLINEAR:
        fitted = OneVsRestClassifier(logistic.set_params(max_iter=1000)).fit(training, labels)
    return fitted.predict(testing)
