import pytest

from data.starter.activities import EAT, GO, STUDY
from data.starter.grammar import Noun, Person, Tense, agree, nouns
from data.starter.phrases import Phrase, question, sentence

SHE = Noun("ella", "she", feminine=True)
YOU = Noun("", "you", Person.TU)


@pytest.mark.parametrize(
    ("noun", "adjective", "expected"),
    [
        ("el final", "lento", "lento"),
        ("la trama", "lento", "lenta"),
        ("las canciones", "bueno", "buenas"),
        ("las llaves", "azul", "azules"),
        ("la casa", "grande", "grande"),
        ("los niños", "feliz", "felices"),
        ("los padres", "joven", "jóvenes"),
    ],
)
def test_adjectives_agree(noun, adjective, expected):
    assert agree(Phrase(adjective, ""), nouns(f"{noun}=")[0]).es == expected


def test_articles_contract_and_follow_the_next_sound():
    coat, park = nouns("el abrigo=coat; el parque=park")
    old_coat = coat.described(Phrase("viejo", "old")).after("a")
    assert sentence("hay=there is", old_coat, "cerca de=near", park.after("the")) == Phrase(
        "Hay un abrigo viejo cerca del parque.", "There is an old coat near the park."
    )
    assert sentence(GO.tell(SHE, Tense.PAST), "a=to", park.after("the")) == Phrase(
        "Ella fue al parque.", "She went to the park."
    )


def test_negation_and_questions_take_do_support():
    assert STUDY.tell(SHE) == Phrase("ella estudia", "she studies")
    assert STUDY.tell(SHE, negative=True) == Phrase("ella no estudia", "she doesn't study")
    assert EAT.tell(YOU, Tense.PAST, negative=True) == Phrase("no comiste", "you didn't eat")
    assert question(EAT.ask(YOU, Tense.PAST)) == Phrase("¿Comiste?", "Did you eat?")
    assert question("qué=what", EAT.ask(SHE, Tense.FUTURE, inverted=True)) == Phrase(
        "¿Qué va a comer ella?", "What is she going to eat?"
    )
