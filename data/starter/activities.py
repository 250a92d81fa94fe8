"""Verbs, each with the complements that make sense after it."""

from dataclasses import dataclass
from random import Random

from data.starter import words as w
from data.starter.grammar import Noun, Verb, verb
from data.starter.phrases import NOTHING, Phrase, join, phrases


@dataclass(frozen=True)
class Activity:
    verb: Verb
    complements: list[Phrase]
    habitual: bool = True  # Whether the simple present sounds natural in English.


def _each(nouns: list[Noun], determiner: str, before: str = "=") -> list[Phrase]:
    return [join(before, noun.after(determiner)) for noun in nouns]


GO = verb("ir", "go goes went")
BUY = verb("comprar", "buy buys bought")
EAT = verb("comer", "eat eats ate")
DRINK = verb("beber", "drink drinks drank")
COOK = verb("cocinar", "cook cooks cooked")
READ = verb("leer", "read reads read")
WORK = verb("trabajar", "work works worked")
STUDY = verb("estudiar", "study studies studied")
SEE = verb("ver", "see sees saw")
LIVE = verb("vivir", "live lives lived")
SPEAK = verb("hablar", "speak speaks spoke")
HAVE = verb("tener", "have has had")
WANT = verb("querer", "want wants wanted")
NEED = verb("necesitar", "need needs needed")

DESTINATIONS = [
    *_each(w.PLACES, "the", "a=to"),
    *phrases("a casa=home; al cine=to the movies; a la playa=to the beach; a la escuela=to school"),
]
_FRIENDS = [*_each(w.STRANGERS, "the", "a="), *(join("a=", name) for name in w.NAMES)]
_OPENINGS = phrases("la puerta=the door; la ventana=the window; la tienda=the store")
_TEXTS = phrases("una carta=a letter; un poema=a poem; un mensaje=a message")
_OUTDOORS = phrases("=; en el parque=in the park; en la playa=on the beach")
_FILMS = phrases("una película=a movie; la película=the movie; esa película=that movie")

ACTIVITIES = [
    *[Activity(GO, DESTINATIONS)] * 4,
    *[Activity(EAT, [*w.FOODS, *w.SNACKS, *_each(w.PORTIONS, "a")])] * 2,
    *[Activity(BUY, [*_each(w.THINGS, "a"), *w.SNACKS, *w.DRINKS], habitual=False)] * 2,
    Activity(DRINK, w.BEVERAGES),
    Activity(COOK, [NOTHING, *(food for food in w.FOODS if food.es != "pan")]),
    Activity(READ, [NOTHING, *_TEXTS, *phrases("un libro=a book; el periódico=the newspaper")]),
    Activity(WORK, phrases("=; en casa=at home; aquí=here; en la oficina=at the office")),
    Activity(STUDY, [NOTHING, *w.LANGUAGES, *phrases("música=music; en casa=at home")]),
    Activity(SEE, [*_FILMS * 4, *_FRIENDS], habitual=False),
    Activity(verb("escribir", "write writes wrote"), _TEXTS, habitual=False),
    Activity(verb("abrir", "open opens opened"), _OPENINGS),
    Activity(verb("cerrar", "close closes closed"), _OPENINGS),
    Activity(verb("limpiar", "clean cleans cleaned"), _each(w.ROOMS, "the")),
    Activity(verb("vender", "sell sells sold"), _each(w.BIG_THINGS, "the"), habitual=False),
    Activity(verb("llamar", "call calls called"), _FRIENDS),
    Activity(verb("ayudar", "help helps helped"), _FRIENDS),
    Activity(
        verb("viajar", "travel travels traveled"), [join("a=to", r) for r in w.REGIONS], False
    ),
    Activity(verb("correr", "run runs ran"), _OUTDOORS),
    Activity(verb("caminar", "walk walks walked"), _OUTDOORS),
    Activity(verb("jugar", "play plays played"), phrases("al fútbol=soccer; al tenis=tennis")),
    Activity(verb("dormir", "sleep sleeps slept"), phrases("aquí=here; en el sofá=on the sofa")),
]


def activity(rng: Random, doer: Noun, habitual: bool = False) -> tuple[Verb, Phrase]:
    """A verb and a complement that does not mention the doer again."""
    chosen = rng.choice([a for a in ACTIVITIES if a.habitual or not habitual])
    others = [c for c in chosen.complements if not doer.es or not c.es.endswith(doer.es)]
    return chosen.verb, rng.choice(others)
