import pytest
from pydantic import ValidationError

from pocketmt.config.model import TextSettings
from pocketmt.contract.splitting import Splitter
from pocketmt.export.probes import EDGE_CASE_TEXTS
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.bpe import FIRST_PIECE
from pocketmt.vocabulary.learning import learn_contract


@pytest.fixture(scope="module")
def characters():
    return learn_contract(
        ["año, año é"], ["an ant, ant"], TextSettings(tokenizer="char"), min_sentences=1
    )


def test_the_decoder_knows_only_the_targets_characters(characters):
    assert set(characters.tokens[4 : characters.output_size]) == {*"▁ant,", *MARKS}
    assert set(characters.tokens[characters.output_size :]) == {*"ño"}
    assert characters.decode(*characters.encode_targets(["año"])) == "a"


def test_rare_and_unseen_characters_are_dropped(characters):
    assert characters.decode(*characters.encode_sources(["é añejo 猫 an"])) == "año an"
    assert characters.unknown_words("añejo año 😀") == ["añejo"]
    [line] = Splitter(characters, 16).split("猫")
    assert line.sentences[0].parts == []


def test_bytes_spell_anything():
    contract = learn_contract(["a"], ["b"], TextSettings(tokenizer="byte"))
    assert len(contract.tokens) == contract.output_size == FIRST_PIECE + len(MARKS)
    for text, ids in zip(EDGE_CASE_TEXTS, contract.encode_sources(EDGE_CASE_TEXTS), strict=True):
        assert contract.decode(ids) == contract.normalise(text)
    assert contract.unknown_words("猫") == []


def test_subwords_know_any_word_that_needs_no_byte(contract):
    assert contract.unknown_words("La pelicla de Ñoño") == ["Ñoño"]


def test_sizes_follow_the_tokenizer_unless_they_are_given():
    assert TextSettings(tokenizer="char").max_length > TextSettings().max_length
    assert TextSettings(tokenizer="word").vocabulary_size > TextSettings().vocabulary_size
    assert TextSettings(tokenizer="char", max_length=40).max_length == 40
    with pytest.raises(ValidationError, match="at least 400"):
        TextSettings(vocabulary_size=100)
