"""Agreement, conjugation, negation and do-support."""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto

from data.starter.phrases import Phrase, join, phrases


class Person(IntEnum):
    YO = 0
    TU = 1
    EL = 2
    NOSOTROS = 3
    ELLOS = 4


class Tense(Enum):
    PRESENT = auto()
    PAST = auto()
    FUTURE = auto()


# Masculine, feminine, their plurals; then the English singular and plural.
_DETERMINERS = {
    "the": "el la los las the the",
    "a": "un una unos unas a some",
    "this": "este esta estos estas this these",
    "that": "ese esa esos esas that those",
    "my": "mi mi mis mis my my",
    "your": "tu tu tus tus your your",
    "our": "nuestro nuestra nuestros nuestras our our",
}


@dataclass(frozen=True)
class Noun(Phrase):
    """Anything that a verb or an adjective agrees with, pronouns included."""

    person: Person = Person.EL
    feminine: bool = False

    @property
    def plural(self) -> bool:
        return self.person >= Person.NOSOTROS

    def after(self, determiner: str) -> "Noun":
        forms = _DETERMINERS[determiner].split()
        es, en = forms[self.feminine + 2 * self.plural], forms[4 + self.plural]
        return replace(self, es=f"{es} {self.es}", en=f"{en} {self.en}")

    def described(self, adjective: Phrase) -> "Noun":
        quality = agree(adjective, self)
        return replace(self, es=f"{self.es} {quality.es}", en=f"{quality.en} {self.en}")


def nouns(text: str) -> list[Noun]:
    """Read `la casa=house; los actores=actors`; the article gives gender and number."""
    found = []
    for entry in phrases(text):
        article, es = entry.es.split(" ", 1)
        person = Person.ELLOS if article.endswith("s") else Person.EL
        found.append(Noun(es, entry.en, person, article.startswith("la")))
    return found


def agree(adjective: Phrase, noun: Noun) -> Phrase:
    es = adjective.es
    if noun.feminine and es.endswith("o"):
        es = es[:-1] + "a"
    if noun.plural:
        es = es.replace("joven", "jóven")
        es = es[:-1] + "ces" if es.endswith("z") else es + ("s" if es[-1] in "aeo" else "es")
    return Phrase(es, adjective.en)


_IRREGULAR_PRESENT = {
    "ser": "soy eres es somos son",
    "estar": "estoy estás está estamos están",
    "ir": "voy vas va vamos van",
    "ver": "veo ves ve vemos ven",
    "tener": "tengo tienes tiene tenemos tienen",
    "querer": "quiero quieres quiere queremos quieren",
    "poder": "puedo puedes puede podemos pueden",
    "jugar": "juego juegas juega jugamos juegan",
    "dormir": "duermo duermes duerme dormimos duermen",
    "cerrar": "cierro cierras cierra cerramos cierran",
    "perder": "pierdo pierdes pierde perdemos pierden",
    "encontrar": "encuentro encuentras encuentra encontramos encuentran",
    "entender": "entiendo entiendes entiende entendemos entienden",
}
_IRREGULAR_PAST = {
    "ser": "fui fuiste fue fuimos fueron",
    "ir": "fui fuiste fue fuimos fueron",
    "ver": "vi viste vio vimos vieron",
    "leer": "leí leíste leyó leímos leyeron",
    "jugar": "jugué jugaste jugó jugamos jugaron",
    "dormir": "dormí dormiste durmió dormimos durmieron",
}
_PRESENT = {"ar": "o as a amos an", "er": "o es e emos en", "ir": "o es e imos en"}
_PAST = {"ar": "é aste ó amos aron", "er": "í iste ió imos ieron", "ir": "í iste ió imos ieron"}


def conjugate(infinitive: str, person: Person, tense: Tense = Tense.PRESENT) -> str:
    if tense is Tense.FUTURE:
        return f"{conjugate('ir', person)} a {infinitive}"
    irregular, endings = (
        (_IRREGULAR_PAST, _PAST) if tense is Tense.PAST else (_IRREGULAR_PRESENT, _PRESENT)
    )
    if infinitive in irregular:
        return irregular[infinitive].split()[person]
    return infinitive[:-2] + endings[infinitive[-2:]].split()[person]


def be(
    subject: Noun, infinitive: str, tense: Tense = Tense.PRESENT, negative: bool = False
) -> Phrase:
    """The form of `infinitive` (ser, estar, or tener as in tener hambre) that means "to be"."""
    forms = "was were was were were" if tense is Tense.PAST else "am are is are are"
    es, en = conjugate(infinitive, subject.person, tense), forms.split()[subject.person]
    return Phrase(f"no {es}", f"{en} not") if negative else Phrase(es, en)


@dataclass(frozen=True)
class Verb(Phrase):
    """An infinitive, with the two English forms that differ from it."""

    third: str
    past: str

    def tell(self, subject: Noun, tense: Tense = Tense.PRESENT, negative: bool = False) -> Phrase:
        """The subject and its verb, as a statement."""
        es = "no " * negative + conjugate(self.es, subject.person, tense)
        if tense is Tense.FUTURE:
            en = f"{be(subject, 'ser', negative=negative).en} going to {self.en}"
        elif negative:
            en = f"{_do(subject, tense)}n't {self.en}"
        elif tense is Tense.PAST:
            en = self.past
        else:
            en = self.third if subject.person is Person.EL else self.en
        return join(subject, Phrase(es, en))

    def ask(self, subject: Noun, tense: Tense = Tense.PRESENT, inverted: bool = False) -> Phrase:
        """As a question. After a question word, Spanish is `inverted`: the verb comes first."""
        verb = conjugate(self.es, subject.person, tense)
        es = f"{verb} {subject.es}" if inverted else f"{subject.es} {verb}"
        if tense is Tense.FUTURE:
            return Phrase(es.strip(), f"{be(subject, 'ser').en} {subject.en} going to {self.en}")
        return Phrase(es.strip(), f"{_do(subject, tense)} {subject.en} {self.en}")


def verb(es: str, english_forms: str) -> Verb:
    return Verb(es, *english_forms.split())


def _do(subject: Noun, tense: Tense) -> str:
    if tense is Tense.PAST:
        return "did"
    return "does" if subject.person is Person.EL else "do"
