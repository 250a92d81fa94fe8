"""The trials: each cleaning, each kind of features, and feature selection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from pocketmt.classification import features
from pocketmt.classification.classifiers import LOGISTIC, NAIVE_BAYES, cross_validate
from pocketmt.classification.feature_selection import select_top_words
from pocketmt.classification.folds import Folds, Indices
from pocketmt.classification.results import ArmEffectResult
from pocketmt.cleaning.effects import effect_on_texts
from pocketmt.cleaning.registry import (
    FILTERS,
    STEPS,
    check_steps,
    in_order,
    repair_texts,
    steps_of,
)
from pocketmt.cleaning.steps import SourceStep, Tokenizer
from pocketmt.cleaning.tokenized import Tokenized
from pocketmt.errors import InputError

COUNTS, PAIRS, VECTORS = "counts", "word pairs", "averaged word vectors"
TF_IDF, TEXTBOOK_TF_IDF = "TF-IDF (scikit-learn)", "TF-IDF (textbook)"
TOP_WORDS = (10, 100, 1000)

Model = tuple[str, str]
"""A classifier and its features."""
REFERENCE_MODELS: tuple[Model, ...] = ((NAIVE_BAYES, COUNTS), (LOGISTIC, TF_IDF))
"""Every cleaning is tried with these two."""

_BASE_TOKENIZER = "tokenize_words"
_USUAL = ("strip_markup", "remove_stop_words", "stem", "lowercase", "strip_punctuation")


@dataclass(frozen=True)
class Outcome:
    """One trial's out-of-fold predictions, as (rows,) label indices for each model."""

    table: str
    arm: str
    predictions: Mapping[Model, Indices]
    """Empty for a cleaning that changes no token."""
    effect: ArmEffectResult | None = None


def plan_arms(given: Sequence[Sequence[str]] | None, language: str) -> list[list[str]]:
    """Check the given arms. By default, try each step alone, and a common recipe of several."""
    if given is None:
        known = [name for name, step in STEPS.items() if step.knows(language)]
        given = [[name] for name in known if name not in (*FILTERS, _BASE_TOKENIZER)]
        given.append([name for name in _USUAL if name in known])
    for arm in given:
        check_steps(arm, language, "An arm")
        if filters := [name for name in arm if name in FILTERS]:
            raise InputError(f"{filters[0]} is for sentence pairs, not labelled text. Remove it.")
    return [list(arm) for arm in dict.fromkeys(tuple(in_order(arm)) for arm in given if arm)]


class Trials:
    """Builds the trials. Texts are tokenized once, and steps then run on the vocabulary."""

    def __init__(self, texts: list[str], folds: Folds, language: str) -> None:
        self._texts, self._folds, self._language = texts, folds, language
        self._pieces = Tokenized.at_whitespace(texts)
        self.words = self._apply_steps(self._pieces, [_BASE_TOKENIZER])
        self.counts = features.word_counts(self.words)

    def jobs(
        self, arms: Sequence[Sequence[str]], vectors: Path | None
    ) -> list[Callable[[], Outcome]]:
        """Return one function for each trial. They can run in any order, on any thread."""
        counted = features.seen_in_training(self.counts)
        kinds = {
            COUNTS: lambda: counted,
            PAIRS: lambda: features.with_bigrams(self.counts, self.words),
            TF_IDF: lambda: features.tf_idf(counted, "scikit-learn"),
            TEXTBOOK_TF_IDF: lambda: features.tf_idf(counted, "textbook"),
            VECTORS: lambda: features.averaged_vectors(self.counts, self.words, vectors),
        }
        return [
            *(partial(self._with_features, name, make) for name, make in kinds.items()),
            *(partial(self._with_cleaning, steps) for steps in arms),
            *(partial(self._with_top_words, n) for n in TOP_WORDS if n < self.counts.shape[1]),
        ]

    def _with_features(self, name: str, make: Callable[[], features.Features]) -> Outcome:
        predictions = cross_validate(make(), (NAIVE_BAYES, LOGISTIC), self._folds)
        return Outcome(
            "features",
            name,
            {(classifier, name): predicted for classifier, predicted in predictions.items()},
        )

    def _with_top_words(self, how_many: int) -> Outcome:
        counted = select_top_words(self.counts, self._folds.labels, how_many)
        return Outcome("top_words", f"top {how_many:,}", self._predict(counted))

    def _with_cleaning(self, steps: Sequence[str]) -> Outcome:
        own_tokenizer = bool(steps_of(Tokenizer, steps))
        texts = repair_texts(self._texts, steps)
        if texts != self._texts:
            before = self._pieces
            tokens = self._apply_steps(
                Tokenized.at_whitespace(texts),
                steps if own_tokenizer else [_BASE_TOKENIZER, *steps],
            )
        else:
            before = self._pieces if own_tokenizer else self.words
            tokens = self._apply_steps(before, steps)
        effect = effect_on_texts(self._texts, steps, self._language, before)
        fields = {"steps": list(steps), "vocabulary": len(tokens.vocabulary), **asdict(effect)}
        details = cast(ArmEffectResult, fields)
        # Tokens are numbered as they first occur, so equal ids mean equal counts.
        if np.array_equal(tokens.ids, self.words.ids):
            return Outcome("steps", "+".join(steps), {}, details)
        counted = features.seen_in_training(features.word_counts(tokens))
        return Outcome("steps", "+".join(steps), self._predict(counted), details)

    def _predict(self, counted: features.Features) -> dict[Model, Indices]:
        of_kind = {COUNTS: counted, TF_IDF: features.tf_idf(counted, "scikit-learn")}
        return {
            (classifier, kind): cross_validate(of_kind[kind], [classifier], self._folds)[classifier]
            for classifier, kind in REFERENCE_MODELS
        }

    def _apply_steps(self, tokens: Tokenized, steps: Sequence[str]) -> Tokenized:
        for step in steps_of(SourceStep, steps):
            tokens = tokens.changed(step.change(self._language))
        return tokens
