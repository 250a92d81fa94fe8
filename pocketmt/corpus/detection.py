"""Which language a column of text is in."""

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
# Scores are log probabilities divided by the root of the text's length.
_CLOSE_TO_BEST = 3.0
_CLEAR_LEAD = 2.0
_AGREEING_ROWS = 0.8


def likeliest_language(texts: Sequence[str]) -> str:
    scores = _scores(" ".join(_spread(texts)))
    return max(scores, key=scores.__getitem__)


def could_be(texts: Sequence[str], language: str) -> bool:
    """False only if the texts are plainly in another language."""
    scores = _scores(" ".join(_spread(texts)))
    best = max(scores.values())
    return best - scores.get(base_code(language), best) <= _CLOSE_TO_BEST


def direction(first: Sequence[str], second: Sequence[str], source: str, target: str) -> int:
    """1 if `first` is plainly the source and `second` the target, -1 if the reverse, else 0.

    Rows vote one by one, so a file that mixes both directions is not taken for either.
    """
    codes = base_code(source), base_code(target)

    def lean(text: str) -> float:
        scores = _scores(text)
        # A language that the identifier lacks is stood in for by its best other guess.
        other = max(score for code, score in scores.items() if code not in codes)
        return scores.get(codes[0], other) - scores.get(codes[1], other)

    rows = zip(_spread(first), _spread(second), strict=True)
    leads = [lean(one) - lean(two) for one, two in rows if one and two and one != two]
    weight = sum(map(abs, leads))
    for sign in (1, -1):
        agreeing = sum(abs(lead) for lead in leads if lead * sign > 0)
        if agreeing >= max(_CLEAR_LEAD, _AGREEING_ROWS * weight):
            return sign
    return 0


def _spread(texts: Sequence[str]) -> list[str]:
    step = math.ceil(len(texts) / _SAMPLE_ROWS) or 1
    return [text[:_SAMPLE_CHARACTERS].strip() for text in texts[::step]]


def _scores(text: str) -> dict[str, float]:
    scale = math.sqrt(len(text.encode(errors="replace")) or 1)
    return {code: score / scale for code, score in _identifier().rank(f" {text} ")}


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
