"""How often two equally good classifiers are called different. Exits 1 if over 5 times in 100.

    python benchmarks/labelled_false_alarms.py

Both are Naive Bayes, on simulated words that are drawn alike; they share some and not others.
"""

import sys

import numpy as np
from scipy import sparse

from pocketmt.classification.classifiers import NAIVE_BAYES, cross_validate
from pocketmt.classification.comparison import accuracy_gain
from pocketmt.classification.folds import Folds, make_folds

WORDS = 200
EXPERIMENTS = 300


def right_answers(counts: np.ndarray, folds: Folds) -> np.ndarray:
    matrix = sparse.csr_array(counts)
    predicted = cross_validate(
        lambda train, test: (matrix[train], matrix[test]), [NAIVE_BAYES], folds
    )
    return predicted[NAIVE_BAYES] == folds.labels


def false_alarm_rate(texts: int, own_words: int, experiments: int) -> float:
    rng, alarms = np.random.default_rng(0), 0
    folds = make_folds([str(row) for row in range(texts)], ["a", "b"] * (texts // 2))
    favoured = (folds.labels[:, None] + np.arange(WORDS + own_words)) % 2
    for _ in range(experiments):
        counts = rng.poisson(0.08 + 0.04 * favoured)
        one, other = (right_answers(own, folds) for own in (counts[:, :WORDS], counts[:, -WORDS:]))
        alarms += accuracy_gain(one, other, folds, comparisons=1).verdict != "no evidence"
    return alarms / experiments


if __name__ == "__main__":
    rates = []
    for texts, own_words in ((100, 200), (100, 10), (1000, 200), (1000, 10)):
        rates.append(false_alarm_rate(texts, own_words, EXPERIMENTS))
        print(f"{texts} texts, {own_words} of {WORDS} words differ: {rates[-1]:.1%}")
    sys.exit(max(rates) > 0.05)
