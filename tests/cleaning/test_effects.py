import json
from dataclasses import asdict

from pocketmt.cleaning.effects import Example, Merge, effect_on_pairs, effect_on_texts
from tests.cleaning.test_steps import pairs


def test_rows_tokens_and_negations_are_counted():
    texts = ["The plot was NOT great", "Superb  acting", "Never dull, not slow"]
    effect = effect_on_texts(texts, ["remove_stop_words"], "en")
    assert (effect.rows, effect.rows_touched, effect.tokens, effect.tokens_touched) == (3, 2, 11, 5)
    assert effect.negations_deleted == {"not": 2, "never": 1}
    assert effect.examples[0] == Example("The plot was NOT great", "plot great")
    assert not effect_on_texts(texts, ["remove_stop_words_keep_negations"], "en").negations_deleted


def test_words_of_different_meaning_head_the_merges():
    texts = ["film films film films", "The universe, universal."]
    effect = effect_on_texts(texts, ["stem_porter"], "en")
    assert effect.words_merged == 4
    assert effect.merges == [
        Merge("univers", ["universe", "universal"]),
        Merge("film", ["film", "films"]),
    ]


def test_a_long_text_is_shown_where_it_changes():
    (example,) = effect_on_texts(["x " * 99 + "año " + "y " * 99], ["strip_accents"], "es").examples
    assert example.before.startswith("… x x x año y") and example.after.startswith("… x x x ano y")
    assert len(example.before) < 60


def test_pairs_count_dropped_rows_and_mended_targets():
    rows = pairs(
        ("Sí.", "<b>Yes.</b>", ["markup"]), ("Uno dos", "Nine", ["misaligned"]), ("a", "b", [])
    )
    effect = effect_on_pairs(rows, ["strip_markup", "drop_flagged"], "es")
    assert (effect.rows, effect.rows_touched, effect.tokens, effect.tokens_touched) == (3, 2, 7, 4)
    assert effect.examples == [Example("Uno dos → Nine", None), Example("<b>Yes.</b>", "Yes.")]
    assert json.loads(json.dumps(asdict(effect)))["rows_touched"] == 2


def test_steps_that_leave_no_row():
    rows = pairs(("Uno", "Nine", ["misaligned"]))
    assert effect_on_pairs(rows, ["drop_flagged", "lowercase"], "es").rows_touched == 1
    assert effect_on_pairs(rows[:0], ["strip_markup", "drop_flagged"], "es").rows == 0
