"""Choosing models by language, translating through a third, and detecting the language."""

import shutil

import pytest

from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.library import TranslatorLibrary
from pocketmt.runtime.manifest import TEXT_FILE
from pocketmt.runtime.pairs import LanguagePair, find_route
from pocketmt.runtime.pivot import PivotTranslator
from pocketmt.runtime.translator import Translator
from tests.commands import pocketmt, pocketmt_json
from tests.pairs import ROUTES, backwards, contract_for, model_for
from tests.runtime.word_by_word import Scripted


@pytest.mark.parametrize(("pairs", "source", "target", "route"), ROUTES)
def test_tags_choose_the_models(pairs, source, target, route):
    found = find_route([LanguagePair(*x.split(":")) for x in pairs.split()], source, target)
    assert " ".join(map(":".join, found)) == route


@pytest.fixture(scope="module")
def steps(tiny_bundle):
    first, second = contract_for(tiny_bundle, "es", "en"), contract_for(tiny_bundle, "en", "qaa")
    return Scripted(first), Scripted(second, backwards)


@pytest.fixture
def pivot(steps):
    return PivotTranslator(*steps, ("en", "en"))


def doubts(translation):
    """A scripted model's confidence means nothing."""
    return set(translation.warnings) - {"low_confidence"}


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("La película es muy larga.", "Eht eivom si yrev gnol."),
        ("La película de Very es larga.", "Eht eivom fo Very si gnol."),
        ("La película de Very es muy larga.", "Eht eivom fo Very si yrev gnol."),
        ("La película de @ana es example.com/movie", "Eht eivom fo @ana si example.com/movie"),
        ("La película es <b>larga</b>.\nEs triste.", "Eht eivom si <b>gnol</b>.\nSi das."),
        ("La película es de 1.234,5 kg.", "Eht eivom si fo 1,234.5 kg."),
        ("{n, plural, other {La película de Very}}", "{n, plural, other {Eht eivom fo Very}}"),
        ("", ""),
    ],
)
def test_items_stay_protected_through_both_steps(pivot, text, translation):
    found = pivot.translate(text)
    assert (found.text, found.pivot_language, doubts(found)) == (translation, "en", set())


def test_a_name_that_the_second_model_would_translate_is_kept(steps, pivot):
    first, second = steps
    text = "Very es de la película de Very."
    assert second.translate(first.translate(text).text).text.startswith("Yrev si")
    assert pivot.translate(text).text == "Very si fo eht eivom fo Very."


def test_confidence_score_and_warnings_cover_both_steps(steps, pivot):
    first, second = steps
    text = "La película es muy larga."
    before = first.translate(text)
    after = second.translate(before.text)
    assert 0 < before.confidence < 1 and 0 < after.confidence < 1
    assert pivot.translate(text).confidence == pytest.approx(before.confidence * after.confidence)
    for at, step in enumerate(steps):
        faulty = list(steps)
        faulty[at] = Scripted(step.contract, lambda seen, step=step: step.write(seen) + " 7")
        found = PivotTranslator(*faulty, ("en", "en")).translate(text)
        assert "number_changed" in found.warnings and not found.reliable


def test_two_steps_that_each_pass_the_threshold_can_fail_it_together(steps):
    def unsure(step):
        rules = step.contract.rules.confidence
        changes = {"weights": [0] * len(rules.weights), "bias": 0.5, "threshold": 0.5}
        return Scripted(
            step.contract.changed(confidence=rules.model_copy(update=changes)), step.write
        )

    first, second = map(unsure, steps)
    assert first.translate("La película es larga.").reliable
    found = PivotTranslator(first, second, ("en", "en")).translate("La película es larga.")
    assert found.warnings == ("low_confidence",)


def test_a_sentence_in_the_pivot_language_takes_only_the_second_step(steps, pivot):
    found, alone = (each.translate("The movie is very long.") for each in (pivot, steps[1]))
    assert found.text == "Eht eivom si yrev gnol."
    assert (found.confidence, found.warnings) == (alone.confidence, alone.warnings)


@pytest.mark.parametrize(
    ("sentence", "warning"),
    [("Eht eivom si yrev gnol.", "target_language"), ("Фильм очень длинный.", "other_language")],
)
def test_a_sentence_in_the_target_or_another_language_is_left(pivot, sentence, warning):
    found = pivot.translate(f"La película es triste. {sentence}")
    assert found.text == f"Eht eivom si das. {sentence}"
    assert (doubts(found), found.confidence) == ({warning}, 0)


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("La película es larga.", "Eht big picture si gnol."),
        ("Película", "Big picture"),
        ("Es el final.", "That's all. Go home\u00a0!"),
    ],
)
def test_a_glossary_goes_from_the_source_to_the_target(pivot, text, translation):
    terms = {"película": "big picture", "Es el final.": "That's all. Go home\u00a0!", "sol": "is"}
    assert pivot.with_glossary(terms).translate(text).text == translation


