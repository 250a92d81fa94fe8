import io
import json
import random
import unicodedata

import pytest
import sentencepiece

from pocketmt.config.model import TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import InputError
from pocketmt.export.probes import EDGE_CASE_TEXTS, sentences_in
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.bpe import FIRST_BYTE, FIRST_PIECE, BpeRules, BpeTokenizer, learn_bpe
from pocketmt.tokenizers.special import SPECIAL_TOKENS
from pocketmt.vocabulary.learning import learn_contract
from tests.text.strings import random_strings


def test_any_text_survives_and_never_gives_a_special_id(contract):
    texts = [*EDGE_CASE_TEXTS, *random_strings(3000)]
    for text, ids in zip(texts, contract.encode_targets(texts), strict=True):
        assert contract.decode(ids) == contract.normalise(text)
        assert all(index >= len(SPECIAL_TOKENS) for index in ids)


def test_reserved_spellings_in_the_training_text_stay_text():
    texts = ["<UNK> <unk> <0x41> a\u2581b \u2581 \u2585 <s>"] * 50
    contract = learn_contract(texts, texts, TextSettings(), min_sentences=1)
    assert contract.decode(contract.encode_sources(texts)[0]) == texts[0]
    assert len(set(contract.tokens)) == len(contract.tokens)


def test_decoded_text_is_one_line_whatever_the_ids(contract):
    rng = random.Random(0)
    breaks = [FIRST_BYTE + byte for byte in "a\n\r\x85\u2028\u2029\x1bb".encode()]
    for ids in [breaks, *(rng.choices(range(FIRST_PIECE), k=30) for _ in range(2000))]:
        assert not {unicodedata.category(each) for each in contract.decode(ids)} & {
            "Cc",
            "Zl",
            "Zp",
        }


def test_an_unseen_word_is_made_of_learned_parts():
    rules = learn_bpe({"low": 5, "lower": 2, "newest": 6, "widest": 3}, FIRST_PIECE + 38)
    tokenizer = BpeTokenizer(rules)
    assert [tokenizer.tokens[index] for index in tokenizer.encode(["lowest"])] == ["▁low", "est"]


def test_pieces_are_applied_as_sentencepiece_applies_them():
    sentences, model = sentences_in("es"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        model_type="bpe",
        vocab_size=300,
        character_coverage=1.0,
        minloglevel=2,
    )
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [theirs.id_to_piece(index).replace("▁", " ") for index in range(3, len(theirs))]
    ours = BpeTokenizer(BpeRules(kind="bpe", span=256, pieces=pieces))
    for text in [*sentences, *(each[::-1] for each in sentences), "lllll rrrr eseses"]:
        found = [ours.tokens[index] for index in ours.encode(text.split())]
        assert found == theirs.encode(text, out_type=str)


def test_learning_is_quiet_and_gives_the_same_bytes_in_any_row_order(tmp_path, capfd):
    pairs = list(zip(sentences_in("es"), sentences_in("en"), strict=False))
    contract, again = (
        learn_contract(*zip(*rows, strict=True), TextSettings(), min_sentences=1)
        for rows in (pairs, pairs[::-1])
    )
    assert capfd.readouterr() == ("", "")
    contract.save(tmp_path / "first.json")
    again.save(tmp_path / "again.json")
    assert (tmp_path / "first.json").read_bytes() == (tmp_path / "again.json").read_bytes()
    assert TextContract.load(tmp_path / "first.json").rules == contract.rules


def test_too_little_text_or_too_many_characters_for_the_vocabulary():
    assert len(learn_contract(["a"], ["b"], TextSettings()).tokens) < 300
    many = ["".join(map(chr, range(start, start + 20))) for start in range(0x4E00, 0x5E00, 10)]
    contract = learn_contract(many, many, TextSettings(vocabulary_size=400), min_sentences=1)
    assert len(contract.tokens) == 400
    assert [contract.decode(ids) for ids in contract.encode_sources(many)] == many


def test_word_of(contract):
    assert contract.word_of(contract.tokens.index("▁película")) == "película"
    assert contract.word_of(contract.tokens.index("a")) == "a"
    assert {contract.word_of(index) for index in range(FIRST_PIECE)} == {None}


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("lowercase", "¿«él» soñó, l’été? が हिंदी"),
        ("strip_accents", "¿«El» SONO, l’ete? が हिंदी"),
        ("strip_punctuation", "Él SOÑÓ l été が हिंदी"),
        ("normalise_quotes", '¿"Él" SOÑÓ, l\'été? が हिंदी'),
    ],
)
def test_a_rewrite_is_saved_and_touches_only_sources(tmp_path, rewrite, expected):
    text = "¿«Él» SOÑÓ, l’été? が हिंदी"
    learn_contract([text], [text], TextSettings(), [rewrite], min_sentences=1).save(
        tmp_path / "text.json"
    )
    contract = TextContract.load(tmp_path / "text.json")
    assert (
        contract.decode(*contract.encode_sources([unicodedata.normalize("NFD", text)])) == expected
    )
    assert contract.decode(*contract.encode_targets([text])) == text


def test_an_unknown_rewrite_or_no_text_is_refused():
    with pytest.raises(InputError, match=r"Choose from .*lowercase"):
        learn_contract(["a"], ["b"], TextSettings(), ["lower"])
    with pytest.raises(InputError, match="no text"):
        learn_contract([" "], ["b"], TextSettings())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format_version": 1, "norm', "cannot be read"),
        ("[]", "no format version"),
        (json.dumps({"format_version": 1}), "fields are invalid"),
        (json.dumps({"format_version": 3}), "Upgrade pocketmt"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "text.json").write_text(content)
    with pytest.raises(InputError, match=f"text.json.*{message}"):
        TextContract.load(tmp_path / "text.json")


def test_the_decoder_gets_only_the_pieces_that_targets_use_and_can_spell_any_text():
    sources, targets = ["el señor llegó"] * 9, ["the gentleman came"] * 9
    contract = learn_contract(sources, targets, TextSettings(), min_sentences=1)
    written = contract.tokens[FIRST_PIECE : contract.output_size]
    assert sorted(written) == ["▁came", "▁gentleman", "▁the", *MARKS]
    [source] = contract.encode_sources(sources[:1])
    assert [contract.tokens[each] for each in source] == ["▁el", "▁señor", "▁llegó"]
    [target] = contract.encode_targets(["the señor came"])
    assert max(target) < contract.output_size
    assert contract.decode(target) == "the señor came"
