"""Planting in both sides of a pair what a model must carry over: items' marks, and new names."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import product
from random import Random

from pocketmt.text.protection import MARKS

_WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_CLOSING = re.compile(r"[.?!。？！]*$")
_SAMPLE_ROWS = 20_000
_SAMPLE_WORDS = 12
_FEWEST_SIGHTINGS = 3
_LEAST_DICE = 0.5
_COMMON_SHARE = 0.02
_COUNT_WEIGHTS = (8, 4, 2, 2)
_EDGE_SHARE = 0.3


class MarkPlanter:
    """A mark replaces a word and its translation, as a name or a number would, or stands at an
    edge of both sentences, as an emoji would."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._translations = _sure_translations(pairs)

    def plant(self, pair: tuple[str, str], random: Random) -> tuple[str, str]:
        source, target = pair
        if any(mark in source for mark in MARKS):
            return pair
        [count] = random.choices(range(1, len(MARKS) + 1), _COUNT_WEIGHTS)
        words = self._aligned_words(source, target)
        random.shuffle(words)
        edges = random.sample((_in_front, _before_the_stop, _at_the_end), 3)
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

    def _aligned_words(self, source: str, target: str) -> list[tuple[str, str]]:
        sources, targets = (Counter(_WORD.findall(side)) for side in (source, target))
        found = {}
        for word, count in sources.items():
            translation = word if _is_name(word, targets) else self._translations.get(word, "")
            if count == 1 == targets[translation]:
                found[translation] = word
        return [(word, translation) for translation, word in found.items()]


def with_another_name(
    pair: tuple[str, str], others: Sequence[str], random: Random
) -> tuple[str, str]:
    """A corpus has few names, which a model learns by heart. New ones are spliced from `others`."""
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


def _sure_translations(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Words that mostly come with one word of the other side, by Dice's coefficient."""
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
        # The commonest words are grammar, which no item stands in for.
        if count >= _FEWEST_SIGHTINGS and sources[word] <= _COMMON_SHARE * len(sample)
    )
    return {word: other for dice, word, other in scored if dice >= _LEAST_DICE}


def _swap(text: str, old: str, new: str) -> str:
    return _WORD.sub(lambda match: new if match[0] == old else match[0], text)


def _in_front(text: str, mark: str) -> str:
    return f"{mark} {text}"


def _before_the_stop(text: str, mark: str) -> str:
    return _CLOSING.sub(lambda match: f" {mark}{match[0]}", text, count=1)


def _at_the_end(text: str, mark: str) -> str:
    # An item after a stop is a sentence of its own, and never reaches the model.
    return f"{_CLOSING.sub('', text, count=1)} {mark}"
