import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketmt.text.protection import MARKS, Protector, standard_protection

protector = Protector(standard_protection())
ONE, TWO, THREE, FOUR = MARKS


@pytest.mark.parametrize(
    "item",
    [
        *("https://example.org/Cine?id=7&x=%20#top", "www.example.org/a_(b)", "myapp://open/1"),
        *("example.com", "tienda.example.es/ofertas", "example.com.mx", "HTTP://EXAMPLE.ORG"),
        *("ana.pérez+cine@correo.example.org", "@lucia_r", "@ana@example.social", "#FelizLunes"),
        *("51", "3.5", "695", "25km", "v1.2.3", "bbc.co.uk", "@иван"),
        *("1987", "1.234.567,89", "+34 600 123 456", "2026-01-31", "10:30", "AB-12345X"),
        *("😀", "👩🏽‍🚀", "🇪🇸", "❤️", "1️⃣", "🎉 🎉", "🏴\U000e0067\U000e0062\U000e007f"),
        *("%@", "%d", "%1$@", "%lld", "%.2f", "%(count)s", "%#@files@", "%%"),
        *("{name}", "{0}", "{}", "{{ user.name }}", "${total}", "%{count}", r"\(name)", "$user"),
        ONE,
    ],
)
@pytest.mark.parametrize("frame", ["Mira {}.", "¿Viste ({}), Ana?", "«{}»", "{}, sí", "看{}了解。"])
def test_an_item_is_found_whole_and_without_the_marks_round_it(item, frame):
    assert protector.hide(frame.format(item)) == (frame.format(ONE), [item])


@pytest.mark.parametrize(
    "text",
    [
        "El Sr. Olmedo le puso un 3 y pagó $2, el 20th y el 121st.",
        "Estoy 1% seguro: el 5%de ellos, el 1 % de ellas.",
        "hola.es verdad y/o no... EE.UU. ganó 3-1, es el #1",
        "Tengo 2 o 3, l@s niñ@s también",
    ],
)
def test_ordinary_text_has_no_items(text):
    assert protector.hide(text) == (text, [])


def test_items_follow_their_marks_and_each_stands_once():
    items = ["a", "b", "c", "d", "e"]
    assert protector.restore(f"{TWO} {ONE} {ONE} {TWO}{FOUR}.", items) == "b a e d. c"
    assert protector.restore(f"x{ONE}", []) == "x"


@given(st.lists(st.sampled_from([*MARKS, *"a1.@%{}/ 😀", "www.", "%d", "1234"])).map("".join))
def test_what_is_hidden_is_restored(text):
    assert protector.restore(*protector.hide(text)) == text


def test_a_pair_hides_only_what_both_sides_spell_alike():
    source, target = protector.hide_pair("%1$@ da 10.000 a %2$@", "%2$@ gets 10,000 from %1$@")
    assert (source, target) == (f"{ONE} da 10.000 a {TWO}", f"{TWO} gets 10,000 from {ONE}")


def test_repeated_items_are_paired_in_order_and_spare_ones_stay():
    source, target = protector.hide_pair("11 22 a 11 b 11 c 33 d 44 e 55", "55 a 44 b 33 c 11 d 11")
    assert source == f"11 22 a {ONE} b {TWO} c {THREE} d {FOUR} e {ONE}"
    assert target == f"{ONE} a {FOUR} b {THREE} c {ONE} d {TWO}"
