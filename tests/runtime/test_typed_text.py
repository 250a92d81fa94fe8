import pytest

from pocketmt.config.model import TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.vocabulary.learning import learn_contract
from tests.runtime.test_translator import echo


@pytest.fixture(scope="module")
def translator():
    return echo(learn_contract(sentences_in("es"), sentences_in("en"), TextSettings()))


def seen_by_the_model(translator, text):
    [line] = translator.splitter.split(text)
    return [translator.contract.decode(part) for each in line.sentences for part in each.parts]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("¿VIO @Ana LA PELÍCULA?", ["¿vio \ufdd0 la película?"]),
        ("¡NO! Es la ONU.", ["¡no!", "Es la ONU"]),
        ("我买了DVD。", ["我买了DVD。"]),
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
