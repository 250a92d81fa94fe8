"""Word models: cutting, the vocabulary, the unknown-word chain, and the way back to text."""

import pytest

from pocketmt.config.model import TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.export.probes import sentences_in
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.special import SPECIAL_TOKENS, UNK
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.pretokenizer import Pretokenizer, bare, join_pieces
from pocketmt.vocabulary.learning import learn_contract
from tests.tokenizers.words import word_contract


def cut(text, style="whole"):
    return Pretokenizer(standard_letters(), style).split(text.split(" "))


def found(contract, text, at=-1):
    word = contract.read(text).words[at]
    return contract.tokens[word.id], word.link


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("whole", "Don't go , she's NOT home !"),
        ("treebank", "Do n't go , she 's NOT home !"),
        ("before", "Don 't go , she 's NOT home !"),
        ("after", "Don' t go , she' s NOT home !"),
        ("apart", "Don ' t go , she ' s NOT home !"),
    ],
)
def test_contraction_styles_and_that_each_can_be_undone(style, expected):
    text = "Don't go, she's NOT home!"
    assert " ".join(map(bare, cut(text, style))) == expected
    assert join_pieces(cut(text, style)) == text


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('Dijo: "¿Son 3.500,20 o $4?" (no sé)...', 18),
        ("Quoi ? « L'ex-mari ! »", 8),
        ("我叫Tom，你呢？", 7),
    ],
)
def test_spacing_comes_back_in_any_language(text, count):
    assert (join_pieces(cut(text)), len(cut(text))) == (text, count)


@pytest.mark.parametrize(
    ("listed", "style"),
    [
        ([], "whole"),
        (["didn't", "did", "n't"], "whole"),
        (["did", "n't", "didn", "'", "t"], "treebank"),
        (["Didn", "'t"], "before"),
        (["didn", "'", "t"], "apart"),
    ],
)
def test_each_side_is_cut_as_its_vectors_are(listed, style):
    texts, settings = ["We didn’t go."], TextSettings(tokenizer="word")
    rules = learn_contract(
        texts, texts, settings, resources=WordResources(target_listed=listed)
    ).rules
    assert (rules.tokenizer.source_contractions, rules.tokenizer.target_contractions) == (
        "whole",
        style,
    )


@pytest.mark.parametrize(
    ("word", "token", "link"),
    [
        ("película", "película", "exact"),
        ("PELICULA", "película", "case"),
        ("pelicla", "película", "spelling"),
        ("pelícual", "película", "spelling"),
        ("compraron", "compró", "lemma"),
        ("aburrimiento", "aburrida", "stem"),
        ("interesanteee", "interesante", "ngrams"),
        ("zanahoria", "<UNK_NOUN>", "unknown"),
        ("zarandeando", "<UNK_VERB>", "unknown"),
        ("suavemente", "<UNK_ADV>", "unknown"),
        ("§", "<UNK>", "unknown"),
    ],
)
def test_each_link_of_the_chain(words, word, token, link):
    assert found(words, f"Mi {word}") == (token, link)


def test_by_default_only_case_and_lemma_are_tried():
    contract = word_contract(
        WordResources(source_language="es"), unknown_chain=TextSettings().unknown_chain
    )
    links = [found(contract, f"Mi {word}")[1] for word in ("PELICULA", "compraron", "pelicla")]
    assert links == ["case", "lemma", "unknown"]


def test_links_can_be_left_out_and_put_in_another_order():
    assert found(word_contract(unknown_chain="case"), "La pelicla")[1] == "unknown"
    assert found(word_contract(unknown_chain="exact, spelling"), "Mi libra") == (
        "libro",
        "spelling",
    )
    assert found(word_contract(unknown_chain=None, unknown_tags=False), "Mi LIBRO")[0] == "<UNK>"


