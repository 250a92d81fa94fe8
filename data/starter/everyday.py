"""Sentences of everyday talk."""

from random import Random

from data.starter import activities as act
from data.starter import words as w
from data.starter.choices import belonging, definite, maybe, sometimes, time_of, very
from data.starter.grammar import Noun, Person, Tense, agree, be, conjugate
from data.starter.people import asked_about, pronoun, somebody, subject
from data.starter.phrases import NOTHING, Phrase, exclamation, join, phrases, question, sentence


def _mood(rng: Random, who: Noun, negative: bool = False) -> Phrase:
    if sometimes(rng):
        return join(who, be(who, "tener", negative=negative), rng.choice(w.FEELINGS))
    mood = agree(very(rng, rng.choice(w.MOODS)), who)
    return join(who, be(who, "estar", negative=negative), mood)


def greeting(rng: Random) -> Phrase:
    to_listener = rng.choice([NOTHING, *[join(",=,", rng.choice(w.LISTENERS))] * 3])
    return sentence(rng.choice(w.GREETINGS), to_listener, mark=rng.choice("..!"))


def small_talk(rng: Random) -> Phrase:
    talk, hello = rng.choice(w.SMALL_TALK), rng.choice(["hola=hello", "buenos días=good morning"])
    opener = sentence(hello)
    return rng.choice(
        [
            question(talk, maybe(rng, [join(",=,", listener) for listener in w.LISTENERS])),
            Phrase(f"{opener.es[:-1]}, ¿{talk.es}?", f"{opener.en[:-1]}, {talk.en}?"),
            question("cómo te llamas=what is your name"),
            sentence(rng.choice(["=", "hola,=hello,"]), "me llamo=my name is", rng.choice(w.NAMES)),
        ]
    )


def feeling(rng: Random) -> Phrase:
    return sentence(_mood(rng, subject(rng), sometimes(rng)), maybe(rng, phrases("hoy=today")))


def character(rng: Random) -> Phrase:
    who = subject(rng)
    facts = [agree(very(rng, rng.choice(w.TRAITS)), who), join("de=from", rng.choice(w.REGIONS))]
    if not who.plural and not who.es.startswith(("el ", "la ")):
        job = rng.choice([job for job in w.JOBS if job.feminine == who.feminine])
        facts.append(join("=a", job))
    return sentence(who, be(who, "ser", negative=sometimes(rng)), rng.choice(facts))


def description(rng: Random) -> Phrase:
    thing = rng.choice(w.THINGS).after(rng.choice(["the", "the", "my", "your", "this", "that"]))
    degree = rng.choice(["muy=very", "demasiado=too"])
    look = rng.choice([rng.choice(w.LOOKS), join(degree, rng.choice(w.DRAWBACKS))])
    dish, pet, shop = definite(rng, w.FOODS), belonging(rng, w.PETS), definite(rng, w.BUILDINGS)
    topic, copula, adjective = rng.choice(
        [
            *[(thing, "ser", look)] * 3,
            (thing, "ser", very(rng, rng.choice(w.GRADABLE_LOOKS))),
            (pet, "ser", rng.choice(phrases("grande=big; pequeño=small; negro=black"))),
            (dish, "estar", very(rng, rng.choice(w.TASTES))),
            (definite(rng, w.HOT_DRINKS), "estar", very(rng, rng.choice(w.TASTES))),
            (shop, "estar", rng.choice(phrases("abierto=open; cerrado=closed"))),
        ]
    )
    negative = sometimes(rng) and adjective.en != "delicious"
    return sentence(topic, be(topic, copula, negative=negative), agree(adjective, topic))


def _spot(rng: Random) -> Phrase:
    by_furniture = join(rng.choice(w.POSITIONS), belonging(rng, w.FURNITURE))
    return rng.choice([by_furniture, by_furniture, join("en=in", definite(rng, w.ROOMS))])


def there_is(rng: Random) -> Phrase:
    place, landmark = rng.sample(w.PLACES, 2)
    if sometimes(rng):
        where = join(rng.choice(w.DIRECTIONS[1:]), landmark.after("the"))
        thing, where = place, rng.choice([where, Phrase("cerca de aquí", "near here")])
    else:
        thing, where = rng.choice(w.PETS * 3 + w.SMALL_THINGS), _spot(rng)
    copula = be(thing, "ser").en
    if sometimes(rng) and not thing.plural:
        return question(f"hay={copula} there", thing.after("a"), where)
    return sentence(f"hay=there {copula}", thing.after("a"), where)


