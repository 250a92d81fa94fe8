"""Whose fault a miss is: the search's if the model prefers the reference, else the model's."""

import numpy as np
import pandas as pd

from pocketmt.decoding.forced import follow
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import Summary
from pocketmt.tokenizers.special import UNK

# Search and scoring batch their sums differently.
_ROUNDING = 1e-4


def reference_scores(translator: Translator, pairs: pd.DataFrame) -> pd.Series:
    """Each reference's score, on the scale of a translation's.

    It is NaN where the output is not one search's own: several sentences, too long, or recased.
    """
    model, contract = translator.model, translator.contract
    scores = np.full(len(pairs), np.nan)
    places, sources, targets = [], [], []
    for place, (source, target) in enumerate(zip(pairs.source, pairs.target, strict=True)):
        sentences = [each for line in translator.splitter.split(source) for each in line.sentences]
        if len(sentences) != 1 or len(sentences[0].parts) != 1 or sentences[0].is_shouted:
            continue
        _, hidden = contract.protector.hide_pair(source, target)
        [ids] = contract.encode_targets([hidden])
        if len(ids) >= model.max_length:
            continue
        if UNK in ids and not contract.writes_unknown:
            scores[place] = -np.inf  # No search could have spelled it.
            continue
        places.append(place)
        sources.append(sentences[0].parts[0])
        targets.append(ids)
    for place, ids, found in zip(places, targets, follow(model, sources, targets), strict=True):
        scores[place] = found.log_probability / (len(ids) + 1) ** translator.decoding.alpha
    return pd.Series(scores, pairs.index)


def outcomes(translator: Translator, rows: pd.DataFrame) -> pd.Series:
    """For each translated row that has a `reference_score`, what became of its source.

    One of `match`, `search`, `model` and `unscored`. Any of a source's references will do.
    """
    normalise = translator.contract.normalise
    same = rows.translation.map(normalise) == rows.target.map(normalise)
    matched = same.groupby(rows.source).transform("any")
    best = rows.reference_score.groupby(rows.source).transform("max")
    cases = [matched, best.isna(), best > rows.score + _ROUNDING]
    return pd.Series(np.select(cases, ["match", "unscored", "search"], "model"), rows.index)


def count_outcomes(rows: pd.DataFrame) -> Summary:
    """Each source counts once. `search_share` is of the misses that could be scored."""
    found = rows.drop_duplicates("source").outcome
    counts = {name: int((found == name).sum()) for name in ("match", "search", "model", "unscored")}
    misses = counts["search"] + counts["model"]
    return counts | {"search_share": round(counts["search"] / misses, 4) if misses else None}