@pytest.mark.parametrize(
    ("text", "at", "token"),
    [
        ("Me llamo Xiomara", -1, "<UNK_PROPN>"),
        ("Xiomara es mi hija", 0, "<UNK_PROPN>"),
        ("Me llamo Blanca", -1, "<UNK_PROPN>"),
        ("Me llamo Cocino", -1, "<UNK_PROPN>"),
        ("Cocino es mi tío", 0, "<UNK_PROPN>"),
        ("Me llamo Maria", -1, "María"),
        ("Nuestra Casa Es Blanca", -1, "blanca"),
        ("Compraron un libro", 0, "compró"),
        ("Tengo 12346", -1, "<UNK_NUM>"),
        ("Es desinteresante", -1, "<UNK_ADJ>"),
    ],
)
def test_names_numbers_and_opposites_are_not_taken_for_other_words(words, text, at, token):
    assert found(words, text, at)[0] == token


def test_training_sees_rare_words_as_unknown(words):
    assert found(words.for_training(), "La pelicla")[1] == "unknown"
    assert words.unknown_words("La PELICLA de Xiomara en https://a.es") == ["PELICLA", "Xiomara"]


def test_output_is_cased_spaced_and_joined_with_its_unknown_word_copied():
    targets = ["We didn't see it today.", "Today we did."]
    settings = TextSettings(tokenizer="word", min_count=1, contractions="treebank")
    contract = learn_contract(["Hoy no vimos a nadie."], targets, settings, min_sentences=1)
    output = "we did n't see <UNK> today ."
    ids = [contract.tokens.index(each) for each in output.split()]
    source = contract.read("Hoy no vimos a Xiomara.").words
    assert contract.decode(ids, source) == "We didn't see Xiomara today."


def test_copying_follows_attention_or_else_order_and_copies_nothing_twice(words):
    source, ids = words.read("Ximena vio la película de Xiomara").words, [UNK, UNK, UNK]
    rows = [[0.1, 0.5, 0, 0, 0, 0.4], [0, 0, 0, 0, 0, 1], [0, 0, 0, 0.6, 0.4, 0]]
    assert words.decode(ids, source, rows) == "Xiomara Ximena película"
    assert words.decode(ids, source) == "Ximena Xiomara"
    assert word_contract(copying="none").decode(ids, source) == ""


def test_text_that_spells_a_special_token_is_text():
    texts = ["<PAD> <START> <STOP> <UNK> <UNK_NOUN>"] * 2
    contract = learn_contract(texts, texts, TextSettings(tokenizer="word"), min_sentences=1)
    [source], [target] = contract.encode_sources(texts[:1]), contract.encode_targets(texts[:1])
    assert min(source + target) >= len(SPECIAL_TOKENS)
    assert contract.decode(target) == texts[0]


def test_limits_keep_the_commonest_and_the_marks_with_the_decoders_ids_first():
    sources, targets = sentences_in("es"), sentences_in("en")
    small = learn_contract(
        sources, targets, TextSettings(tokenizer="word", vocabulary_size=64), min_sentences=1
    )
    written, read = small.tokens[: small.output_size], small.tokens[small.output_size :]
    assert len(small.tokens) == 64
    assert {"the", *MARKS} <= set(written) and {"película", *MARKS} <= set(read)
    assert max(map(max, small.encode_targets(targets))) < small.output_size
    frequent = learn_contract(sources, targets, TextSettings(tokenizer="word"), min_sentences=1)
    assert "música" in frequent.tokens and "sopa" not in frequent.tokens


def test_extra_words_are_the_commonest_that_are_neither_names_nor_known():
    resources = WordResources(
        source_listed=["la", "Madrid", "pelicula", "2", "río", "mar", "sol"], extra_words=2
    )
    assert word_contract(resources).tokens[-2:] == ["río", "mar"]


def test_a_saved_contract_reads_alike(words, tmp_path):
    words.save(tmp_path / "text.json")
    text = "Compraron la pelicla de Xiomara."
    assert TextContract.load(tmp_path / "text.json").read(text) == words.read(text)