def whereabouts(rng: Random) -> Phrase:
    place, landmark = (noun.after("the") for noun in rng.sample(w.PLACES, 2))
    haunts = [join("en=at", place), *phrases("en casa=at home; aquí=here")]
    topic, where = rng.choice(
        [
            (belonging(rng, w.PETS + w.SMALL_THINGS), _spot(rng)),
            (place, join(rng.choice(w.DIRECTIONS), landmark)),
            (subject(rng), rng.choice([*haunts, join("en=in", definite(rng, w.ROOMS))])),
        ]
    )
    return sentence(topic, be(topic, "estar"), where)


def wish(rng: Random) -> Phrase:
    who, verb = subject(rng), rng.choice([act.HAVE, act.WANT, act.NEED])
    thing = rng.choice(w.THINGS)
    wanted: list[Phrase] = [thing.after("a"), thing.described(rng.choice(w.LOOKS)).after("a")]
    if verb is not act.NEED:
        wanted += [rng.choice(w.PETS).after("a"), rng.choice([*w.PORTIONS, w.COFFEE]).after("a")]
    supplies = [*w.BEVERAGES, *w.FOODS, *phrases("dinero=money; tiempo=time")]
    if sometimes(rng):
        supply = rng.choice(supplies[:-1] if verb is act.WANT else supplies)
        return sentence(verb.tell(who, negative=sometimes(rng)), supply)
    if sometimes(rng):
        return question(verb.ask(asked_about(rng)), rng.choice(wanted + supplies[:-1]))
    return sentence(verb.tell(who), rng.choice(wanted))


def liking(rng: Random) -> Phrase:
    food = rng.choice(w.FOODS + w.SNACKS + w.DRINKS)
    verb, complement = act.activity(rng, w.UNSPOKEN[Person.YO], habitual=True)
    if complement.es.startswith(("un ", "una ")):  # People like reading, not reading one letter.
        complement = NOTHING
    liked, ending = rng.choice(
        [
            (Phrase(food.after("the").es, food.en), "n" * food.plural),
            (rng.choice(phrases("los gatos=cats; los perros=dogs; los libros=books")), "n"),
            (join("=to", verb, complement), ""),
        ]
    )
    lead = rng.choice(
        phrases("""me gusta=I like; no me gusta=I don't like; me encanta=I love; nos gusta=we like;
            a mí me gusta=I like; te gusta=do you like; a ella le gusta=she likes;
            a él le gusta=he likes""")
    )
    mark = "?" if lead.es.startswith("te") else "."
    return sentence(Phrase(lead.es + ending, lead.en), liked, mark=mark)


def _intention(rng: Random, who: Noun, negative: bool) -> Phrase:
    verb, complement = act.activity(rng, who)
    can = conjugate("poder", who.person)
    lead = rng.choice(
        [
            join(act.WANT.tell(who, negative=negative), "=to"),
            join(act.WANT.tell(who, negative=negative), "=to"),
            join(act.NEED.tell(who, negative=negative), "=to"),
            join(act.HAVE.tell(who, negative=negative), "que=to"),
            join(who, f"no {can}=can't" if negative else f"{can}=can"),
        ]
    )
    return join(lead, verb, complement)


def intention(rng: Random) -> Phrase:
    return sentence(_intention(rng, subject(rng), sometimes(rng)), maybe(rng, w.LATER))


def event(rng: Random) -> Phrase:
    who, tense = subject(rng), rng.choice(list(Tense))
    verb, complement = act.activity(rng, who, habitual=tense is Tense.PRESENT)
    when = time_of(rng, tense)
    # "Compramos" is both present and past, so the past always says when.
    if tense is Tense.PAST and (who.person is Person.NOSOTROS or verb is act.READ):
        when = rng.choice(w.EARLIER)
    if verb is act.GO and tense is Tense.PRESENT and when == NOTHING:
        return sentence(who, be(who, "ir", negative=sometimes(rng)), "=going", complement)
    clause = join(verb.tell(who, tense, sometimes(rng)), complement)
    if tense is Tense.PRESENT and who.person is Person.NOSOTROS and verb.es.endswith(("ar", "ir")):
        when = rng.choice(w.HABITS)
    if tense is not Tense.PRESENT and sometimes(rng):
        return sentence(when, clause)
    return sentence(clause, when)


