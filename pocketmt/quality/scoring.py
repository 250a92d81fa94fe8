"""Scoring every row, and applying thresholds to the scores to flag rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from pocketmt.config.data import ValidationSettings
from pocketmt.quality.alignment import Aligner
from pocketmt.quality.batches import MIN_SENTENCES
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.language import familiar_share, is_known, language_scores
from pocketmt.quality.line_shift import LineShift, find_line_shifts
from pocketmt.quality.rules import rule_scores
from pocketmt.quality.words import Words

# A side with this share of its column's everyday words is in that column's language.
_FAMILIAR = 0.75
# A file is a word list if this share of its rows have a side of at most so many words.
_WORD_LIST_SHARE, _TERM_WORDS = 0.8, 2


@dataclass(frozen=True)
class Scored:
    """The measurements of every row, before any threshold is applied."""

    scores: pd.DataFrame
    words: dict[str, Words]
    """By side."""
    shifts: list[LineShift]
    limits: dict[str, str]
    """By check, why it was skipped or only partly run."""


# The matrices are small: threads only wait for each other, and vary the last digits.
@threadpool_limits.wrap(limits=1)
def score_rows(
    rows: pd.DataFrame, source: str, target: str, context: pd.DataFrame | None = None
) -> Scored:
    """Run the rules and both models on every row.

    `rows` has `source`, `target` and `file`, in the order in which they were read. The models learn
    from them, and from `context`: more pairs, which are not scored.
    """
    checked = len(rows)
    pairs = pd.concat([rows, context], ignore_index=True)
    sources, targets = (_texts(pairs[side]) for side in ("source", "target"))
    scores = rule_scores(sources, targets, slice(checked if checked >= MIN_SENTENCES else None))
    scores = scores.assign(**language_scores(sources, targets, source, target))
    words = {"source": Words.of(sources), "target": Words.of(targets)}
    for side, side_words in words.items():
        suspect = (scores[[f"{side}_foreign", f"{side}_crossed"]] > 0).any(axis=1)
        scores[f"{side}_familiar"] = familiar_share(side_words, suspect.to_numpy())
    files = pd.factorize(pairs["file"].fillna(""))[0]
    short = np.minimum(*(side.counts.sum(axis=1) for side in words.values())) <= _TERM_WORDS
    scores["listed"] = (np.bincount(files, short) / np.bincount(files) > _WORD_LIST_SHARE)[files]
    scores["misalignment"], scores["out_of_step"] = 0.0, False

    limits, shifts = {}, []
    if unknown := [language for language in (source, target) if not is_known(language)]:
        limits["wrong_language"] = f"The language model does not know {' or '.join(unknown)}."
    if source == target:
        scores["copied"] = False
        limits["untranslated"] = limits["swapped"] = "Both sides are in the same language."
    # The words of a list's entry occur in no other row, so nothing can be learned about them.
    sentences = ~(short & scores["listed"].to_numpy())
    if not sentences[:checked].all():
        limits["misaligned"] = "The entries of a word list are too short for this check."
    if scores["source_twin"][sentences].nunique() < MIN_SENTENCES:
        limits.setdefault("misaligned", f"This check needs {MIN_SENTENCES} different sentences.")
    elif sentences[:checked].any():
        aligner = Aligner(words["source"], words["target"], scores, sentences, checked)
        shifts = find_line_shifts(aligner, aligner.in_place, files[:checked])
        probability = aligner.probability(aligner.in_place)
        scores.loc[: checked - 1, "misalignment"] = probability * sentences[:checked]
        for shift in shifts:
            scores.loc[shift.start : shift.stop - 1, "out_of_step"] = True
    return Scored(
        scores[:checked],
        {side: Words(each.vocabulary, each.counts[:checked]) for side, each in words.items()},
        shifts,
        limits,
    )


def raise_flags(scores: pd.DataFrame, settings: ValidationSettings) -> pd.DataFrame:
    """Apply the thresholds. Return one boolean column for each of `CHECKS`."""

    def sides(measure: str) -> np.ndarray:
        return scores[[f"source_{measure}", f"target_{measure}"]].to_numpy()

    margin, unfamiliar = settings.language_margin, sides("familiar") < _FAMILIAR
    swapped = (sides("crossed") > 0).all(axis=1) & (sides("crossed").mean(axis=1) > margin)
    swapped &= unfamiliar.any(axis=1)
    foreign = ((sides("foreign") > margin) & unfamiliar).any(axis=1)
    # These fool the two models, whose flags would only hide the real cause.
    explained = scores["copied"] | swapped
    mismatched = (scores["misalignment"] > settings.misalignment_probability) & ~explained
    flags = {
        "misaligned": mismatched | scores["out_of_step"],
        "untranslated": scores["copied"],
        "swapped": swapped,
        "wrong_language": ~explained & ~scores["garbled"] & foreign,
        "garbled": scores["garbled"],
        "markup": scores["markup"],
        "control_characters": scores["control"],
        "numbers": scores["numbers"],
        "urls": scores["urls"],
        "placeholders": scores["placeholders"],
        "length_ratio": scores["length_ratio"] > settings.max_length_ratio,
        "cut_short": scores["cut_short"],
        "too_long": (sides("characters") > settings.max_characters).any(axis=1),
        "duplicate": scores["repeat"],
        "near_duplicate": scores["variant"],
    }
    return pd.DataFrame({name: flags[name] for name in CHECKS})


def _texts(column: pd.Series) -> pa.Array:
    return pa.table({"text": column})["text"].cast(pa.large_string()).combine_chunks()
