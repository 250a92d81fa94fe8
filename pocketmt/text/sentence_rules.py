"""The punctuation and abbreviations that sentence splitting uses."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel, Field

from pocketmt.text.normalise import assigned_characters

_OPENERS = "\"'([{¿¡«‹“‘„—–-"

# Built in, since a small corpus may have too few of them. None is also a common word.
_ABBREVIATIONS = (
    "sr sra srta sres sras dr dra prof profa lic ing dña ud uds vd vds sto sta av avda pág págs "
    "núm aprox ej p p.ej ee uu ee.uu a.m p.m a.c d.c s.a mr mrs ms jr st mt vs cf e.g i.e u.s u.k "
    "approx mme mlle hr nr bzw z.b"
)
_MIN_COUNT = 3
_SHARE_INSIDE_A_LINE = 0.8
_LONGEST_ABBREVIATION = 7


class SentenceRules(BaseModel):
    """The sentence splitter's data, as stored in text.json. A `str` field is a character set."""

    line_breaks: str = "\n\r\v\f\x85\u2028\u2029"
    stops: str = ".!?…‼⁇⁈⁉؟۔।॥።։"
    """These end a sentence when a space follows."""
    wide_stops: str = "。！？｡"
    """These end a sentence wherever they are, and take no space after them."""
    pauses: str = ",;:)—–،؛"
    """Where a long sentence is best cut, when a space follows."""
    wide_pauses: str = "，；：、"
    wide_letters: list[tuple[int, int]] = [(0x3040, 0x30FF), (0x3400, 0x9FFF), (0x20000, 0x3FFFF)]
    """The ranges of kana and Chinese characters. No space goes between two of them."""
    openers: str = _OPENERS
    closers: str = "\"')]}»›”’」』）】》"
    capitals: str
    small_letters: str
    abbreviations: list[str]
    growth_percent: int = Field(ge=125)
    """Target tokens to allow per 100 source tokens."""


def learn_sentence_rules(sources: Iterable[list[str]], token_ratio: float) -> SentenceRules:
    """Learn abbreviations and the length allowance from a corpus.

    `sources` are lists of words, and `token_ratio` is target tokens per source token.
    """
    found = {f"{stem}." for stem in _ABBREVIATIONS.split(" ")} | _find_abbreviations(sources)
    spellings = {
        spelling
        for word in found
        for spelling in (word, word.lower(), word.upper(), word.capitalize())
    }
    capitals, small_letters = _cased_letters()
    return SentenceRules(
        capitals=capitals,
        small_letters=small_letters,
        abbreviations=sorted(spellings),
        # A quarter more than the usual translation needs.
        growth_percent=round(125 * max(1.0, token_ratio)),
    )


@cache
def _cased_letters() -> tuple[str, str]:
    cased = [each for each in assigned_characters() if each.upper() != each.lower()]
    return "".join(filter(str.isupper, cased)), "".join(filter(str.islower, cased))


def _find_abbreviations(sources: Iterable[list[str]]) -> set[str]:
    """Find short words that nearly always end in a full stop in the middle of a line."""
    inside: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    for words in sources:
        bare = [word.lstrip(_OPENERS).lower() for word in words]
        inside.update(word for word in bare[:-1] if word.endswith("."))
        anywhere.update(word.rstrip(".,;:!?") for word in bare)
    return {
        word
        for word, count in inside.items()
        if count >= max(_MIN_COUNT, _SHARE_INSIDE_A_LINE * anywhere[word[:-1]])
        and len(word) <= _LONGEST_ABBREVIATION
        and word[-2:-1].isalpha()
    }