def excuse(rng: Random) -> Phrase:
    who = pronoun(rng)
    again = Noun("", who.en, who.person, who.feminine)
    state = agree(very(rng, rng.choice(phrases("cansado=tired; enfermo=sick; ocupado=busy"))), who)
    verb, complement = act.activity(rng, who)
    negative = rng.random() < 0.5
    link = "porque=because" if negative else ", pero=, but"
    wish = join(act.WANT.tell(who, negative=negative), "=to", verb, complement)
    return sentence(
        wish, maybe(rng, phrases("hoy=today; ahora=now")), link, again, be(who, "estar"), state
    )


def biography(rng: Random) -> Phrase:
    who, age = subject(rng), rng.randrange(18, 61)
    young = rng.choice([*w.NAMES, *w.PRONOUNS[:4], w.UNSPOKEN[0]])
    kin = rng.choice(phrases("hermanas=sisters; hermanos=brothers; gatos=cats; perros=dogs"))
    return rng.choice(
        [
            sentence(act.LIVE.tell(who, negative=sometimes(rng)), "en=in", rng.choice(w.REGIONS)),
            sentence(act.SPEAK.tell(who, negative=sometimes(rng)), rng.choice(w.LANGUAGES)),
            question(act.SPEAK.ask(asked_about(rng)), rng.choice(w.LANGUAGES)),
            sentence(act.HAVE.tell(pronoun(rng)), rng.choice(w.NUMBERS[:4]), kin),
            sentence(young, be(young, "tener"), f"{age} años={age} years old"),
        ]
    )


def time_and_weather(rng: Random) -> Phrase:
    hour = rng.choice(w.NUMBERS)
    show = rng.choice(
        phrases("""la película empieza=the movie starts; la clase empieza=the class starts;
            el tren sale=the train leaves; el autobús llega=the bus arrives""")
    )
    weather = phrases("""hace frío=it is cold; hace calor=it is hot; hace sol=it is sunny;
        hace mucho frío=it is very cold; hace mucho calor=it is very hot;
        está lloviendo=it is raining; está nevando=it is snowing""")
    place = maybe(rng, [join("en=in", region) for region in w.REGIONS])
    return rng.choice(
        [
            sentence("son las=it is", hour, "=o'clock"),
            sentence(show, "a las=at", hour),
            sentence(rng.choice(["hoy es=today is", "mañana es=tomorrow is"]), rng.choice(w.DAYS)),
            sentence(
                "nos vemos el=see you on", rng.choice(w.DAYS), maybe(rng, [join("a las=at", hour)])
            ),
            sentence(maybe(rng, phrases("hoy=today")), rng.choice(weather), place),
        ]
    )


def courtesy(rng: Random) -> Phrase:
    thing, look = rng.choice(w.THINGS), rng.choice(w.GRADABLE_LOOKS)
    article = "" if thing.plural else "a "
    wonder = Phrase(
        f"qué {thing.es} tan {agree(look, thing).es}", f"what {article}{look.en} {thing.en}"
    )
    order = rng.choice([*w.BEVERAGES, *(item.after("a") for item in [*w.PORTIONS, w.COFFEE])])
    guest = somebody(rng)
    return rng.choice(
        [
            exclamation(wonder),
            sentence(rng.choice(["=", "quiero=I want"]), order, ", por favor=, please"),
            sentence("gracias por=thank you for", definite(rng, w.SMALL_THINGS + w.DRINKS)),
            sentence(definite(rng, w.GIFTS), "es para=is for", guest),
        ]
    )


PATTERNS = {
    greeting: 2, small_talk: 1, feeling: 3, character: 3, description: 3, there_is: 2,
    whereabouts: 2, wish: 4, liking: 2, intention: 3, event: 6, excuse: 1, biography: 2,
    time_and_weather: 2, courtesy: 1,
}  # fmt: skip
