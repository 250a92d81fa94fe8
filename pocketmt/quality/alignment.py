"""Misalignment detection, with a classifier that tells real pairs from shuffled ones."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from pocketmt.quality.lexicon import Cooccurrences, Lexicon, link_counts
from pocketmt.quality.words import Words

# A small sample needs many folds, so that each lexicon sees most of it.
_FOLDS, _FOLDS_IF_LARGE = 8, 4
_LARGE_SAMPLE = 5_000
# From here on a classifier has too few weights to memorise its rows, so one serves every fold.
_SHARED_CLASSIFIER_ROWS = 1_500
_STEM_LETTERS = 5
_MAX_WORDS = 100
_LEXICON_LINKS = 12_000_000
_TRAINING_ROWS = 12_000
_BLOCK_ROWS = 50_000
# A flag drops nothing, so even a clean corpus is searched with a prior of 10% misaligned.
_MIN_PRIOR = 0.1
# The prior is estimated as if this many good rows were added, so one bad row of three is not all.
_PRIOR_ROWS = 10


class Aligner:
    """Scores any source of the corpus against any target.

    It is cross-fitted: each fold is scored by a lexicon and a classifier built without it, or every
    row would be evidence for itself. `scores` is the table from `rule_scores`. It learns from the
    rows where `usable` is true, and estimates the prior from the first `checked` rows.
    """

    def __init__(
        self, sources: Words, targets: Words, scores: pd.DataFrame, usable: np.ndarray, checked: int
    ) -> None:
        sources, targets = sources.stem(_STEM_LETTERS), targets.stem(_STEM_LETTERS)
        self._sources, self._targets = _binarize(sources.counts), _binarize(targets.counts)
        self._same_spelling = _same_spelling(sources.vocabulary, targets.vocabulary)
        self._source_lengths = scores["source_characters"].to_numpy() + 5
        self._target_lengths = scores["target_characters"].to_numpy() + 5

        # Ordered by digest: a shuffle, and the same one however the file was sorted.
        sample = np.flatnonzero(usable & ~(scores["repeat"] | scores["variant"]))
        sample = sample[np.argsort(scores["pair"].to_numpy()[sample], kind="stable")]
        sample = sample[
            link_counts(self._sources, self._targets)[sample].cumsum() <= _LEXICON_LINKS
        ]
        count = _FOLDS_IF_LARGE if len(sample) >= _LARGE_SAMPLE else _FOLDS
        self._folds = scores["source_twin"].to_numpy() % count
        folds = [sample[self._folds[sample] == fold] for fold in range(count)]
        whole = self._count(sample)
        self._lexicons = [Lexicon(whole.without(self._count(rows))) for rows in folds]
        self._fit([rows[: _TRAINING_ROWS // count] for rows in folds])

        rows = np.flatnonzero(usable[:checked])
        self.in_place = np.full(checked, self._shuffled[0] - 1)
        """The log odds of each checked row as it stands. Unusable rows count as translations."""
        self.in_place[rows] = self.log_odds(rows, rows)
        # Translations hardly ever score worse than the middle shuffled pair; half of the rest do.
        poor = np.count_nonzero(self.in_place >= np.median(self._shuffled))
        self._prior = np.clip(2 * poor / (len(rows) + _PRIOR_ROWS), _MIN_PRIOR, 1)

    def log_odds(self, source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
        """Return the log odds that each pairing is shuffled. All three arrays are (pairs,)."""
        odds, folds = np.empty(len(source_rows)), self._folds[source_rows]
        for fold, classifier in enumerate(self._classifiers):
            chosen = np.flatnonzero(folds == fold)
            for start in range(0, len(chosen), _BLOCK_ROWS):
                block = chosen[start : start + _BLOCK_ROWS]
                features = self._features(fold, source_rows[block], target_rows[block])
                odds[block] = classifier.decision_function(features)
        return odds

    def probability(self, log_odds: np.ndarray) -> np.ndarray:
        """Convert log odds to the probability of misalignment, using the estimated prior."""
        return np.minimum(1.0, self._prior * np.exp(log_odds.clip(max=20)))

    def p_value(self, log_odds: np.ndarray) -> np.ndarray:
        """Return the share of shuffled pairs that look at least as much like translations."""
        return np.searchsorted(self._shuffled, log_odds, side="right") / len(self._shuffled)

    def _count(self, rows: np.ndarray) -> Cooccurrences:
        return Cooccurrences.of(self._sources[rows], self._targets[rows])

    def _fit(self, folds: list[np.ndarray]) -> None:
        real = [self._features(fold, rows, rows) for fold, rows in enumerate(folds)]
        shuffled = [self._features(fold, rows, np.roll(rows, 1)) for fold, rows in enumerate(folds)]
        if sum(map(len, folds)) >= _SHARED_CLASSIFIER_ROWS:
            self._classifiers = [_classifier(real, shuffled)] * len(folds)
        else:
            self._classifiers = [
                _classifier(real[:fold] + real[fold + 1 :], shuffled[:fold] + shuffled[fold + 1 :])
                for fold in range(len(folds))
            ]
        odds = [
            classifier.decision_function(features)
            for classifier, features in zip(self._classifiers, shuffled, strict=True)
            if len(features)
        ]
        self._shuffled = np.sort(np.concatenate(odds))

    def _features(self, fold: int, source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
        sources, targets = self._sources[source_rows], self._targets[target_rows]
        shared = ((sources @ self._same_spelling) * targets).sum(axis=1) / np.diff(targets.indptr)
        ratio = self._source_lengths[source_rows] / self._target_lengths[target_rows]
        evidence = self._lexicons[fold].evidence(sources, targets)
        return np.column_stack([evidence, np.sqrt(shared), np.log(ratio)])


def _classifier(real: list[np.ndarray], shuffled: list[np.ndarray]) -> Pipeline:
    features = np.vstack(real + shuffled)
    classifier = make_pipeline(
        StandardScaler(),
        PolynomialFeatures(2, include_bias=False),
        LogisticRegression(C=0.01, solver="newton-cholesky"),
    )
    return classifier.fit(features, np.repeat([False, True], len(features) // 2))


def _binarize(counts: csr_array) -> csr_array:
    """Turn counts into presence. A row costs the product of its sides' sizes, so cap them."""
    sizes = np.diff(counts.indptr)
    position = np.arange(counts.nnz, dtype=np.int32) - np.repeat(counts.indptr[:-1], sizes)
    present = csr_array(
        ((position < _MAX_WORDS).astype(np.float32), counts.indices.copy(), counts.indptr.copy()),
        counts.shape,
    )
    present.eliminate_zeros()
    return present


def _same_spelling(sources: pa.Array, targets: pa.Array) -> csr_array:
    """(source word, target word): names, numbers and cognates, which need no lexicon."""
    sources, targets = (
        pc.replace_substring_regex(pc.utf8_normalize(words, "NFKD"), r"\p{Mn}", "")
        for words in (sources, targets)
    )
    match = pc.index_in(sources, targets).fill_null(-1).to_numpy()
    distinctive = pc.match_substring_regex(sources, r"...|[\d?!]").to_numpy(zero_copy_only=False)
    rows = np.flatnonzero((match >= 0) & distinctive)
    return csr_array(
        (np.ones(len(rows), np.float32), (rows, match[rows])), (len(sources), len(targets))
    )
