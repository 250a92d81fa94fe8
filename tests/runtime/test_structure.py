from dataclasses import replace

import pytest

from tests.runtime.word_by_word import Scripted


@pytest.mark.parametrize(
    "frame",
    [
        *("- {}", "* {}", "• {}", "2) {}", "## {}", "> - [x] {}", "**{}**", "<p>{}</p>", "«{}»"),
        *('<li class="a>b"><b>{}</b></li>', "({})", "→ {} ★", "—{}", "[{}](https://example.org)"),
    ],
)
def test_what_stands_around_a_sentence_is_kept_and_changes_no_word(contract, frame):
    translator = Scripted(contract)
    found = translator.translate(frame.format("La película es larga."))
    assert found.text == frame.format("The movie is long.")
    assert translator.seen == ["La película es larga"]


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Es el <b>final</b> triste.", "Is the sad <b>ending</b>."),
        ("Es el final *triste*, y larga.", "Is the *sad* ending, and long."),
        ("Es <i>la <b>película</b> larga</i> y triste", "Is <i>the <b>movie</b> long</i> and sad"),
        ('Mira <a title="la película">aquí</a>.', 'Look <a title="la película">here</a>.'),
        (
            "Mira [el final](/la/película) y `la  y`.",
            "Look [the ending](/la/película) and `la  y`.",
        ),
        ("Es <b>larga. Es</b> triste.", "Is <b>long. Is</b> sad."),
        ("<pre>la\n  película</pre><!-- el -->mira", "<pre>la\n  película</pre><!-- el -->look"),
        ("```\nla película\n```\nla película", "```\nla película\n```\nthe movie"),
        ("~~~\nla película\n~~~\nmira\n  la película", "~~~\nla película\n~~~\nlook\n  the movie"),
        ('mira\n[la]: /el/final "la"', 'look\n[la]: /el/final "la"'),
        ('Mira <span translate="no">el final</span>', 'Look <span translate="no">el final</span>'),
        (
            "{\n año,\n plural,\n other {# mensajes}\n}",
            "{\n año,\n plural,\n other {# messages}\n}",
        ),
        ("La pel&iacute;cula &amp; el final &lt;3", "The movie &amp; the ending &lt;3"),
        ("La película | El final", "The movie | The ending"),
        ("«La película es larga».", "«The movie is long»."),
        ("Dijo: “Es larga”.", "Said: “Is long”."),
        (
            "Tienes {n, plural, =0 {el final} one {# mensaje} other {# mensajes de {de}}}.",
            "You have {n, plural, =0 {the ending} one {# message} other {# messages of {de}}}.",
        ),
        (
            "{la, select, el {{n, plural, other {# mensajes}}} other {Es larga.}}",
            "{la, select, el {{n, plural, other {# messages}}} other {Is long.}}",
        ),
        ("Tienes ^[%lld mensaje](inflect: true).", "You have ^[%lld message](inflect: true)."),
        ("Es larga.Es triste.¿Es el final?", "Is long. Is sad. ¿Is the ending?"),
        ("Es de 8 a. m. y de 5 p. m.", "Is of 8 AM and of 5 PM."),
    ],
)
def test_words_are_translated_and_syntax_is_not(contract, text, translation):
    found = Scripted(contract).translate(text)
    assert (found.text, "markup_moved" in found.warnings) == (translation, False)


def test_emphasis_whose_words_are_not_found_is_kept_and_reported(contract):
    translator = Scripted(contract, lambda text: "It drags on" if " " in text else "lengthy")
    found = translator.translate("La película es <b>larga</b>.")
    assert found.text == "It drags <b>on</b>."
    assert "markup_moved" in found.warnings and not found.reliable


def test_the_model_cannot_write_markup(contract):
    found = Scripted(contract, lambda text: "<script>x</script> **y").translate("<p>Es larga</p>")
    assert found.text == "<p>scriptx/script y</p>"


def test_a_sentence_whose_items_the_model_would_drop_is_translated_by_clause(contract):
    class Forgetful(Scripted):
        def search(self, parts):
            found = zip(super().search(parts), parts, strict=True)
            return [[replace(best, forced=len(part) > 12)] for [best], part in found]

    translator = Forgetful(contract)
    found = translator.translate("Es de 1, es de <b>2</b>; y es de 3, y es de 4.")
    assert found.text == "Is of 1, is of <b>2</b>; and is of 3, and is of 4."
    assert translator.seen[1] == "Es de \ufdd8"
    assert found.was_split and "item_misplaced" not in found.warnings
