import re

import pandas as pd
import pytest

from pocketmt.config.model import TextSettings
from pocketmt.evaluation.behaviour import check_behaviour, check_typing, retype_as_on_phone
from pocketmt.evaluation.planting import Slot
from pocketmt.evaluation.translations import translate_pairs
from pocketmt.release.behaviour import behaviour_falls
from pocketmt.runtime.translator import Translator
from pocketmt.text.protection import MARKS, ProtectionRules
from pocketmt.vocabulary.learning import learn_contract
from tests.runtime.word_by_word import Scripted

PAIRS = pd.DataFrame(
    [
        ("Hoy Marta no viene aquí.", "Today Marta not comes here."),
        ("Conoces a Pablo y a Lucía bien.", "Know to Pablo and to Lucía well."),
        ("Tengo 12 sillas y 40 mesas.", "Have 12 chairs and 40 tables."),
        ("Aquí nunca llueve.", "Here never rains."),
    ],
    columns=["source", "target"],
)
SIDES = (re.findall(r"\w+", " ".join(PAIRS[side])) for side in PAIRS)
ENGLISH = dict(zip(*SIDES, strict=True))
CONTRACT = learn_contract(list(PAIRS.source), list(PAIRS.target), TextSettings(), min_sentences=1)
ITEMS = {"numbers", "names", "urls", "addresses", "emoji", "placeholders", "placement", "glossary"}
MARK = f"[{MARKS}]"


def sound(text):
    return re.sub(r"\w+", lambda word: ENGLISH.get(word[0], word[0]), text)


def behaviour(translator, pairs=PAIRS, languages=("es", "en")):
    """The checks, for a model that was right on the pairs themselves."""
    return check_behaviour(translator, pairs.assign(translation=pairs.target), languages)


def failing(checks):
    return {name for name, each in checks.items() if each["failures"]}


def test_a_sound_model_passes_every_check():
    checks = behaviour(Scripted(CONTRACT, sound))
    assert {name: each["pass_rate"] for name, each in checks.items()} == dict.fromkeys(checks, 1)


def test_items_at_the_end_are_out_of_place():
    dropping = Scripted(CONTRACT, lambda text: sound(re.sub(MARK, "", text)) + " now")
    assert failing(behaviour(dropping)) >= ITEMS


def test_items_that_change_roles_are_out_of_place():
    swapping = Scripted(CONTRACT, lambda x: re.sub(f"({MARK})(.*)({MARK})", r"\3\2\1", sound(x)))
    assert behaviour(swapping)["placement"]["pass_rate"] == 0


def test_without_protection_every_check_of_it_fails(tiny_bundle):
    pairs = PAIRS.replace({"source": {"Aquí nunca llueve.": "La casa es muy grande."}})
    pairs = pairs.replace({"target": {"Here never rains.": "The house is very big."}})
    protected = Translator.load(tiny_bundle)
    off = dict.fromkeys(("markup", "words", "names", "language"))
    contract = protected.contract.changed(
        protection=ProtectionRules(pattern="(?!)", marks=[0xFDD0]), **off
    )
    bare = Translator(protected.model, contract, protected.decoding)
    bare.with_glossary = lambda entries: bare
    checks = check_behaviour(bare, translate_pairs(bare, pairs), ("es", "en"))
    assert failing(checks) >= {*ITEMS, "markup", "frames", "language"}


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (lambda text: text.replace("not ", ""), "negation"),
        (lambda text: f"Very, very, very {text}", "no_loops"),
        (lambda text: f"I want to go I want to go {text}", "no_loops"),
        (lambda text: PAIRS.source[1] if "Pablo" in text else text, "no_empty_output"),
        (lambda text: "." if "chairs" in text else text, "no_empty_output"),
    ],
)
def test_each_fault_of_the_words_fails_its_own_check(change, check):
    rows = PAIRS.assign(translation=PAIRS.target.map(change))
    checks = check_behaviour(Scripted(CONTRACT, sound), rows, ("es", "en"))
    assert failing(checks) - {"frames"} == {check}


def test_a_repetition_that_the_reference_has_is_no_loop():
    pairs = pd.DataFrame({"source": ["¡Qué risa!"], "target": ["Ha, ha, ha!"]})
    assert behaviour(Scripted(CONTRACT), pairs)["no_loops"]["pass_rate"] == 1


def test_a_check_that_cannot_be_made_says_why():
    pairs = pd.DataFrame({"source": ["玛尔塔今天不来。"], "target": ["Marta ei tule tänään."]})
    checks = behaviour(Scripted(CONTRACT), pairs, ("zh", "fi"))
    assert checks["negation"]["skipped"] == "No negation words are listed for Finnish."
    assert (checks["names"]["cases"], checks["names"]["pass_rate"]) == (0, None)


@pytest.mark.parametrize(
    "translation",
    ["I have 470 cats.", "I have 47 and 47 cats.", "I have 47.5 cats.", "I have cats 47."],
)
def test_a_changed_doubled_or_moved_item_fails(translation):
    slot = Slot("Tengo 12 gatos.", 6, "12", ("I have 12 cats.", ""))
    assert slot.holds("I own 47 cats.", "47") and not slot.holds(translation, "47")


def test_the_gate_rejects_a_clear_fall_and_not_noise():
    def falls(passed):
        now, then = ({"names": {"cases": 60, "passed": each}} for each in (passed, 58))
        return list(behaviour_falls(now, then, 3))

    assert falls(54) == []
    assert falls(35) == [
        "The behaviour check `names` holds in 35 of 60 cases, against 58 of 60 for release 3."
    ]


def test_typing_is_scored_without_regard_to_case():
    rows = PAIRS.tail(1).assign(translation=PAIRS.target)
    known = {"aquí nunca llueve": "here never rains"}
    found = check_typing(Scripted(CONTRACT, lambda text: known.get(text, "Zzz")), rows)
    assert (found["capitals"]["kept"], found["phone"]["kept"]) == (1, 0)
    assert retype_as_on_phone("¿Mañana? ¡Él pagó 3.5 en Йошкар!") == "manana el pago 3.5 en йошкар"
