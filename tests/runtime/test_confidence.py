from random import Random

import pytest
from sklearn.metrics import roc_auc_score

from pocketmt.evaluation.calibration import describe_confidence, unlike
from pocketmt.evaluation.translations import translate_pairs
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table
from tests.runtime.word_by_word import Scripted

HARD = [
    "El consejo ratificó un dictamen sobre aranceles, pese a las objeciones del gremio.",
    "Los sedimentos volcánicos conservan huellas fósiles de vertebrados.",
    "Su prosa barroca naufraga entre digresiones soporíferas.",
]


@pytest.fixture(scope="module")
def translator(tiny_bundle):
    return Translator.load(tiny_bundle)


def test_text_beyond_the_model_is_not_reliable(translator):
    assert not any(each.reliable for each in translator.translate_many(HARD))


def test_confidence_ranks_familiar_text_first_and_the_curve_shows_it(translator, tiny_model):
    rows = read_table(tiny_model.train).head(150)
    made = unlike(list(zip(rows.source, rows.target, strict=True)), Random(1))
    rows.loc[: len(made) - 1, ["source", "target"]] = made
    rows = translate_pairs(translator, rows)
    assert roc_auc_score(rows.index >= len(made), rows.confidence) > 0.75
    curve = describe_confidence(rows)["curve"]
    assert curve[-1]["shown"] == 1 and curve[2]["chrf"] > curve[-1]["chrf"] + 5


def test_a_text_is_as_good_as_its_weakest_sentence(translator):
    good, bad, both = translator.translate_many(
        ["La casa es grande.", HARD[0], f"La casa es grande. {HARD[0]}"]
    )
    assert good.confidence > bad.confidence == both.confidence
    assert set(both.warnings) >= set(bad.warnings)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("The movie is very long.", "target_language"),
        ("<p>I don't like the house.</p>", "target_language"),
        ("Я не знаю.", "other_language"),
        ("你好，世界", "other_language"),
    ],
)
def test_another_language_comes_back_as_it_came(translator, text, warning):
    found = translator.translate(text)
    assert (found.text, found.warnings, found.confidence) == (text, (warning,), 0)


def test_a_foreign_name_does_not_make_a_sentence_foreign(translator):
    found = translator.translate("Mi amigo vive con 田中.")
    assert "田中" in found.text and "amigo" not in found.text


@pytest.mark.parametrize("output", ["It is 20 long", "It is $ long"])
def test_a_number_or_currency_that_the_model_makes_up_is_reported(contract, output):
    assert "number_changed" in Scripted(contract, lambda _: output).translate("Es larga").warnings
    assert "number_changed" not in Scripted(contract).translate("Es de 20 €").warnings


def test_an_unknown_first_word_is_kept_but_not_trusted(translator):
    first, inside = translator.translate_many(["Zuleima es grande.", "La casa de Zuleima."])
    assert "Zuleima" in first.text and "unknown_word" in first.warnings
    assert "Zuleima" in inside.text and "unknown_word" not in inside.warnings


def test_a_word_without_its_usual_translation_is_counted(contract):
    contract = contract.changed(short_inputs=[("película", "movie"), ("larga", "long")])
    assert contract.count_missed("La PELICULA es larga", "The movies are long") == 0
    assert contract.count_missed("La película es larga", "It is long") == 1
