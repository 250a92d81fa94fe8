"""Language identification for a column of text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pocketmt.corpus.languages import base_code

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 200
# Scores are log probabilities divided by the square root of the text's length.
_CLOSE_TO_BEST = 3.0
_MIN_MARGIN = 2.0
_AGREEING_ROWS = 0.8


def likeliest_language(texts: Sequence[str]) -> str:
    """Return the code of the most likely language of a sample of the texts."""
    scores = _scores(" ".join(_sample(texts)))
    return max(scores, key=scores.__getitem__)


def could_be(texts: Sequence[str], language: str) -> bool:
    """Return False only if the texts are clearly in another language."""
    scores = _scores(" ".join(_sample(texts)))
    best = max(scores.values())
    return best - scores.get(base_code(language), best) <= _CLOSE_TO_BEST


def direction(first: Sequence[str], second: Sequence[str], source: str, target: str) -> int:
    """Return 1 if `first` is clearly the source, -1 if `second` is, and 0 if it is unclear.

    Each row votes, so a file that mixes both directions gives 0.
    """
    codes = base_code(source), base_code(target)

    def source_margin(text: str) -> float:
        scores = _scores(text)
        # For a language that py3langid lacks, use the best score of any third language.
        other = max(score for code, score in scores.items() if code not in codes)
        return scores.get(codes[0], other) - scores.get(codes[1], other)

    rows = zip(_sample(first), _sample(second), strict=True)
    margins = [
        source_margin(one) - source_margin(two) for one, two in rows if one and two and one != two
    ]
    weight = sum(map(abs, margins))
    for sign in (1, -1):
        agreeing = sum(abs(margin) for margin in margins if margin * sign > 0)
        if agreeing >= max(_MIN_MARGIN, _AGREEING_ROWS * weight):
            return sign
    return 0


def _sample(texts: Sequence[str]) -> list[str]:
    step = math.ceil(len(texts) / _SAMPLE_ROWS) or 1
    return [text[:_SAMPLE_CHARACTERS].strip() for text in texts[::step]]


def _scores(text: str) -> dict[str, float]:
    scale = math.sqrt(len(text.encode(errors="replace")) or 1)
    return {code: score / scale for code, score in _identifier().rank(f" {text} ")}


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
