"""Augmentations that put the same placeholder or name into both sides of a pair.

They teach the model to copy such tokens through.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import pairwise, product
from random import Random

from pydantic import BaseModel

from pocketmt.text.items import Kind
from pocketmt.text.protection import MARKS, NUMBER_MARKS, Protector, standard_protection

_WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_CLOSING = re.compile(r"[.?!。？！]*$")
_SAMPLE_ROWS = 20_000
_SAMPLE_WORDS = 12
_MIN_COUNT = 3
_MIN_DICE = 0.5
_COMMON_SHARE = 0.02
_COUNT_WEIGHTS = (8, 5, 3, 2, 1, 1)
_STAND_INS = "\ufde0\ufde1\ufde2\ufde3\ufde4\ufde5"
_EDGE_SHARE = 0.1
_COUNTED_SHARE = 0.2
_AFTER_NUMBER = re.compile(rf"[{NUMBER_MARKS}] (\w+)")
_NUMERAL_SHARE = 0.15


class Lexicon(BaseModel):
    """The words that a mark may replace."""

    translations: dict[str, str] = {}
    numerals: list[str] = []
    """Source words that stand where numbers do, such as "three"."""


class PlaceholderInserter:
    """Adds marks to training pairs, which have too few for a model to learn where they go.

    A mark replaces a word and its translation, as a name or a term would. A number's mark replaces
    a numeral, or goes before a word. Others go at an end of both sentences, as an emoji would.
    """

    def __init__(self, lexicon: Lexicon, protector: Protector | None = None) -> None:
        self._translations, self._numerals = lexicon.translations, frozenset(lexicon.numerals)
        self._protector = protector or Protector(standard_protection("en", "en"))

    def insert(self, pair: tuple[str, str], random: Random) -> tuple[str, str]:
        """Add up to six marks to a pair, unless it already has one."""
        source, target = pair
        if any(mark in source for mark in MARKS):
            return pair
        [count] = random.choices(range(1, len(_COUNT_WEIGHTS) + 1), _COUNT_WEIGHTS)
        words = self._align_words(source, target)
        random.shuffle(words)
        words.sort(key=lambda each: each[0].lower() in self._numerals)
        edges = random.sample((_prepend, _insert_before_stop, _append), 1)
        kinds: dict[str, Kind] = {}
        for stand_in in _STAND_INS[:count]:
            if words and random.random() > _EDGE_SHARE:
                word, translation = words.pop()
                is_numeral = word.lower() in self._numerals
                is_counted = not is_numeral and word.islower() and random.random() < _COUNTED_SHARE
                kinds[stand_in] = "number" if is_numeral or is_counted else "word"
                source = _swap(source, word, stand_in + f" {word}" * is_counted)
                target = _swap(target, translation, stand_in + f" {translation}" * is_counted)
            elif edges and not kinds:
                edge, kinds[stand_in] = edges.pop(), "word"
                source, target = edge(source, stand_in), edge(target, stand_in)
        in_order = [each for each in source if each in kinds]
        marks = self._protector.assign_marks(map(kinds.__getitem__, in_order), random.randrange(64))
        renamed = dict(zip(map(ord, in_order), marks, strict=True))
        return source.translate(renamed), target.translate(renamed)

    def add_numbers(self, pair: tuple[str, str], random: Random) -> tuple[str, str]:
        """Insert marks only if the source has a numeral, since few sentences have digits."""
        has_numeral = not self._numerals.isdisjoint(_WORD.findall(pair[0].lower()))
        return self.insert(pair, random) if has_numeral else pair

    def _align_words(self, source: str, target: str) -> list[tuple[str, str]]:
        sources, targets = (Counter(_WORD.findall(side)) for side in (source, target))
        found = {}
        for word, count in sources.items():
            translation = word if _is_name(word, targets) else self._translations.get(word, "")
            if count == 1 == targets[translation]:
                found[translation] = word
        return [(word, translation) for translation, word in found.items()]


def replace_name(pair: tuple[str, str], others: Sequence[str], random: Random) -> tuple[str, str]:
    """Replace a name that both sides share with one spliced from words of `others`.

    A corpus has few names, and a model would memorise them instead of learning to copy.
    """
    source, target = pair
    targets = _WORD.findall(target)
    names = [word for word in _WORD.findall(source) if _is_name(word, targets)]
    words = [word for text in random.choices(others, k=3) for word in _LETTERS.findall(text)]
    if not names or not words:
        return pair
    start, end = random.choices(words, k=2)
    name = (start[: random.randint(2, 4)] + end[-random.randint(1, 4) :]).capitalize()
    old = random.choice(names)
    return _swap(source, old, name), _swap(target, old, name)


def _is_name(word: str, target_words: Container[str]) -> bool:
    return word.istitle() and len(word) > 2 and word in target_words


def learn_lexicon(pairs: Sequence[tuple[str, str]]) -> Lexicon:
    """Map source words to their usual translation, by the Dice coefficient of co-occurrence."""
    sample = pairs[:: 1 + len(pairs) // _SAMPLE_ROWS]
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for pair in sample:
        left, right = (dict.fromkeys(_WORD.findall(side)[:_SAMPLE_WORDS]).keys() for side in pair)
        sources.update(left)
        targets.update(right)
        together.update(product(left, right))
    scored = sorted(
        (2 * count / (sources[word] + targets[other]), word, other)
        for (word, other), count in together.items()
        # The most frequent words are function words, which an item never replaces.
        if count >= _MIN_COUNT and sources[word] <= _COMMON_SHARE * len(sample)
    )
    translations = {word: other for dice, word, other in scored if dice >= _MIN_DICE}
    numerals = _find_numerals([source for source, _ in pairs[:: 1 + len(pairs) // 200_000]])
    return Lexicon(translations=translations, numerals=sorted(numerals & translations.keys()))


def _find_numerals(sources: Sequence[str]) -> set[str]:
    """Find the words that often precede several of the nouns that numbers precede."""
    sentences = [_WORD.findall(source) for source in sources]
    counts = Counter(word for words in sentences for word in words)
    after = Counter(word for source in sources for word in _AFTER_NUMBER.findall(source))
    counted = {
        word
        for word, count in after.items()
        if count >= max(_MIN_COUNT, 0.01 * counts[word]) and len(word) > _MIN_COUNT
    }
    before: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for words in sentences:
        for word, following in pairwise(words):
            if following in counted:
                before[word][following] += 1
    return {
        word
        for word, nouns in before.items()
        if len(nouns) >= _MIN_COUNT and nouns.total() >= _NUMERAL_SHARE * counts[word]
    }


def _swap(text: str, old: str, new: str) -> str:
    return _WORD.sub(lambda match: new if match[0] == old else match[0], text)


def _prepend(text: str, mark: str) -> str:
    return f"{mark} {text}"


def _insert_before_stop(text: str, mark: str) -> str:
    return _CLOSING.sub(lambda match: f" {mark}{match[0]}", text, count=1)


def _append(text: str, mark: str) -> str:
    # An item after a stop is a sentence of its own, and never reaches the model.
    return f"{_CLOSING.sub('', text, count=1)} {mark}"
