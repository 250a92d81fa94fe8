"""A sentence's final stop, which is taken off for the model and put back on the translation.

A model that sees the stop learns that text without one is a title, and translates it differently.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel

from pocketmt.text.normalise import assigned_characters
from pocketmt.text.sentence_rules import SentenceRules

_STOP_NAME = re.compile("FULL STOP|DANDA|KHMER SIGN KHAN|MYANMAR SIGN SECTION|TIBETAN MARK SHAD")
_DOTTED_ABBREVIATION = re.compile(r"(?:[^\W\d]\.){2}")  # the end of U.S. or p.m.


class FinalStopRules(BaseModel):
    """Each side's plain stops, as stored in text.json. Both empty turns the rule off."""

    source: str = ""
    target: str = ""
    """The first is the one that is put back. Empty for a language that writes none."""


def learn_final_stops(pairs: Iterable[tuple[str, str]]) -> FinalStopRules:
    """Find the plain stops that end each side of `pairs`."""
    plain = _plain_stops()
    endings = [(source.rstrip()[-1:], target.rstrip()[-1:]) for source, target in pairs]
    # Titles and dictionary entries say nothing about how the target language ends a sentence.
    sentences = [pair for pair in endings if pair[0] in plain] or endings
    written = Counter(target for _, target in sentences if target in plain)
    writes_stops = 2 * written.total() >= len(sentences)
    return FinalStopRules(
        # People type "." in any language, whether or not the corpus does.
        source="".join(sorted({".", *(source for source, _ in endings if source in plain)})),
        target="".join(stop for stop, _ in written.most_common()) if writes_stops else "",
    )


@cache
def _plain_stops() -> frozenset[str]:
    marks = (each for each in assigned_characters() if unicodedata.category(each) == "Po")
    return frozenset(mark for mark in marks if _STOP_NAME.search(unicodedata.name(mark)))


class FinalStops:
    """Takes the final stop off normalised text, and puts it back."""

    def __init__(self, rules: FinalStopRules, sentences: SentenceRules) -> None:
        self._rules = rules
        self._closers = sentences.closers + " "
        pauses = sentences.pauses + sentences.wide_pauses
        self._end_marks = frozenset(rules.target + sentences.stops + sentences.wide_stops + pauses)

    def take_off(self, source: str) -> str:
        """Remove the final stop, on either side of closing quotes, and any space before it.

        Several stops in a row are an ellipsis, and stay.
        """
        stops = self._rules.source
        words = source.rstrip(stops + self._closers)
        kept, run = [words], ""
        for character in source[len(words) :]:
            if character == " " or character in stops:
                run += character
            else:
                kept += [_unless_lone_stop(run), character]
                run = ""
        return "".join([*kept, _unless_lone_stop(run)])

    def take_off_pair(self, source: str, target: str) -> tuple[str, str]:
        """Remove the source's final stop and, if it had one, the stop that `put_back` would write.

        A target's stop inside quotes or of an abbreviation stays, for the model to write.
        """
        bare_source = self.take_off(source)
        if bare_source in (source, ""):
            return source, target
        words = target.rstrip(self._rules.target + " ")
        if not words or _DOTTED_ABBREVIATION.fullmatch(target[-4:]):
            return bare_source, target
        return bare_source, words + _unless_lone_stop(target[len(words) :])

    def without_added_stop(self, translation: str) -> str:
        """Remove the stop that a model adds to what it takes for a whole sentence."""
        words = translation.rstrip(self._rules.target)
        return words if len(words) == len(translation) - 1 else translation

    def put_back(self, translation: str) -> str:
        """Add the target language's stop, unless there is an end mark, even inside quotes."""
        if translation.rstrip(self._closers)[-1:] in self._end_marks:
            return translation
        return translation + self._rules.target[:1]


def _unless_lone_stop(run: str) -> str:
    """Keep a run of stops and spaces, unless it has exactly one stop."""
    return "" if len(run) - run.count(" ") == 1 else run
