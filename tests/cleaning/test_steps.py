import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import TreebankWordTokenizer

from pocketmt.cleaning.registry import (
    FILTERS,
    RELEASABLE,
    REPAIRS,
    STEPS,
    apply_trial_steps,
    check_steps,
    clean_pairs,
    clean_texts,
    rewrites_among,
)
from pocketmt.cleaning.stop_words import negations, stop_words
from pocketmt.cleaning.tokenized import Tokenized
from pocketmt.cleaning.word_tokenizers import treebank
from pocketmt.errors import InputError
from pocketmt.quality.checks import CHECKS
from pocketmt.text.normalise import Replacer
from pocketmt.text.rewrites import REWRITES

TREEBANK_WORDS = ["film", "Cannot", "wanna", "n't", "N'T", "'ll", "'Twas", "more'n", "d'ye"]


def cleaned(text, *steps, language="en"):
    return clean_texts([text], steps, language)[0]


def pairs(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "flags"])


@pytest.mark.parametrize(
    ("rule", "tokens"),
    [
        ("whitespace", ["Don't", "go,", "she's", "NOT", "home!"]),
        ("words", ["Don't", "go", ",", "she's", "NOT", "home", "!"]),
        ("letters", ["don", "t", "go", "she", "s", "not", "home"]),
        ("treebank", ["Do", "n't", "go", ",", "she", "'s", "NOT", "home", "!"]),
    ],
)
def test_tokenizers(rule, tokens):
    assert cleaned("Don't go, she's NOT home!", f"tokenize_{rule}").split() == tokens


@pytest.mark.parametrize(
    ("step", "language", "before", "after"),
    [
        ("remove_stop_words", "en", "The plot was NOT great", "plot great"),
        ("remove_stop_words_keep_negations", "en", "The plot was NOT great", "plot NOT great"),
        ("remove_stop_words", "es", "No me gustó nada el final.", "gustó final."),
        ("remove_stop_words_keep_negations", "es", "No me gustó nada.", "No gustó nada."),
        ("stem_porter", "en", "flying flies fly", "fli fli fli"),
        ("stem_porter", "en", "universe universal studies", "univers univers studi"),
        ("stem_porter", "en", "generously", "gener"),
        ("stem", "en", "generously", "generous"),
        ("stem", "es-MX", "Las películas aburridas.", "las pelicul aburr."),
        ("lemmatise", "en", "The mice were studying.", "the mouse be study."),
        ("lowercase", "es", "ÉL y Ana", "él y ana"),
        ("strip_accents", "es", "¿Qué año?", "¿Que ano?"),
        ("strip_punctuation", "es", "¿Sí,no?", "Sí no"),
        ("normalise_quotes", "es", "«Sí»,\xa0 ‘no’", "\"Sí\", 'no'"),
        ("tokenize_words", "hi", "किताब 3.5 👍🏽!", "किताब 3.5 👍🏽 !"),
        ("tokenize_treebank", "en", "I can’t. Go.", "I ca n't . Go ."),
        ("repair_encoding", "es", "Â¿QuÃ© aÃ±o?", "¿Qué año?"),
        ("repair_encoding", "es", "Est√° aqu√≠.", "Está aquí."),
        ("repair_encoding", "en", "Itâ€™s", "It’s"),
        ("strip_markup", "en", "One.<br /><br />Two <b>m</b>ore", "One. Two more"),
        ("strip_markup", "en", '<a href="/x">R&amp;D</a>&nbsp;&#233;', "R&D é"),
        ("strip_markup", "en", "<code>x</code> [i]y[/i]<!-- z -->{\\an8}", "x y"),
        ("strip_markup", "en", "Hi<script>run()</script>", "Hi"),
    ],
)
def test_what_a_step_does(step, language, before, after):
    assert cleaned(before, step, language=language) == after


@pytest.mark.parametrize(
    "text", ["a < b and c > d", "Type <name> here", "items[i] &notes; AT&T", "SÃO “Paulo”  √2 ¿no?"]
)
def test_repairs_leave_sound_text_alone(text):
    assert [STEPS[name].change(text) for name in REPAIRS] == [text, text]


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"\"'.,:(-_1éǂdsnt", *TREEBANK_WORDS]), max_size=6).map("".join))
def test_the_short_cut_through_treebank_rules_changes_nothing(piece):
    assert treebank(piece) == TreebankWordTokenizer().tokenize(piece)


