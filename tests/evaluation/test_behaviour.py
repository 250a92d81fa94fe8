import re
from types import SimpleNamespace

import pandas as pd
import pytest

from pocketmt.config.model import TextSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import Hypothesis
from pocketmt.evaluation.behaviour import (
    check_behaviour,
    check_placement,
    check_typing,
    retype_as_on_phone,
)
from pocketmt.evaluation.planting import ITEMS, Planted, plant
from pocketmt.evaluation.translations import translate_pairs
from pocketmt.runtime.translator import Translation, Translator
from pocketmt.text.protection import MARKS
from pocketmt.vocabulary.learning import learn_contract

PAIRS = pd.DataFrame(
    [
        ("Marta no viene hoy.", "Marta isn't coming today."),
        ("¿Conoces a Pablo?", "Do you know Pablo?"),
        ("Tengo 12 sillas.", "I have 12 chairs."),
        ("Aquí nunca llueve.", "It never rains here."),
    ],
    columns=["source", "target"],
)


CONTRACT = learn_contract(PAIRS.source.tolist(), PAIRS.target.tolist(), TextSettings())


class Rule(Translator):
    """A translator whose faults are known: `translate` makes its text, and `write` its tokens."""

    def __init__(self, translate, write=str):
        super().__init__(SimpleNamespace(max_length=200), CONTRACT, DecodingSettings())
        self.translate, self.write = translate, write

    def translate_many(self, texts):
        return [Translation(self.translate(text), 0) for text in texts]

    def search(self, parts):
        outputs = CONTRACT.encode_targets(self.write(CONTRACT.decode(ids)) for ids in parts)
        return [[Hypothesis(tuple(ids), 0, 0, True)] for ids in outputs]


def sound(text):
    return f"Well, not {text}"


def behaviour(translate, pairs=PAIRS, languages=("es", "en")):
    return check_behaviour(Rule(translate), translate_pairs(Rule(translate), pairs), languages)


@pytest.mark.parametrize(
    ("translate", "failing"),
    [
        (sound, set()),
        (lambda text: "It is not so.", set(ITEMS)),
        (lambda text: re.sub(r"Tengo \d+", r"\g<0>0", sound(text)), {"numbers"}),
        (lambda text: re.sub(r"[^\0-ÿ]", "", sound(text)), {"emoji"}),
        (lambda text: re.sub(r"\bno ", "", f"Well, {text}"), {"negation"}),
        (lambda text: f"Very, very, very {sound(text)}", {"no_loops"}),
        (lambda text: f"I want to go I want to go {sound(text)}", {"no_loops"}),
        (lambda text: text if "Pablo" in text else sound(text), {"no_empty_output"}),
        (lambda text: "." if text == PAIRS.source[2] else sound(text), {"no_empty_output"}),
    ],
)
def test_each_fault_fails_its_own_check(translate, failing):
    checks = behaviour(translate)
    assert {name for name, each in checks.items() if each["failures"]} == failing
    assert all(checks[name]["pass_rate"] < 1 for name in failing)


def test_an_item_that_is_only_put_back_at_the_end_was_not_placed():
    texts = ["hola @ana", "Página %d de {total} aquí.", "Nada aquí.", "🎉"]
    assert check_placement(Rule(sound), texts)["pass_rate"] == 1
    found = check_placement(Rule(sound, lambda text: text.replace(MARKS[1], "")), texts)
    assert (found["cases"], found["passed"]) == (2, 1)
    assert found["failures"] == [{"source": texts[1], "translation": "Página %d de aquí {total}."}]


def test_a_repetition_that_the_reference_has_is_no_loop():
    pairs = pd.DataFrame({"source": ["¡Qué risa!"], "target": ["Ha, ha, ha!"]})
    assert behaviour(lambda text: "Ha ha ha.", pairs)["no_loops"]["pass_rate"] == 1


def test_a_check_that_cannot_be_made_says_why():
    pairs = pd.DataFrame({"source": ["玛尔塔今天不来。"], "target": ["Marta ei tule tänään."]})
    checks = behaviour(sound, pairs, ("zh", "fi"))
    assert checks["negation"]["skipped"] == "No negation words are listed for Finnish."
    assert (checks["names"]["cases"], checks["names"]["pass_rate"]) == (0, None)
    assert checks["urls"]["pass_rate"] == checks["numbers"]["pass_rate"] == 1


def test_items_take_the_place_of_shared_names_and_numbers():
    for kind, originals in (("names", {0, 1}), ("numbers", {2})):
        planted = plant(kind, PAIRS, 10)
        assert planted == plant(kind, PAIRS, 10)
        frames = {re.sub("Marta|Pablo|12", "_", PAIRS.source[index]) for index in originals}
        assert {each.source.replace(each.item, "_") for each in planted} == frames


@pytest.mark.parametrize("translation", ["I have 470.", "I have 47 and 47.", "I have 4 7."])
def test_a_changed_or_doubled_item_has_not_survived(translation):
    assert not Planted("Tengo 47.", "47").survives_in(translation)


def test_typing_is_scored_without_regard_to_case():
    known = dict(zip(PAIRS.source.str.upper(), PAIRS.target.str.upper(), strict=True))
    rows = PAIRS.assign(translation=PAIRS.target)
    found = check_typing(Rule(lambda text: known.get(text, "Zzz")), rows)
    assert (found["capitals"]["kept"], found["phone"]["kept"]) == (1, 0)
    assert retype_as_on_phone("¿Mañana? ¡Él pagó 3.5 en Йошкар!") == "manana el pago 3.5 en йошкар"
