import pytest

from pocketmt.errors import InputError
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.tagger import build_tagger
from pocketmt.tokenizers.word.tagger_training import (
    perceptron_rules,
    read_conllu,
    suffix_rules,
    train_perceptron,
)
from tests.tokenizers.words import conllu_line, word_contract, write_treebank


def tag(rules, text):
    return " ".join(build_tagger(rules, standard_letters()).tag(text.split()))


def test_endings_capitals_and_digits():
    text = "¿ Cantaron Xiomara 3 canciones famosas lentamente"
    assert tag(suffix_rules("es-MX"), text) == "PUNCT VERB PROPN NUM NOUN ADJ ADV"
    assert tag(suffix_rules("fi"), text) == "PUNCT PROPN PROPN NUM NOUN NOUN NOUN"


def test_a_treebank_teaches_tags_that_endings_would_get_wrong(tmp_path):
    path = write_treebank(tmp_path / "small.conllu")
    contract, again = (word_contract(WordResources(treebank=path)) for _ in range(2))
    [ids] = contract.encode_sources(["Ella zurce la zamarra"])
    assert [contract.tokens[each] for each in ids[1::2]] == ["<UNK_VERB>", "<UNK_NOUN>"]
    assert contract.rules == again.rules


def test_the_stored_perceptron_tags_as_nltk_does(corpora):
    sentences = list(read_conllu(corpora / "pos/es_gsd-ud-test.conllu.gz"))
    trained = train_perceptron(sentences[:60])
    tagger = build_tagger(perceptron_rules(trained, most=10**6), standard_letters())
    for sentence in sentences[60:160]:
        words = [word for word, _ in sentence]
        assert tagger.tag(words) == [tag for _, tag in trained.tag(words)]


def test_a_contraction_is_read_as_it_is_written(tmp_path):
    rows = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "es", "AUX")]
    lines = ["# text = del mar", *(conllu_line(*row) for row in [*rows, ("3", "mar", "NOUN")])]
    (tmp_path / "t.conllu").write_text("\r\n".join(lines), "utf-8-sig")
    assert list(read_conllu(tmp_path / "t.conllu")) == [[("del", "ADP"), ("mar", "NOUN")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"# only this\n", "no sentence"), (b"\nhola\tINTJ\n", "line 2"), (b"\xff\xfe", "UTF-8")],
)
def test_a_bad_treebank_is_explained(tmp_path, content, message):
    (tmp_path / "t.conllu").write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_conllu(tmp_path / "t.conllu"))
