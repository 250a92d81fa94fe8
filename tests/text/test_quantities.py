from decimal import Decimal
from random import Random

import pytest
from babel.numbers import format_decimal

from pocketmt.text.protection import Protector, standard_protection


def written(text, source="es", target="en"):
    return [each.written for each in Protector(standard_protection(source, target)).find(text)]


@pytest.mark.parametrize(
    ("quantity", "english"),
    [
        ("2", "2"),
        ("471,93 €", "€471.93"),
        ("20 £", "£20"),
        ("-3,5 $", "-$3.5"),
        ("1.200 EUR", "1,200 EUR"),
        ("12.500", "12,500"),
        ("12 500", "12,500"),
        ("0,125", "0.125"),
        ("-15", "-15"),
        ("-12 ºC", "-12 °C"),
        ("10-15 %", "10-15%"),
        ("1,5-2,5 mg", "1.5-2.5 mg"),
        ("250 ml", "250 ml"),
        ("80 m²", "80 m²"),
        ("8 a. m.", "8 AM"),
        ("17:45", "17:45"),
        ("14/03/1987", "03/14/1987"),
        ("2026-01-31", "2026-01-31"),
        ("14/03/87", "03/14/87"),
        ("01/02/2024-05/02/2024", "02/01/2024-02/05/2024"),
        (",5 mg", ".5 mg"),
        (".5 mg", ".5 mg"),
        ("5 - 10,5 mg", "5 - 10.5 mg"),
        ("10€-20€", "€10-€20"),
        ("9:00 - 14:00", "9:00 - 14:00"),
        ("- 5", "- 5"),
        ("–5 °C", "–5 °C"),
        ("12'50 €", "12'50 €"),
        ("300 000", "300,000"),
        ("1.000UI", "1,000UI"),
        ("2 M€", "2 M€"),
        ("2,5K", "2,5K"),
        ("64gb", "64gb"),
        ("15k", "15k"),
        ("1536x864", "1536x864"),
        ("9,8/10", "9.8/10"),
        ("10h30", "10h30"),
        ("1½ kg", "1½ kg"),
    ],
)
def test_a_quantity_keeps_its_value_in_the_targets_spelling(quantity, english):
    assert written(f"Son {quantity} en total") == [english]


@pytest.mark.parametrize(
    "code",
    [
        "1.2.3",
        "v2.500",
        "192.168.100.200",
        "600 123 456",
        "+34 600 123 456",
        "AB-1.200",
        "482 913",
        "900 123 000",
        "1.2.23",
        "4K",
    ],
)
def test_versions_codes_and_telephone_numbers_stay(code):
    assert written(f"Es el {code} de ayer") == [code]


def test_a_stop_in_a_version_or_a_time_is_no_decimal_sign():
    assert written("On iOS 17.4 at 10.30 am, 2.5 kg", "en", "es") == ["17.4", "10.30 am", "2,5 kg"]


def test_one_letter_of_the_source_language_is_not_taken_for_a_unit():
    assert written("В 2020 г. было 5 кг", "ru", "en") == ["2020", "5 kg"]


def test_an_ordinal_is_left_to_the_model():
    assert written("El 1.er piso, el 2º y el 3ro") == []


@pytest.mark.parametrize(
    ("source", "target"), [("es", "en"), ("en", "es"), ("de", "fr"), ("ru", "pt"), ("zh", "de")]
)
def test_any_decimal_is_written_as_babel_writes_it(source, target):
    rng, find = Random(0), Protector(standard_protection(source, target)).find
    for _ in range(200):
        value = Decimal(rng.randrange(-(10**6), 10**6)).scaleb(-rng.randrange(4))
        text = " ".join(format_decimal(value, locale=source).split())
        assert [each.written for each in find(text)] == [format_decimal(value, locale=target)]


def test_money_goes_where_the_target_puts_it():
    assert written("It is $1,250.50 now", "en", "de") == ["1.250,50\u00a0$"]