def test_the_first_bundles_terms_are_translated_on_unless_they_must_stay(steps):
    first = steps[0].with_glossary({"película": "film", "my house": "my house"})
    found = PivotTranslator(first, steps[1], ("en", "en")).translate("La película de my house.")
    assert found.text == "Eht mlif fo my house."


def test_a_date_that_the_two_models_write_differently_is_doubted(steps):
    pivot = PivotTranslator(*steps, ("en-GB", "en"))
    assert doubts(pivot.translate("La película es de 03/04/2020.")) == {"number_changed"}
    assert doubts(pivot.translate("La película es de 2020.")) == set()


@pytest.fixture(scope="module")
def models(tiny_bundle, tmp_path_factory):
    parent = tmp_path_factory.mktemp("models") / "Sources/PocketMT/Model"
    for pair in (("es", "en"), ("en", "qaa")):
        model_for(tiny_bundle, *pair, parent)
    return parent.parents[2]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("La película es muy larga.", "es"),
        ("<p class='the is very'>Mi perro</p> https://example.com/the/movie/is/very", "es"),
        ("The movie is very long.", "en"),
        ("Eht eivom si yrev gnol.", "qaa"),
        ("Фильм очень длинный, la.", None),
        ("5/5 😀", None),
        ("", None),
    ],
)
def test_the_language_is_detected_without_the_networks(models, tmp_path, text, language):
    copy = shutil.copytree(models, tmp_path / "copy", ignore=shutil.ignore_patterns("*.mlpackage"))
    assert TranslatorLibrary(copy).detect_language(text) == language


def test_models_are_shared_until_they_are_unloaded_or_replaced(models, tiny_bundle, tmp_path):
    library = TranslatorLibrary(models)
    assert library.pairs == [("en", "qaa"), ("es", "en")]
    first = library.translator("es", "en", beam=2)
    assert library.translator("es_MX", "qaa").first.model is first.model
    assert library.translator("es", "en").decoding == Translator.load(tiny_bundle).decoding
    library.unload_models()
    assert library.translator("es", "en").model is not first.model

    newer = model_for(tiny_bundle, "es", "en", tmp_path)
    library.use(tiny_bundle)
    (newer / TEXT_FILE).write_text("{}")
    with pytest.raises(CheckFailed, match=TEXT_FILE):
        library.use(newer)
    assert (
        library.translator("es", "en").contract.rules == Translator.load(tiny_bundle).contract.rules
    )
    with pytest.raises(InputError, match=r"No model translates qaa to es.*en → qaa, es → en"):
        library.translator("qaa", "es")


def test_the_command_gives_what_the_library_gives(models):
    texts = [
        "La casa es grande.",
        "The house is big.",
        "Eht esuoh si gib.",
        "Фильм.",
        "",
        "Mi perro.",
    ]
    flags = ("translate", f"--bundle={models}", "--n-best=6")
    found = pocketmt_json(models, *flags, "--target=qaa", input="\n".join(texts))["translations"]
    library = TranslatorLibrary(models)
    for entry, source in ((found[0], "es"), (found[1], "en"), (found[5], "es")):
        translator = library.translator(source, "qaa")
        if source == "es":
            translator = PivotTranslator(
                translator.first, translator.second.with_beam(6), ("en", "en")
            )
        else:
            translator = translator.with_beam(6)
        expected = translator.n_best(entry["source"], 6)
        assert [each["text"] for each in entry["n_best"]] == [each.text for each in expected]
    assert [each["pivot_language"] for each in found] == ["en", None, None, None, None, "en"]
    assert [(each["text"], each["warnings"]) for each in found[2:5]] == [
        (texts[2], ["target_language"]), (texts[3], ["other_language"]), ("", []),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "several language pairs: en-qaa, es-en"),
        (["--source=es"], "Give --target too, one of: en, qaa"),
        (["--target=fr"], "No model translates into fr"),
    ],
)
def test_the_command_says_which_languages_there_are(models, flags, message):
    result = pocketmt(models, "translate", f"--bundle={models}", *flags, "Hola.", status=2)
    assert message in result.stderr
