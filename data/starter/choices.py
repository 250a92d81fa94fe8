"""Small random choices that many patterns share."""

from random import Random

from data.starter import words as w
from data.starter.grammar import Noun, Tense
from data.starter.phrases import NOTHING, Phrase, join


def sometimes(rng: Random) -> bool:
    return rng.random() < 0.25


def maybe(rng: Random, options: list[Phrase]) -> Phrase:
    return rng.choice(options) if rng.random() < 0.4 else NOTHING


def very(rng: Random, adjective: Phrase) -> Phrase:
    gradable = adjective.en not in ("ready", "delicious")
    return join("muy=very", adjective) if sometimes(rng) and gradable else adjective


def belonging(rng: Random, nouns: list[Noun]) -> Noun:
    return rng.choice(nouns).after(rng.choice(["the", "the", "my", "your"]))


def definite(rng: Random, nouns: list[Noun]) -> Noun:
    return rng.choice(nouns).after("the")


def time_of(rng: Random, tense: Tense) -> Phrase:
    return maybe(rng, {Tense.PRESENT: w.HABITS, Tense.PAST: w.EARLIER}.get(tense, w.LATER))
