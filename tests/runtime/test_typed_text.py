import pytest

from tests.runtime.test_translator import echo


@pytest.fixture
def translator(contract):
    return echo(contract)


def seen_by_the_model(translator, text):
    sentences = [each for line in translator.splitter.split(text) for each in line.sentences]
    return [translator.contract.decode(part) for each in sentences for part in each.parts]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("¿VIO @Ana LA PELÍCULA?", ["¿vio \ufdd0 la película?"]),
        ("¡NO! Es la ONU.", ["¡no!", "Es la ONU"]),
        ("Es el DVD de 田中。", ["Es el DVD de \ufdd0。"]),
        ("Es muy buena. 🎉 https://example.org/" + "a" * 300, ["Es muy buena"]),
        ("%@", []),
        ("1. Es muy buena. :)", ["Es muy buena"]),
        ("* * *", []),
    ],
)
def test_the_model_sees_neither_items_nor_shouting_and_the_reader_sees_both(translator, text, seen):
    assert seen_by_the_model(translator, text) == seen
    assert translator.translate(text).text == text


def test_an_item_that_the_model_drops_is_not_lost(translator):
    [line] = translator.splitter.split("Escribe a ana@example.org hoy.")
    finished = translator.assembler.finish(line.sentences[0], ["Write today"])
    assert finished.text == "Write today ana@example.org."
