"""Sentences about films."""

from random import Random

from data.starter.activities import SEE
from data.starter.grammar import Noun, Tense, agree, be, nouns, verb
from data.starter.people import somebody, subject
from data.starter.phrases import Phrase, exclamation, join, phrases, question, sentence

WORKS = nouns("""la película=movie; la película=movie; la película=movie; la serie=series;
    la comedia=comedy; el documental=documentary""")
STORY = nouns("""el final=ending; la trama=plot; la historia=story; el guion=script;
    la escena=scene""")
CRAFT = nouns("""los actores=actors; la música=music; la actriz=actress; el director=director;
    el actor=actor; la actuación=acting; los efectos especiales=special effects;
    los personajes=characters; las canciones=songs""")
# Keyed by whether the speaker is pleased. The strong words take no "muy".
PLAIN = {True: phrases("bueno=good"), False: phrases("malo=bad")}
STRONG = {
    True: phrases("excelente=excellent; increíble=incredible; maravilloso=wonderful; genial=great"),
    False: phrases("terrible=terrible; horrible=horrible; mediocre=mediocre"),
}
NARRATIVE = {
    True: phrases("""bueno=good; divertido=funny; interesante=interesting; emocionante=exciting;
        original=original; hermoso=beautiful"""),
    False: phrases("""malo=bad; aburrido=boring; largo=long; lento=slow; predecible=predictable;
        confuso=confusing; triste=sad"""),
}
# The Spanish around the verb's ending, then the English around the thing liked.
REACTIONS = {
    True: [
        ("me gust{past}", "I liked {}"),
        ("me gust{past} mucho", "I really liked {}"),
        ("me encant{past}", "I loved {}"),
        ("me gust{present}", "I like {}"),
        ("me gust{present} mucho", "I really like {}"),
        ("me encant{present}", "I love {}"),
        ("nos gust{past}", "we liked {}"),
        ("nos encant{past}", "we loved {}"),
    ],
    False: [
        ("no me gust{past}", "I didn't like {}"),
        ("no me gust{past} nada", "I didn't like {} at all"),
        ("no me gust{present}", "I don't like {}"),
        ("no me gust{present} nada", "I don't like {} at all"),
        ("no nos gust{past}", "we didn't like {}"),
    ],
}
OPENERS = phrases("""=; =; =; creo que=I think that; en mi opinión,=in my opinion,;
    sinceramente,=honestly,""")


def _mood(rng: Random) -> bool:
    return rng.random() < 0.5


def _work(rng: Random) -> Noun:
    return rng.choice(WORKS).after(rng.choice(["the", "the", "this", "that"]))


def _aspects(rng: Random) -> list[Noun]:
    """Two different things to have an opinion about."""
    return [noun.after("the") for noun in rng.sample(STORY + CRAFT, 2)]


def _topic(rng: Random) -> Noun:
    return rng.choice([_work(rng), _aspects(rng)[0]])


def _quality(rng: Random, topic: Noun, pleased: bool) -> Phrase:
    if rng.random() < 0.25:
        return rng.choice(STRONG[pleased])
    is_craft = any(topic.es.endswith(noun.es) for noun in CRAFT)
    adjective = rng.choice((PLAIN if is_craft else NARRATIVE)[pleased])
    degrees = ["=", "=", "muy=very", "muy=very", "bastante=quite"]
    if not pleased and adjective.en != "bad":
        degrees += ["demasiado=too", "demasiado=too", "un poco=a little"]
    return join(rng.choice(degrees), adjective)


def _verdict(rng: Random, topic: Noun, pleased: bool, tense: Tense | None = None) -> Phrase:
    tense = tense or rng.choice([Tense.PRESENT, Tense.PAST])
    return join(topic, be(topic, "ser", tense), agree(_quality(rng, topic, pleased), topic))


def _reaction(rng: Random, topic: Noun, pleased: bool) -> Phrase:
    es, en = rng.choice(REACTIONS[pleased])
    es = es.format(past="aron", present="an") if topic.plural else es.format(past="ó", present="a")
    return Phrase(f"{es} {topic.es}".strip(), en.format(topic.en))


def verdict(rng: Random) -> Phrase:
    unspoken = Noun("", "it", feminine=rng.random() < 0.5)
    topic = unspoken if rng.random() < 0.1 else _topic(rng)
    return sentence(_verdict(rng, topic, _mood(rng)))


