from pocketmt.text.final_stops import FinalStopRules
from pocketmt.vocabulary.short_inputs import learn_short_inputs, updated_short_inputs
from tests.runtime.word_by_word import Scripted

STOPS = FinalStopRules(source=".", target=".")
THINGS = [("uno", "one"), ("dos", "two"), ("eso", "that"), ("todo", "all"), ("algo", "some")]
PAIRS = [
    pair
    for thing, english in THINGS
    for pair in (
        (f"Sí, veo {thing}.", f"Yes, I see {english}."),
        (f"Cancelar {thing}", f"Cancel {english}"),
    )
]


def test_short_inputs_come_from_the_table_in_their_own_case(contract):
    translator = Scripted(contract.changed(short_inputs=updated_short_inputs([], PAIRS, STOPS)))
    found = translator.translate_many(["Sí", "sí.", "CANCELAR", "<b>Cancelar</b>"])
    assert [each.text for each in found] == ["Yes", "yes.", "CANCEL", "<b>Cancel</b>"]
    assert translator.seen == []


def test_what_one_sentence_says_stays_out_however_often_it_is_repeated():
    assert learn_short_inputs([("Zelda, ven.", "Zelda, come.")] * 50 + PAIRS[:8], STOPS) == {}


def test_a_domain_that_disagrees_removes_an_entry():
    table = updated_short_inputs([], PAIRS, STOPS)
    updated = dict(updated_short_inputs(table, [("Cancelar", "Abort")], STOPS))
    assert "sí" in updated and "cancelar" in dict(table) and "cancelar" not in updated


def test_synonyms_and_a_dictionarys_rare_sense_do_not_cost_a_greeting_its_entry():
    greetings = ["Hello"] * 6 + ["Hi"] * 4 + ["Hey", "Ahoy", "Howdy"]
    pairs = [(f"Hola, {'a' * n}", f"{x}, {'b' * n}") for n, x in enumerate(greetings, 1)]
    table = updated_short_inputs([], [*pairs, ("hola", "male given name")], FinalStopRules())
    assert dict(table)["hola"] == "hello"
