import pytest

from pocketmt.text.protection import NUMBER_MARKS, WORD_MARKS, Protector, standard_protection

protector = Protector(standard_protection("es", "en"))
ONE, TWO = WORD_MARKS[:2]
FIRST, SECOND = NUMBER_MARKS[:2]


@pytest.mark.parametrize(
    "item",
    [
        *("https://example.org/Cine?id=7&x=%20#top", "www.example.org/a_(b)", "myapp://open/1"),
        *("example.com", "tienda.example.es/ofertas", "example.com.mx", "HTTP://EXAMPLE.ORG"),
        *("ana.pérez+cine@correo.example.org", "@lucia_r", "@ana@example.social", "#FelizLunes"),
        *("7", "51", "3.5", "695", "25km", "v1.2.3", "bbc.co.uk", "@иван"),
        *("1987", "1.234.567,89", "+34 600 123 456", "2026-01-31", "10:30", "AB-12345X"),
        *("😀", "👩🏽‍🚀", "🇪🇸", "❤️", "1️⃣", "🎉 🎉", "🏴\U000e0067\U000e0062\U000e007f"),
        *("%@", "%d", "%1$@", "%lld", "%.2f", "%(count)s", "%#@files@", "%%", "%d%%"),
        *("{name}", "{0}", "{}", "{{ user.name }}", "${total}", "%{count}", r"\(name)", "$user"),
        *("{ -brand-name }", "{amount, number, currency}", "user_id"),
        ONE,
    ],
)
@pytest.mark.parametrize("frame", ["Mira {}.", "¿Viste ({}), Ana?", "«{}»", "{}, sí", "看{}了解。"])
def test_an_item_is_found_whole_and_without_the_marks_round_it(item, frame):
    text = frame.format(item)
    assert [text[each.start : each.end] for each in protector.find(text)] == [item]


@pytest.mark.parametrize(
    "text", ["El Sr. Olmedo vive en el 3.º", "hola.es verdad y/o no... EE.UU.", "l@s niñ@s también"]
)
def test_ordinary_text_has_no_items(text):
    assert protector.hide(text) == text


def test_a_pair_hides_what_its_translation_has_in_either_spelling():
    source, target = protector.hide_pair("%1$@ da 10.000 a %2$@", "%2$@ gets 10,000 from %1$@")
    assert (source, target) == (f"{ONE} da {FIRST} a {TWO}", f"{TWO} gets {FIRST} from {ONE}")
    assert protector.hide_pair("Son 2 de 12", "Two of 120") == ("Son 2 de 12", "Two of 120")


def test_repeated_items_are_paired_in_order_and_spare_ones_stay():
    source, target = protector.hide_pair("11 a 22 b 11 c 11", "11 d 11")
    assert (source, target) == (f"{FIRST} a 22 b {SECOND} c 11", f"{FIRST} d {SECOND}")


def test_training_sees_every_mark_though_rows_have_one_item():
    hidden = (protector.hide_pair(f"a {n}", f"b {n}", rotate=True)[0] for n in range(100))
    assert {text[-1] for text in hidden} == set(NUMBER_MARKS)


def test_the_model_is_not_taught_to_write_a_currency_sign_beside_a_mark():
    assert protector.hide_pair("Son 20 dólares", "It is $20") == ("Son 20 dólares", "It is $20")
    assert protector.hide_pair("Son 20 $", "It is $20") == (f"Son {FIRST}", f"It is {FIRST}")