def test_english_stop_words_are_scikit_learns():
    assert len(stop_words("en")) == 318
    for language in ("en", "es"):
        assert "no" in negations(language) and negations(language) < stop_words(language)


def test_the_order_of_naming_does_not_matter():
    steps = ["strip_accents", "lowercase", "remove_stop_words", "strip_markup", "repair_encoding"]
    for named in (steps, steps[::-1]):
        assert cleaned("<p>TambiÃ©n el AÃ±o</p>", *named, language="es") == "ano"


def test_each_flag_has_a_filter_that_drops_only_its_rows():
    assert set(FILTERS) == {"drop_flagged", *(f"drop_{flag}" for flag in CHECKS)}
    rows = pairs(("sound", "", []), *((flag, "", [flag]) for flag in CHECKS))
    for flag in CHECKS:
        assert set(rows.source) - set(clean_pairs(rows, [f"drop_{flag}"], "es").source) == {flag}
    assert clean_pairs(rows, ["drop_flagged"], "es").source.tolist() == ["sound", "too_long"]


def test_filters_spare_the_rows_that_were_mended():
    rows = pairs(
        ("<p>SÃ\xad.</p>", "Yes.<br>", ["garbled", "markup"]),
        ("El ni\ufffdo.", "Itâ€™s a boy.", ["garbled"]),
        ("<b>Uno</b>", "Nine", ["misaligned", "markup"]),
        ("<br>", "<hr>", ["markup"]),
    )
    assert len(clean_pairs(rows, REPAIRS, "es")) == 3
    kept = clean_pairs(rows, ["drop_flagged", *REPAIRS], "es")
    assert kept.to_numpy().tolist() == [["Sí.", "Yes.", []]]
    assert rows["flags"][0] == ["garbled", "markup"]


def test_steps_that_lose_information_touch_only_sources():
    rows = pairs(("No vi las películas.", "I did NOT see the films.", []))
    every = [name for name, step in STEPS.items() if step.knows("es")]
    assert clean_pairs(rows, every, "es").to_numpy().tolist() == [
        ["ver pelicul", rows.target[0], []]
    ]


def test_held_out_rows_get_only_what_the_phone_cannot_do():
    rows = pairs(("<b>Gatos</b>", "Cats", ["markup"]))
    assert apply_trial_steps(rows, RELEASABLE, "es").equals(rows)
    assert apply_trial_steps(rows, [*RELEASABLE, "stem"], "es").source[0] == "<b>gat</b>"


def test_a_release_can_use_only_rewrites_that_the_contract_applies_alike():
    assert set(RELEASABLE) == {*FILTERS, *REPAIRS, *rewrites_among(STEPS)}
    text = "ΟΔΟΣ İ «É»"
    assert cleaned(text, "lowercase") == Replacer(REWRITES["lowercase"].table)(text)


@pytest.mark.parametrize(
    ("step", "language", "message"),
    [
        ("lemmatize", "es", "Did you mean lemmatise"),
        ("stem", "zh", "stem, which does not know Chinese"),
        ("stem_porter", "es", "does not know Spanish"),
        ("remove_stop_words", "ja", "does not know Japanese"),
        ("lemmatise", "ja", "does not know Japanese"),
    ],
)
def test_a_wrong_step_is_refused(step, language, message):
    with pytest.raises(InputError, match=message):
        check_steps([step], language)


@settings(deadline=None, max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from([*" \n\xa0\x85\x1f\u2028.'’,<é", "the", "Not", "flies"])).map(
            "".join
        )
    ),
    st.sampled_from(["tokenize_words", "tokenize_treebank", "remove_stop_words", "stem"]),
)
def test_a_step_does_the_same_to_a_vocabulary_as_to_texts(texts, step):
    tokenized = Tokenized.at_whitespace(texts).changed(STEPS[step].change("en"))
    by_vocabulary = [" ".join(tokenized.tokens(row)) for row in range(len(texts))]
    assert by_vocabulary == clean_texts(texts, [step], "en")
