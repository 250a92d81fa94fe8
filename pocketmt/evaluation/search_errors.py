"""Telling search errors from model errors.

A translation that matches no reference is a search error if the model scores a reference above it,
and otherwise a model error.
"""

from collections import Counter

import numpy as np
import pandas as pd

from pocketmt.decoding.forced import force_decode
from pocketmt.evaluation.results import ErrorCounts
from pocketmt.runtime.translator import Translator
from pocketmt.tokenizers.special import UNK

# Search and forced decoding batch differently, so their scores differ by rounding.
_ROUNDING = 1e-4


def reference_scores(translator: Translator, pairs: pd.DataFrame) -> pd.Series:
    """Force-decode each reference, and length-normalise its log probability as search does.

    The score is NaN if the translation does not come straight from one search: the source has
    several sentences, is too long, is in capitals, or stands in quotation marks or the like.
    """
    model, contract = translator.model, translator.contract
    scores = np.full(len(pairs), np.nan)
    indices, sources, targets = [], [], []
    for index, (source, target) in enumerate(zip(pairs.source, pairs.target, strict=True)):
        sentences = [each for line in translator.splitter.split(source) for each in line.sentences]
        if len(sentences) != 1 or len(sentences[0].parts) != 1 or sentences[0].is_all_caps:
            continue
        if any(sentences[0].frame):
            continue
        hidden_source, hidden_target = contract.protector.hide_pair(source, target)
        _, [ids] = contract.encode_pairs([hidden_source], [hidden_target])
        if len(ids) >= model.max_length:
            continue
        written = sum(map(hidden_target.count, contract.protector.marks))
        lacks_item = bool(contract.mark_ids) and written != len(sentences[0].marks)
        if lacks_item or (UNK in ids and not contract.writes_unknown):
            scores[index] = -np.inf  # Search can never produce this reference.
            continue
        indices.append(index)
        sources.append(sentences[0].parts[0])
        targets.append(ids)
    for index, ids, found in zip(
        indices, targets, force_decode(model, sources, targets), strict=True
    ):
        scores[index] = found.log_probability / (len(ids) + 1) ** translator.decoding.alpha
    return pd.Series(scores, pairs.index)


def outcomes(translator: Translator, rows: pd.DataFrame) -> pd.Series:
    """Label each translated row `match`, `search`, `model` or `unscored`.

    The rows need a `reference_score`. A source is judged against all of its references.
    """
    normalise = translator.contract.normalise
    same = rows.translation.map(normalise) == rows.target.map(normalise)
    matched = same.groupby(rows.source).transform("any")
    best = rows.reference_score.groupby(rows.source).transform("max")
    cases = [matched, best.isna(), best > rows.score + _ROUNDING]
    return pd.Series(np.select(cases, ["match", "unscored", "search"], "model"), rows.index)


def count_outcomes(rows: pd.DataFrame) -> ErrorCounts:
    """Count the labels in the `outcome` column, once per distinct source."""
    counts = Counter(rows.drop_duplicates("source").outcome)
    misses = counts["search"] + counts["model"]
    return {
        "match": counts["match"],
        "search": counts["search"],
        "model": counts["model"],
        "unscored": counts["unscored"],
        "search_share": round(counts["search"] / misses, 4) if misses else None,
    }
