"""Translating a held-out set, and the table that keeps the result."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.corpus.twins import digests
from pocketmt.evaluation.metrics import score_corpus
from pocketmt.evaluation.results import HeadlineScores
from pocketmt.runtime.translator import Translator

TRANSLATIONS = pa.schema(
    [
        ("id", pa.int64()),
        ("source", pa.string()),
        ("target", pa.string()),
        ("translation", pa.string()),
        ("score", pa.float64()),
    ]
)


def stable_sample(pairs: pd.DataFrame, size: int) -> pd.DataFrame:
    """At most `size` rows, in their order. Chosen by digest, so a set that grows keeps most."""
    ranked = np.argsort(digests(pa.array(pairs.source.tolist(), pa.string())), kind="stable")
    return pairs.iloc[np.sort(ranked[:size])]


def translate_pairs(translator: Translator, pairs: pd.DataFrame) -> pd.DataFrame:
    """Translate the sources, adding `translation`, and most other fields of a `Translation`."""
    results = translator.translate_many(pairs.source)
    return pairs.assign(
        translation=[each.text for each in results],
        score=[each.score for each in results],
        confidence=[each.confidence for each in results],
        reliable=[each.reliable for each in results],
        was_split=[each.was_split for each in results],
        was_truncated=[each.was_truncated for each in results],
    )


def headline_scores(rows: pd.DataFrame, language: str) -> HeadlineScores:
    """Score translated rows, each against its own reference only."""
    return {
        **score_corpus(rows.translation.tolist(), rows.target.tolist(), language),
        "split": int(rows.was_split.sum()),
        "truncated": int(rows.was_truncated.sum()),
    }
