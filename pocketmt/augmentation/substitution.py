"""Augmentations that put the same placeholder or name into both sides of a pair.

They teach the model to copy such tokens through.
"""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import product
from random import Random

from pocketmt.text.protection import MARKS

_WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_CLOSING = re.compile(r"[.?!。？！]*$")
_SAMPLE_ROWS = 20_000
_SAMPLE_WORDS = 12
_MIN_COUNT = 3
_MIN_DICE = 0.5
_COMMON_SHARE = 0.02
_COUNT_WEIGHTS = (8, 4, 2, 2)
_EDGE_SHARE = 0.3


class PlaceholderInserter:
    """Adds placeholders for protected items to training pairs.

    A placeholder replaces a word and its translation, as a name or number would, or goes at the
    start or end of both sentences, as an emoji would.
    """

    def __init__(self, lexicon: Mapping[str, str]) -> None:
        self._translations = lexicon

    def insert(self, pair: tuple[str, str], random: Random) -> tuple[str, str]:
        """Add up to four placeholders to a pair, unless it already has one."""
        source, target = pair
        if any(mark in source for mark in MARKS):
            return pair
        [count] = random.choices(range(1, len(MARKS) + 1), _COUNT_WEIGHTS)
        words = self._align_words(source, target)
        random.shuffle(words)
        edges = random.sample((_prepend, _insert_before_stop, _append), 3)
        for mark in MARKS[:count]:
            if words and random.random() > _EDGE_SHARE:
                word, translation = words.pop()
                source, target = _swap(source, word, mark), _swap(target, translation, mark)
            elif edges:
                edge = edges.pop()
                source, target = edge(source, mark), edge(target, mark)
        in_reading_order = "".join(each for each in source if each in MARKS)
        renamed = str.maketrans(in_reading_order, MARKS[: len(in_reading_order)])
        return source.translate(renamed), target.translate(renamed)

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


def learn_lexicon(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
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
    return {word: other for dice, word, other in scored if dice >= _MIN_DICE}


def _swap(text: str, old: str, new: str) -> str:
    return _WORD.sub(lambda match: new if match[0] == old else match[0], text)


def _prepend(text: str, mark: str) -> str:
    return f"{mark} {text}"


def _insert_before_stop(text: str, mark: str) -> str:
    return _CLOSING.sub(lambda match: f" {mark}{match[0]}", text, count=1)


def _append(text: str, mark: str) -> str:
    # An item after a stop is a sentence of its own, and never reaches the model.
    return f"{_CLOSING.sub('', text, count=1)} {mark}"
