"""Part-of-speech taggers that are stored as plain data, so that Swift can run them too."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from pocketmt.tokenizers.word.letters import DIGITS, Letters

OPEN_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PROPN", "NUM")
"""The open word classes, by their Universal Dependencies tags."""

# Many names end in a shorter suffix, or in an adjective's, so those cannot rule out a name.
_MIN_RELIABLE_SUFFIX = 4


class SuffixRules(BaseModel):
    """A suffix tagger, as stored in text.json."""

    kind: Literal["suffix"] = "suffix"
    endings: list[tuple[str, str]]
    """Each with its tag, longest first."""


class PerceptronRules(BaseModel):
    """An averaged perceptron tagger, as stored in text.json."""

    kind: Literal["perceptron"] = "perceptron"
    tags: list[str]
    certain: list[tuple[str, int]]
    """Words that nearly always have one tag, with its index."""
    weights: list[tuple[str, list[int]]]
    """For each feature: a tag's index, its weight in thousandths, the next tag's index..."""


TaggerRules = Annotated[SuffixRules | PerceptronRules, Field(discriminator="kind")]


class SuffixTagger:
    """Tags each word by its suffix and capitalisation. The default tag is NOUN."""

    def __init__(self, rules: SuffixRules, letters: Letters) -> None:
        self._endings, self._letters = rules.endings, letters

    def tag(self, words: Sequence[str]) -> list[str]:
        """Return a tag for each word of a sentence."""
        first = next((at for at, word in enumerate(words) if self._letters.is_word(word)), None)
        return [self._tag(word, at == first) for at, word in enumerate(words)]

    def _tag(self, word: str, is_first: bool) -> str:
        if not self._letters.is_word(word):
            return "PUNCT"
        if word[0] in DIGITS:
            return "NUM"
        small = self._letters.lower(word)
        fitting = (each for each in self._endings if small[1:].endswith(each[0]))
        ending, tag = next(fitting, ("", "NOUN"))
        is_reliable = is_first and tag in ("VERB", "ADV") and len(ending) >= _MIN_RELIABLE_SUFFIX
        return "PROPN" if self._letters.has_capital(word) and not is_reliable else tag


class PerceptronTagger:
    """Inference for nltk's averaged perceptron, with the same features and integer weights."""

    def __init__(self, rules: PerceptronRules, letters: Letters) -> None:
        self._tags, self._letters = rules.tags, letters
        self._certain, self._weights = dict(rules.certain), dict(rules.weights)

    def tag(self, words: Sequence[str]) -> list[str]:
        """Return a tag for each word of a sentence, greedily from left to right."""
        context = ["-START-", "-START2-", *map(self._shape, words), "-END-", "-END2-"]
        tags = ["-START2-", "-START-"]
        for at, word in enumerate(words):
            index = self._certain.get(word)
            if index is None:
                index = self._best(_features(word, context[at : at + 5], tags[-1], tags[-2]))
            tags.append(self._tags[index])
        return tags[2:]

    def _best(self, features: Iterator[str]) -> int:
        scores: Counter[int] = Counter()
        for feature in features:
            row = self._weights.get(feature, [])
            for index, weight in zip(row[::2], row[1::2], strict=True):
                scores[index] += weight
        return max(range(len(self._tags)), key=lambda index: (scores[index], index))

    def _shape(self, word: str) -> str:
        if "-" in word and word[0] != "-":
            return "!HYPHEN"
        if word[0] in DIGITS:
            return "!YEAR" if len(word) == 4 and DIGITS.issuperset(word) else "!DIGITS"
        return self._letters.lower(word)


def _features(word: str, around: Sequence[str], last: str, earlier: str) -> Iterator[str]:
    yield from ("bias", f"i suffix {word[-3:]}", f"i pref1 {word[0]}")
    yield from (f"i-1 tag {last}", f"i-2 tag {earlier}", f"i tag+i-2 tag {last} {earlier}")
    yield from (f"i word {around[2]}", f"i-1 tag+i word {last} {around[2]}")
    yield from (f"i-1 word {around[1]}", f"i-1 suffix {around[1][-3:]}", f"i-2 word {around[0]}")
    yield from (f"i+1 word {around[3]}", f"i+1 suffix {around[3][-3:]}", f"i+2 word {around[4]}")


Tagger = SuffixTagger | PerceptronTagger


def build_tagger(rules: SuffixRules | PerceptronRules, letters: Letters) -> Tagger:
    """Create the tagger of the kind that `rules` describes."""
    if isinstance(rules, SuffixRules):
        return SuffixTagger(rules, letters)
    return PerceptronTagger(rules, letters)
