"""Scores of subsets of a translated set: by length, unknown words and corpus file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pocketmt.contract.text_contract import TextContract
from pocketmt.evaluation.metrics import score_corpus, score_groups, sentence_chrf
from pocketmt.evaluation.results import Breakdown, Extremes, MultiReferenceScores, Scores
from pocketmt.evaluation.training_text import WORD
from pocketmt.storage.tables import read_groups

_MOST_CORPORA = 12
_EXAMPLES = 6


def breakdown(
    rows: pd.DataFrame, contract: TextContract, language: str, trained: set[str] | None = None
) -> Breakdown:
    """Score translated rows by source length, and by whether the source has an unknown word.

    A word is unknown if it is missing from the vocabulary, or from the training words `trained`.
    """
    unknown = np.array([bool(contract.unknown_words(source)) for source in rows.source])
    if trained is not None:
        unknown |= _has_new_word(rows.source, trained, contract)
    vocabulary = {"no unknown word": ~unknown, "an unknown word": unknown}
    lengths = _length_groups(rows.source)
    scores = _scores(rows, language, lengths | vocabulary)
    return {
        "by_length": {name: scores[name] for name in lengths if name in scores},
        "by_unknown_words": {name: scores[name] for name in vocabulary if name in scores},
    }


def origins_of(rows: pd.DataFrame, origins: Path) -> pd.DataFrame:
    """The `id` and `file` of these rows, from the table of every row's origin."""
    ids = pa.array(rows.id)
    groups = read_groups(origins, ["id", "file"])
    return pa.concat_tables(each.filter(pc.is_in(each["id"], ids)) for each in groups).to_pandas()


def by_corpus(rows: pd.DataFrame, origins: pd.DataFrame, language: str) -> dict[str, Scores]:
    """Score translated rows by the file that they came from. Empty if there is only one file."""
    files = rows.id.map(origins.set_index("id").file)
    sizes = files.value_counts()
    if len(sizes) < 2:
        return {}
    names = _short_names(sizes.index[:_MOST_CORPORA].tolist())
    groups = {short: (files == name).to_numpy() for name, short in names.items()}
    return _scores(rows, language, groups | {"other files": ~files.isin(names).to_numpy()})


def with_several_references(rows: pd.DataFrame, language: str) -> MultiReferenceScores | None:
    """Score each distinct source once, against all its references. None if each has just one."""
    sources = rows.groupby("source", sort=False)
    references = [list(each) for each in sources.target.unique()]
    several = sum(len(each) > 1 for each in references)
    if not several:
        return None
    translations = sources.translation.first().tolist()
    return {**score_corpus(translations, references, language), "with_several": several}


def best_and_worst(rows: pd.DataFrame) -> Extremes:
    """Pick examples by chrF against the closest reference. Ties go to the longer source."""
    scored = rows.assign(
        chrf=[round(sentence_chrf(row.translation, row.target), 1) for row in rows.itertuples()],
        length=rows.source.str.len(),
    )
    best = scored.sort_values(["chrf", "length"], ascending=False).drop_duplicates("source")
    # Short paraphrases can share no n-grams, and would crowd real failures out of the worst.
    longer = best[best.length >= best.length.median()]
    worst = longer.sort_values(["chrf", "length"], ascending=[True, False])
    shown = ["source", "translation", "target", "chrf"]
    return {
        "best": best.head(_EXAMPLES)[shown].to_dict("records"),
        "worst": worst.head(_EXAMPLES)[shown].to_dict("records"),
    }


def _scores(
    rows: pd.DataFrame, language: str, groups: Mapping[str, NDArray[np.bool_]]
) -> dict[str, Scores]:
    return score_groups(rows.translation.tolist(), rows.target.tolist(), language, groups)


def _is_spaced(sources: pd.Series) -> bool:
    return sources.str.split().str.len().median() >= 2


def _has_new_word(
    sources: pd.Series, trained: set[str], contract: TextContract
) -> NDArray[np.bool_]:
    """Flag sources with a word unseen in training, even if subwords can spell it."""
    hidden = (contract.protector.hide(text).casefold() for text in sources)
    words = [WORD.findall(text) for text in hidden]
    if _is_spaced(sources):
        return np.array([not trained.issuperset(each) for each in words])
    letters = set("".join(trained))
    return np.array([not letters.issuperset("".join(each)) for each in words])


def _length_groups(sources: pd.Series) -> dict[str, NDArray[np.bool_]]:
    """Bucket by length quantile, more finely in the long tail, where failures gather."""
    unit, pieces = (
        ("words", sources.str.split()) if _is_spaced(sources) else ("characters", sources)
    )
    lengths = pieces.str.len().to_numpy()
    ends = np.unique(np.quantile(lengths, [0.25, 0.5, 0.75, 0.95, 1], method="lower")).tolist()
    starts = [lengths.min(), *(end + 1 for end in ends[:-1])]
    return {
        f"{start}{f'–{end}' if end > start else ''} {unit}": (start <= lengths) & (lengths <= end)
        for start, end in zip(starts, ends, strict=True)
    }


def _short_names(files: list[str]) -> dict[str, str]:
    """Drop the folders from file names, unless two names would then be the same."""
    short = {file: Path(file).name for file in files}
    return short if len(set(short.values())) == len(files) else {file: file for file in files}
