"""A model's translations of a set, scored beside those of other systems."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.evaluation.metrics import SentenceStats, bleu_stats, chrf_stats
from pocketmt.evaluation.results import BaselinesResult, PairedScores
from pocketmt.storage.files import read_table, write_table

FEWEST_SENTENCES = 10
"""No comparison is made on fewer, unless that is the whole set."""


def write_baselines(path: Path, rows: pd.DataFrame, others: Sequence[pd.Series]) -> None:
    """Save translated rows beside other systems' translations, which are null where missing."""
    columns = {"target": rows.target, "translation": rows.translation}
    columns |= {f"other {number}": each.reindex(rows.index) for number, each in enumerate(others)}
    texts = {name: each.astype(object).where(each.notna(), None) for name, each in columns.items()}
    write_table(path, texts, pa.schema([(name, pa.string()) for name in columns]))


def is_enough(sentences: int, total: int) -> bool:
    """Whether this many of a set's `total` sentences can carry a comparison."""
    return sentences >= max(1, min(FEWEST_SENTENCES, total))


def score_baselines(table: Path, language: str) -> BaselinesResult:
    """Score each system of `write_baselines`'s table, and the model on the same sentences."""
    rows = read_table(table)
    references, translations = rows.pop("target").tolist(), rows.pop("translation").tolist()
    own = bleu_stats(translations, references, language), chrf_stats(translations, references)

    def paired(other: pd.Series) -> PairedScores | None:
        covered = other.notna().to_numpy()
        if not is_enough(int(covered.sum()), len(covered)):
            return None
        texts = other[covered].tolist()
        expected = [references[at] for at in np.flatnonzero(covered)]
        # The model's metrics, so that a part of the set cannot choose another tokenizer.
        bleu, chrf = (SentenceStats.of(each.metric, texts, expected) for each in own)
        own_bleu, own_chrf = (
            own if covered.all() else (SentenceStats(x.metric, x.counts[covered]) for x in own)
        )
        lead = own_chrf.gain_over(chrf)
        return {
            "sentences": len(texts),
            "bleu": round(bleu.score, 2),
            "chrf": round(chrf.score, 2),
            "model_bleu": round(own_bleu.score, 2),
            "model_chrf": round(own_chrf.score, 2),
            "gain": lead.value,
            "low": lead.low,
            "high": lead.high,
        }

    return {"baselines": [paired(rows[name]) for name in rows]}