def opinion(rng: Random) -> Phrase:
    topic, tense = _topic(rng), rng.choice([Tense.PRESENT, Tense.PAST])
    denial = join(topic, be(topic, "ser", tense, True), rng.choice(["=", "muy=very"]))
    denial = join(denial, agree(PLAIN[True][0], topic))
    return sentence(rng.choice(OPENERS), rng.choice([denial, _verdict(rng, topic, _mood(rng))]))


def reaction(rng: Random) -> Phrase:
    topic = rng.choice([_topic(rng), _topic(rng), Noun("", "it")])
    return sentence(_reaction(rng, topic, _mood(rng)), mark=rng.choice("..!"))


def two_opinions(rng: Random) -> Phrase:
    first, second = _aspects(rng)
    first, pleased, contrast = rng.choice([first, _work(rng)]), _mood(rng), _mood(rng)
    tense = rng.choice([Tense.PRESENT, Tense.PAST])
    opening = rng.choice([_verdict(rng, first, pleased, tense), _reaction(rng, first, pleased)])
    closing = _verdict(rng, second, pleased != contrast, tense)
    if opening.en.split()[-1] == closing.en.split()[-1]:
        return sentence(closing)
    return sentence(opening, ", pero=, but" if contrast else "y=and", closing)


def reason(rng: Random) -> Phrase:
    pleased = _mood(rng)
    film = _work(rng)
    culprit = rng.choice([*_aspects(rng), Noun("", "it", feminine=film.feminine)])
    cause = _verdict(rng, culprit, pleased, Tense.PRESENT)
    return sentence(_reaction(rng, film, pleased), "porque=because", cause)


def summary(rng: Random) -> Phrase:
    pleased, tense = _mood(rng), rng.choice([Tense.PRESENT, Tense.PAST])
    first, second = (_verdict(rng, aspect, pleased, tense) for aspect in _aspects(rng))
    return sentence(_reaction(rng, _work(rng), pleased), "porque=because", first, "y=and", second)


def superlative(rng: Random) -> Phrase:
    work = rng.choice([*WORKS, STORY[0], STORY[4]])
    rank = join(rng.choice(["mejor=best", "peor=worst"]), work)
    extreme = Noun(rank.es, rank.en, feminine=work.feminine).after("the")
    scope = phrases("""que he visto=I have seen; que he visto en mi vida=I have seen in my life;
        que he visto este año=I have seen this year; del año=of the year""")
    return sentence(rng.choice(OPENERS), "es=it is", extreme, rng.choice(scope))


def label(rng: Random) -> Phrase:
    work = rng.choice([*WORKS, STORY[2]])
    described = work.described(_quality(rng, work, _mood(rng)))
    if described.en.startswith(("too ", "a little ", "quite ")):
        adjective = agree(rng.choice(NARRATIVE[_mood(rng)]), work)
        return exclamation(
            Phrase(f"qué {work.es} tan {adjective.es}", f"what a {adjective.en} {work.en}")
        )
    return sentence(rng.choice(["es=it is", "fue=it was"]), described.after("a"))


def audience(rng: Random) -> Phrase:
    viewer, work, negative = somebody(rng), _work(rng), _mood(rng)
    clitic = "les" if viewer.plural else "le"
    es = f"a {viewer.es} {'no ' * negative}{clitic} gustó"
    liked = Phrase(es, viewer.en + (" didn't like" if negative else " liked"))
    understands = verb("entender", "understand understands understood")
    advice = Phrase("no " * negative + "recomiendo", "I " + "don't " * negative + "recommend")
    return rng.choice(
        [
            sentence(liked, work),
            sentence(advice, work),
            sentence(
                understands.tell(subject(rng), Tense.PAST, True), STORY[negative].after("the")
            ),
            sentence(SEE.tell(subject(rng), Tense.PAST), work, "dos veces=twice"),
            question(rng.choice(["te gustó=did you like", "has visto=have you seen"]), work),
        ]
    )


PATTERNS = {
    verdict: 4, opinion: 2, reaction: 3, two_opinions: 2, reason: 1, superlative: 1, label: 1,
    audience: 1, summary: 1,
}  # fmt: skip
