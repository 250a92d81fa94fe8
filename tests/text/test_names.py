from itertools import product

import pytest

from pocketmt.vocabulary.source_text import learn_source_rules

PLACES = [("Londres", "London"), ("Estados Unidos", "the United States"), ("Lima", "Lima")]
PEOPLE = ["Rosa", "Iñaki", "Marta", "Olmedo", "Pau", "Julia"]
SPANISH = [
    pair
    for (place, english), name in product(PLACES, PEOPLE)
    for pair in (
        (f"Hoy vive {name} en {place}.", f"Today {name} lives in {english}."),
        (f"Compramos una rosa con {name} en {place}.", f"We buy a rose with {name} in {english}."),
    )
]


def names(pairs, text, languages=("es", "en")):
    found = learn_source_rules(pairs, languages).protector().find(text)
    return [each.written for each in found]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Hoy vive Zuleima Etxeberria en Ouagadougou.", ["Zuleima Etxeberria", "Ouagadougou"]),
        ("Hoy vive en Londres o en Estados Unidos.", []),
        ("Hoy vive en Londres Heathrow.", ["Londres Heathrow"]),
        ("Hoy vive Zuleima Estados en Londres.", ["Zuleima Estados"]),
        ("Hoy vive Zuleima en Estados Unidos.", ["Zuleima"]),
        ("Zuleima vive en Londres.", ["Zuleima"]),
        ("Rosa vive con una rosa.", ["Rosa"]),
        ("Compramos un iPhone.", ["iPhone"]),
        ("Compramos una rosa.", []),
        ("Compraron una rosa.", []),
        ("HOY VIVE ZULEIMA EN LONDRES", ["ZULEIMA"]),
        ("Hoy vive Zuleima&Ximena.", ["Zuleima", "&", "Ximena"]),
        ("Hoy Vive en Londres", []),
        ("Hoy vive O'Neill-Ruiz con 田中.", ["O'Neill-Ruiz", "田中"]),
    ],
)
def test_unknown_names_are_kept_and_translated_ones_are_not(text, kept):
    assert names(SPANISH, text) == kept


def test_a_language_that_capitalises_its_nouns_keeps_only_unknown_ones():
    nouns = [("Hund", "dog"), ("Wagen", "car"), ("Tisch", "table"), ("Garten", "garden")]
    owners = ["mein", "dein", "sein", "ihr", "unser", "euer"]
    pairs = [(f"Da ist {a} {b}.", f"There is a {c}.") for a, (b, c) in product(owners, nouns)]
    pairs += [(f"Da ist {name} jetzt.", f"There is {name} now.") for name in PEOPLE]
    text = "Da ist mein Gartentisch, ein Hund und Zuleima."
    assert names(pairs, text, ("de", "en")) == ["Zuleima"]


def test_names_that_the_target_spells_in_another_script_are_left_to_the_model():
    pairs = [(f"Это Иван{x * n}.", "It is Ivan.") for x, n in product("абвгд", range(1, 7))]
    assert names(pairs, "Это Зулейма.", ("ru", "en")) == []


def test_no_rare_word_is_stored():
    rare = [("Hoy vive Wojtkiewicz en Lima.", "Today Wojtkiewicz lives in Lima.")] * 50
    stored = repr(learn_source_rules(SPANISH + rare, ("es", "en"))).lower()
    assert "olmedo" in stored and "wojtk" not in stored


def test_a_common_word_that_is_also_a_name_opens_one_before_a_capital():
    flowers = [(f"Rosa {'es ' * n}mi color.", "Pink is my colour.") for n in range(1, 12)]
    assert names(SPANISH + flowers, "Rosa vive en Londres.") == []
    assert names(SPANISH + flowers, "Rosa Estados vive en Londres.") == ["Rosa Estados"]
