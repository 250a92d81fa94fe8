from itertools import product

import numpy as np
import pytest

from pocketmt.config.model import TextSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import Hypothesis
from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.translator import Translation, Translator
from pocketmt.tokenizers.special import PAD, STOP, UNK
from pocketmt.vocabulary.learning import learn_contract
from tests.tokenizers.words import word_contract


class Echo:
    """A model that repeats its source, so anything that the Translator loses shows."""

    max_length = 32

    def __init__(self, contract, stop_bias=0.0):
        self.size, self.stop_bias, self.batches = len(contract.tokens), stop_bias, []

    def encode(self, source_ids):
        self.batches.append(len(source_ids))
        padded = np.pad(source_ids, [(0, 0), (0, self.max_length)])
        return {}, {"source": np.where(padded == PAD, STOP, padded)}

    def step(self, tokens, position, state, memory):
        logits = np.zeros((len(tokens), self.size), np.float32)
        logits[:, -1] = 10  # the runner-up
        logits[np.arange(len(tokens)), state["source"][:, position]] = 20
        logits[:, STOP] += self.stop_bias
        return logits, state, None


def echo(contract, **options):
    return Translator(Echo(contract, **options), contract, DecodingSettings())


def test_line_breaks_are_kept(contract):
    text = "Hola. ¿Qué tal?\r\n\r\nBien.\u2028Adiós\n"
    translation = echo(contract).translate(text)
    assert (translation.text, translation.was_split, translation.was_truncated) == (
        text,
        False,
        False,
    )


def test_empty_input_gives_empty_output(contract):
    found = echo(contract).translate_many(["", " \t", "\n"])
    assert found == [Translation("", 0), Translation("", 0), Translation("\n", 0)]


def test_a_long_sentence_is_translated_whole_and_the_caller_is_told(contract):
    text = "la película es muy larga, " * 30 + "fin."
    translation = echo(contract).translate(text)
    assert (translation.text, translation.was_split) == (text, True)


def test_output_that_never_stops_is_flagged(contract):
    assert echo(contract, stop_bias=-100).translate("Hola.").was_truncated


def test_a_sentence_that_rewrites_remove_is_kept_as_it_was():
    contract = learn_contract(["a b"], ["a b"], TextSettings(), ["strip_punctuation"])
    assert echo(contract).translate("a, b.\n¿¿??").text == "a b\n¿¿??"


def test_a_sentence_with_no_letter_never_reaches_the_model(contract):
    translator, texts = echo(contract), ["1.", "7", "* * *", ":)", "..."]
    assert [each.text for each in translator.translate_many(texts)] == texts
    assert translator.model.batches == []


def test_many_texts_share_one_search_and_repeats_are_searched_once(contract):
    translator, texts = echo(contract), ["Uno. Dos.", "", "Dos.", "Tres."]
    assert [each.text for each in translator.translate_many(texts)] == texts
    assert translator.model.batches == [3]


def test_n_best_are_different_and_ordered_and_scores_add_up(contract):
    translator = echo(contract)
    found = translator.n_best("La película. El gato.", 5)
    assert found[0] == translator.translate("La película. El gato.")
    assert len({each.text for each in found}) == len(found) > 1
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    alone = translator.translate_many(["La película.", "El gato."])
    assert found[0].score == pytest.approx(sum(each.score for each in alone))


def test_a_texts_n_best_are_the_best_of_all_combinations(contract):
    translator, lines = echo(contract), ["La película.", "El gato duerme aquí.", "Sí."]
    combinations = {
        "\n".join(each.text for each in picked): sum(each.score for each in picked)
        for picked in product(*translator.n_best_many(lines, 9))
    }
    found = translator.n_best("\n".join(lines), 9)
    assert [each.score for each in found] == sorted(combinations.values(), reverse=True)[:9]
    assert all(combinations[each.text] == each.score for each in found)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_broken_model_or_call_gets_a_message(contract, tmp_path):
    with pytest.raises(CheckFailed, match="not finite"):
        echo(contract, stop_bias=np.nan).translate("Hola.")
    with pytest.raises(InputError, match="at least 1"):
        echo(contract).n_best("Hola.", 0)
    with pytest.raises(InputError, match="1 to 64"):
        Translator.load(tmp_path, beam=0)


class Scripted:
    """Writes the same tokens whatever the source, and looks at the source from its end."""

    max_length = 8

    def __init__(self, contract, output, has_attention):
        self.size, self.has_attention = contract.output_size, has_attention
        self.output = [*map(contract.tokens.index, output.split()), STOP]

    def encode(self, source_ids):
        return {}, {"length": (source_ids != PAD).sum(axis=1)}

    def step(self, tokens, position, state, memory):
        logits = np.zeros((len(tokens), self.size), np.float32)
        logits[:, self.output[min(position, len(self.output) - 1)]] = 20
        looked_at = np.maximum(0, state["length"] - 2 - position)
        attention = np.eye(self.max_length, dtype=np.float32)[looked_at]
        return logits, state, attention if self.has_attention else None


@pytest.mark.parametrize(
    ("copying", "has_attention", "expected"),
    [
        ("attention", True, "Xiomara has Ximena."),
        ("attention", False, "Ximena has Xiomara."),
        ("order", True, "Ximena has Xiomara."),
        ("none", True, "Has."),
    ],
)
def test_a_word_model_copies_its_unknown_words(copying, has_attention, expected):
    contract = word_contract(copying=copying)
    model = Scripted(contract, "<UNK> has <UNK> .", has_attention)
    translator = Translator(model, contract, DecodingSettings())
    # Both have the same ids, so they share a search, but not their names.
    found = translator.translate_many(["Ximena tiene Xiomara", "Itzel tiene Nayeli"])
    other = expected.replace("Ximena", "Itzel").replace("Xiomara", "Nayeli")
    assert [each.text for each in found] == [expected, other]


def test_only_word_models_write_the_unknown_token(contract, words):
    for each, is_written in ((contract, False), (words, True)):
        translator = Translator(Scripted(each, "<UNK> " * 8, True), each, DecodingSettings())
        assert (UNK in translator.search([[5]])[0][0].ids) == is_written
    assert translator.translate("Xiomara").was_truncated


def test_a_much_wordier_target_gets_more_steps():
    source, target = "好猫", "what a very good cat this is indeed"
    contract = learn_contract(
        [source] * 2, [target] * 2, TextSettings(tokenizer="char"), min_sentences=1
    )
    model = Scripted(contract, " ".join(target.replace(" ", "▁")), has_attention=False)
    model.max_length = 160
    assert Translator(model, contract, DecodingSettings()).translate(source).text == target


def test_outputs_that_differ_only_by_the_stop_that_is_put_back_count_once(contract):
    class Fixed(Translator):
        def search(self, parts):
            outputs = contract.encode_targets(["Bad", "Bad.", "Awful"])
            return [[Hypothesis(tuple(ids), -n, -n, True) for n, ids in enumerate(outputs)]]

    translator = Fixed(Echo(contract), contract, DecodingSettings())
    assert [each.text for each in translator.n_best("Mala.", 2)] == ["Bad.", "Awful."]
    assert [each.text for each in translator.n_best("Mala", 2)] == ["Bad", "Bad."]
