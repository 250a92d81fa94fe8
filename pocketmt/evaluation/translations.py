"""Translating a held-out set, and the table that keeps the result."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from pocketmt.evaluation.metrics import score_corpus
from pocketmt.runtime.translator import Translator
from pocketmt.store import Summary, write_table

TRANSLATIONS = pa.schema(
    [
        ("id", pa.int64()),
        ("source", pa.string()),
        ("target", pa.string()),
        ("translation", pa.string()),
        ("score", pa.float64()),
    ]
)


def translate_and_score(
    translator: Translator, pairs: pd.DataFrame, language: str, table: Path | None = None
) -> Summary:
    """The scores of the pairs' translations, which are also written to `table` if it is given."""
    results = translator.translate_many(pairs.source)
    texts = [result.text for result in results]
    if table:
        scored = pairs.assign(translation=texts, score=[result.score for result in results])
        write_table(table, scored, TRANSLATIONS)
    return score_corpus(texts, pairs.target.tolist(), language) | {
        "split": sum(result.was_split for result in results),
        "truncated": sum(result.was_truncated for result in results),
    }
