"""Choosing whom a sentence is about."""

from dataclasses import replace
from random import Random

from data.starter import words
from data.starter.grammar import Noun, Person


def somebody(rng: Random, owner: str = "") -> Noun:
    """A third person, named or described."""
    relative = rng.choice(words.RELATIVES).after(owner or rng.choice(["my", "my", "your", "our"]))
    stranger = rng.choice(words.STRANGERS).after("the")
    return rng.choice([relative, relative, relative, stranger, rng.choice(words.NAMES)])


def pronoun(rng: Random) -> Noun:
    chosen = rng.choice([*words.PRONOUNS, *words.UNSPOKEN * 2, *words.UNSPOKEN[:1] * 4])
    if chosen.person in (Person.YO, Person.TU):
        return replace(chosen, feminine=rng.random() < 0.5)
    return chosen


def subject(rng: Random) -> Noun:
    return pronoun(rng) if rng.random() < 0.75 else somebody(rng)


def asked_about(rng: Random) -> Noun:
    """The subject of a question: mostly "you", never the one who asks."""
    you = words.UNSPOKEN[Person.TU]
    he_or_she = rng.choice([p for p in words.PRONOUNS if p.person is Person.EL])
    return rng.choice([you, you, you, he_or_she, somebody(rng, "your")])
