"""A translation, and the judgement of whether to show it. Swift mirrors this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from pocketmt.contract.assembly import Finished
from pocketmt.contract.splitting import Sentence
from pocketmt.decoding.beam import Hypothesis
from pocketmt.text.confidence import ConfidenceRules, Signals, measure

TranslationWarning = Literal[
    "target_language",
    "other_language",
    "low_confidence",
    "uncalibrated",
    "unknown_word",
    "item_misplaced",
    "number_changed",
    "markup_moved",
    "truncated",
]


@dataclass(frozen=True)
class Translation:
    """A translated text, with its score and any reason to distrust it."""

    text: str
    score: float
    """Log probability / length ** alpha, summed over the sentences. Higher is better."""
    was_split: bool = False
    """A sentence was too much for the model, so it was translated in parts."""
    was_truncated: bool = False
    """The output reached the length limit, so its end may be missing."""
    confidence: float = 1.0
    """From 0 to 1: how likely its weakest sentence is to be good."""
    reliable: bool = True
    """Whether it has no warning. If not, show the original."""
    warnings: tuple[TranslationWarning, ...] = ()
    pivot_language: str | None = None
    """The third language that it went through, if no model translates the pair directly."""


class Draft(NamedTuple):
    """A translation, with each source sentence and its own verdict."""

    text: str
    score: float
    sentences: list[tuple[Sentence, Translation]]

    @property
    def translation(self) -> Translation:
        """The text, judged as a whole."""
        return combine(self.text, self.score, [judged for _, judged in self.sentences])


def signals_of(sentence: Sentence, hypotheses: Sequence[Hypothesis], finished: Finished) -> Signals:
    """Measure a sentence that the model translated, from the chosen hypothesis of each part."""
    return measure(
        [token for part in sentence.parts for token in part],
        [token for each in hypotheses for token in each.ids],
        (sum(each.log_probability for each in hypotheses), min(each.lowest for each in hypotheses)),
        sentence.word_counts,
        any(each.forced for each in hypotheses),
        finished.missed_words,
    )


def judge(
    sentence: Sentence,
    hypotheses: Sequence[Hypothesis],
    finished: Finished,
    rules: ConfidenceRules | None,
) -> Translation:
    """Judge one sentence's translation."""
    if not hypotheses:
        # With no word that the model knows, an unknown word is as likely as a name.
        confidence = float(sentence.language == "source" and not sentence.word_counts[1])
    elif rules:
        confidence = rules.estimate(signals_of(sentence, hypotheses, finished))
    else:
        confidence = math.exp(signals_of(sentence, hypotheses, finished).mean_log_probability)
    is_truncated = not all(each.stopped for each in hypotheses)
    is_low = confidence < (rules.threshold if rules else math.ulp(0))
    found: dict[TranslationWarning, bool] = {
        "target_language": sentence.language == "target",
        "other_language": sentence.language == "other",
        "low_confidence": is_low and sentence.language == "source",
        "uncalibrated": bool(hypotheses) and not rules,
        "unknown_word": any(each.kind == "guess" for each in sentence.items),
        "item_misplaced": any(each.forced for each in hypotheses),
        "number_changed": finished.changed_number,
        "markup_moved": finished.moved_markup,
        "truncated": is_truncated,
    }
    warnings = tuple(name for name, holds in found.items() if holds)
    is_split = len(hypotheses) > 1 or sentence.is_clause
    return Translation(finished.text, 0, is_split, is_truncated, confidence, not warnings, warnings)


def combine(text: str, score: float, sentences: Sequence[Translation]) -> Translation:
    """A text is as good as its worst sentence."""
    found = {name for each in sentences for name in each.warnings}
    return Translation(
        text,
        score,
        was_split=any(each.was_split for each in sentences),
        was_truncated=any(each.was_truncated for each in sentences),
        confidence=min((each.confidence for each in sentences), default=1.0),
        reliable=not found,
        warnings=tuple(name for name in get_args(TranslationWarning) if name in found),
    )
