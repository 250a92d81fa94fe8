"""Everyday questions."""

from random import Random

from data.starter import activities as act
from data.starter import words as w
from data.starter.choices import belonging, definite, maybe, sometimes, time_of
from data.starter.grammar import Person, Tense, agree, be
from data.starter.people import asked_about
from data.starter.phrases import Phrase, question


def yes_or_no(rng: Random) -> Phrase:
    who, tense = asked_about(rng), rng.choice(list(Tense))
    verb, complement = act.activity(rng, who, habitual=tense is Tense.PRESENT)
    if verb is act.GO and tense is Tense.PRESENT:
        return question(verb.ask(who), complement, rng.choice(w.HABITS))
    if sometimes(rng):
        return question(act.WANT.ask(who), "=to", verb, complement, maybe(rng, w.LATER))
    return question(verb.ask(who, tense), complement, time_of(rng, tense))


def open_question(rng: Random) -> Phrase:
    who, you, tense = (
        asked_about(rng),
        w.UNSPOKEN[Person.TU],
        rng.choice([Tense.PAST, Tense.FUTURE]),
    )
    lost = rng.choice(
        [belonging(rng, w.SMALL_THINGS + w.PETS), definite(rng, w.PLACES + w.ROOMS), who]
    )
    goods = rng.choice(w.THINGS).after(rng.choice(["the", "this"]))
    cost = "cuánto cuestan=how much do" if goods.plural else "cuánto cuesta=how much does"
    what = rng.choice([act.EAT, act.DRINK, act.BUY, act.COOK, act.READ, act.STUDY])
    where = rng.choice([act.LIVE, act.WORK, act.STUDY])
    verb, complement = act.activity(rng, you)
    copula, mood = be(who, "estar"), agree(rng.choice(w.MOODS), who)
    return rng.choice(
        [
            question("dónde=where", be(lost, "estar"), lost),
            question("cómo=how", copula, who),
            question(Phrase(f"{who.es} {copula.es}".strip(), f"{copula.en} {who.en}"), mood),
            question(cost, goods, "=cost"),
            question("qué=what", what.ask(who, tense, inverted=True)),
            question("qué=what", act.WANT.ask(you), "=to", what),
            question("dónde=where", where.ask(who, inverted=True)),
            question(rng.choice(["por qué=why", "cuándo=when"]), verb.ask(you, tense), complement),
        ]
    )


PATTERNS = {yes_or_no: 2, open_question: 3}
