from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from pocketmt.augmentation.unknown_words import has_matching_unknowns
from pocketmt.config.model import TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.corpus.tables import SPLIT
from pocketmt.embeddings.stage import embeddings
from pocketmt.errors import InputError
from pocketmt.reports.html import render
from pocketmt.reports.run.vocabulary import section
from pocketmt.storage.files import read_table, write_table
from pocketmt.tokenizers.special import PAD, UNK
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.vocabulary.stage import vocabulary
from tests.commands import starter_pairs

WIDTH = 16


def write_pairs(path, pairs):
    sources, targets = zip(*pairs, strict=True)
    columns = {"id": range(len(pairs)), "source": sources, "target": targets}
    write_table(path, columns | {"flags": [[]] * len(pairs), "corpus": ["a"] * len(pairs)}, SPLIT)
    return path


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")
    train = write_pairs(folder / "train", [*starter_pairs(3000), ("la " * 70, "the")])
    dev = write_pairs(folder / "dev", [("zorzal", "thrush")] * 500)
    return folder, vocabulary(train, dev, [], TextSettings(vocabulary_size=1500), folder)


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    pairs = [
        ("La casa de Ana es grande.", "The house of Ana isn't big."),
        ("Ana canta y baila en casas grandes.", "Ana doesn't sing."),
        ("Ellos cantaron, bailaron y saltaron.", "They didn't dance."),
        ("Vimos la pelicla en la casona, nadando.", "We saw it."),
    ]
    # Copies of a sentence count as one, and a name is left to the model only if it is common.
    endings = map(" ".join, permutations("qvwxz", 3))
    varied = [(f"{source} {end}", f"{target} {end}") for end in endings for source, target in pairs]
    train = write_pairs(folder / "train", varied)
    dev = write_pairs(folder / "dev", [("La cosa de Xiomara es grnade.", "It is.")])
    resources = WordResources(source_language="es")
    settings = TextSettings(tokenizer="word", unknown_chain="case,lemma,spelling,stem,ngrams")
    return folder, vocabulary(train, dev, [], settings, folder, resources=resources)


def vector_file(path, words, size=WIDTH):
    random = np.random.default_rng(0)
    vectors = {word: random.normal(0, 1.7, size) for word in words.split()}
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items()]
    path.write_text("\n".join(lines), "utf-8")
    return path, vectors


def build(tokens, out, vectors=None, **options):
    """The matrix, each token's origin by side and spelling, and the summary."""
    folder = tokens[0]
    inputs = (folder / "text.json", folder / "vocabulary.parquet")
    corpus = {"train": folder / "train", "train_ids": folder / "train_ids.parquet"}
    summary = embeddings(*inputs, vectors, WIDTH, 1, out, ("es", "en"), **corpus, **options)
    coverage = read_table(out / "coverage.parquet").set_index(["side", "token"]).sort_index()
    return np.stack(read_table(out / "matrix.parquet").vector), coverage, summary


def row(coverage, token, side="source"):
    return coverage.loc[[(side, token)]].iloc[0]


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_the_vocabulary_comes_from_training_rows_and_accounts_for_each(tokens):
    folder, summary = tokens
    learned = set(read_table(folder / "vocabulary.parquet").token)
    assert "▁película" in learned and "▁zorzal" not in learned
    assert (summary["rows"], summary["left_out"]) == (3000, 1)
    assert read_table(folder / "left_out.parquet").id.tolist() == [3000]


def test_a_fresh_matrix_has_the_recipes_scale_and_zero_padding(tokens, tmp_path):
    matrix, coverage, _ = build(tokens, tmp_path)
    assert not matrix[PAD].any()
    assert matrix[1:].std() == pytest.approx(WIDTH**-0.5, rel=0.05)
    assert set(coverage.origin) == {"padding", "random"}
    table = read_table(tmp_path / "matrix.parquet")
    assert table.output.sum() == TextContract.load(tokens[0] / "text.json").output_size
    assert not table.pretrained.any()


@pytest.mark.parametrize("size", [4, WIDTH, 50])
def test_vectors_keep_their_angles_and_the_rest_are_drawn_at_their_scale(tokens, tmp_path, size):
    path, vectors = vector_file(tmp_path / "v.vec", "la casa the", size)
    matrix, coverage, summary = build(tokens, tmp_path, path)
    house, article = row(coverage, "▁casa"), row(coverage, "▁La")
    assert (house.origin, article.origin, article.stand_in) == ("exact", "case", "la")
    assert row(coverage, "▁the", "target").origin == "random"
    assert cosine(matrix[house.id], matrix[article.id]) == pytest.approx(
        cosine(vectors["casa"], vectors["la"]), abs=1e-5
    )
    is_real = read_table(tmp_path / "matrix.parquet").pretrained
    assert np.sqrt(np.mean(matrix[is_real] ** 2)) == pytest.approx(matrix[~is_real].std(), rel=0.05)
    assert matrix[UNK].any() and not matrix[PAD].any()
    assert summary["sides"]["source"]["file"]["size"] == size


def test_a_word_vocabulary_finds_vectors_through_each_link(words, tmp_path):
    listed = "casa ana película cantar hablar miraron hablaron llegaron nadar mirando dando yendo"
    path, _ = vector_file(tmp_path / "v.vec", listed + " llegando hablando")
    _, coverage, _ = build(words, tmp_path, path)
    expected = {
        "casa": ("exact", ""),
        "Ana": ("case", "ana"),
        "cantaron": ("lemma", "cantar"),
        "pelicla": ("spelling", "película"),
        "casona": ("ngrams", ""),
        "<UNK_VERB>": ("random", ""),
    }
    assert {
        word: tuple(row(coverage, word)[["origin", "stand_in"]]) for word in expected
    } == expected
    table = read_table(tmp_path / "matrix.parquet")
    assert table.output.tolist() == sorted(table.output, reverse=True)
    assert table.output[row(coverage, "house", "target").id] and not table.output.iloc[-1]
    assert not (table.output & table.pretrained).any()


def test_unknown_vectors_can_be_the_mean_or_that_of_their_part_of_speech(words, tmp_path):
    path, _ = vector_file(tmp_path / "v.vec", "casa bailaron saltaron")
    for kind in ("mean", "part_of_speech"):
        matrix, coverage, _ = build(words, tmp_path, path, unknown=kind)
        real = read_table(tmp_path / "matrix.parquet").pretrained
        verbs = [row(coverage, word).id for word in ("cantaron", "bailaron", "saltaron")]
        expected = matrix[real if kind == "mean" else verbs].mean(axis=0)
        np.testing.assert_allclose(matrix[row(coverage, "<UNK_VERB>").id], expected, atol=1e-6)
        np.testing.assert_allclose(matrix[UNK], matrix[real].mean(axis=0), atol=1e-6)


def test_a_tokenizer_that_fits_the_vectors_better_is_named(words, tokens, tmp_path):
    path, _ = vector_file(tmp_path / "en.vec", "ana house is does did n't 's big")
    sides = build(words, tmp_path, target_vectors=path)[2]["sides"]
    assert "text.contractions=treebank" in sides["target"]["warning"]
    path, _ = vector_file(tmp_path / "es.vec", "la casa de")
    assert build(words, tmp_path, path)[2]["sides"]["source"]["warning"] is None
    every = {word for source, _ in starter_pairs(3000) for word in source.strip("¿¡.?!").split()}
    path, _ = vector_file(tmp_path / "es.vec", " ".join(sorted(filter(str.isalpha, every))), 2)
    assert "text.tokenizer=word" in build(tokens, tmp_path, path)[2]["sides"]["source"]["warning"]


def test_vectors_trained_from_the_corpus_seed_their_own_side(tokens, tmp_path):
    matrix, coverage, _ = build(tokens, tmp_path, target_vectors="svd")
    assert row(coverage, "▁madre").origin == "random"
    mother, father, the = (row(coverage, f"▁{w}", "target") for w in ("mother", "father", "the"))
    assert mother.origin == "svd"
    assert matrix[mother.id] @ matrix[father.id] > matrix[mother.id] @ matrix[the.id] + 0.2


def test_real_spanish_vectors_keep_their_neighbours(tokens, tmp_path, corpora):
    matrix, coverage, _ = build(tokens, tmp_path, corpora / "vectors/es.300d.top20k.vec.gz")
    mother, father, coffee = (matrix[row(coverage, f"▁{w}").id] for w in ("madre", "padre", "café"))
    assert mother @ father > mother @ coffee + 0.2


def test_a_file_of_another_language_is_refused(tokens, tmp_path):
    with pytest.raises(InputError, match="no token of this corpus's source"):
        build(tokens, tmp_path, vector_file(tmp_path / "v.txt", "日本")[0])


def test_a_word_model_is_shown_how_to_copy_a_name_though_none_is_rare(words):
    folder, summary = words
    first, *_, last = read_table(folder / "train_ids.parquet")[::4].itertuples()
    tokens = read_table(folder / "vocabulary.parquet").token
    assert (tokens[first.source[3]], tokens[last.source[3]]) == ("<UNK_PROPN>", "Ana")
    assert UNK in first.target and UNK not in last.target
    links = {each["link"]: each for each in summary["chain"]}
    assert links["spelling"]["examples"] == [["grnade", "grande"]]
    assert (links["exact"]["tokens"], links["unknown"]["tokens"]) == (4, 2)


def test_a_word_model_keeps_variants_with_new_names_but_not_with_slips(words):
    contract = TextContract.load(words[0] / "text.json").for_training()
    sources = ["La casa de Ana.", "La casa de Itzel.", "La cssa de Ana."]
    targets = ["The house of Ana.", "The house of Itzel.", "The house of Ana."]
    encoded = {
        "source": contract.encode_sources(sources),
        "target": contract.encode_targets(targets),
    }
    ids = pd.DataFrame({"id": 7, **encoded})
    assert has_matching_unknowns(ids[1:], ids[:1], contract.tokenizer).tolist() == [True, False]


def test_the_report_shows_coverage_links_and_warnings_as_text(words, tmp_path):
    path, _ = vector_file(tmp_path / "en.vec", "ana house is does did n't 's big")
    record = {"vocabulary": words[1], "embeddings": build(words, tmp_path, target_vectors=path)[2]}
    page = render("run/vocabulary.html", run=record, vocabulary=section(record))
    for expected in ("grnade → grande", "&lt;UNK_PROPN&gt;", "contractions=treebank", "image/png"):
        assert expected in page


def test_of_output_tokens_that_share_a_vector_only_one_is_held(tokens, tmp_path):
    path, _ = vector_file(tmp_path / "v.vec", "the")
    _, coverage, _ = build(tokens, tmp_path, target_vectors=path)
    twins = [row(coverage, token, "target") for token in ("▁the", "▁The")]
    assert [each.origin for each in twins] == ["exact", "case"]
    assert read_table(tmp_path / "matrix.parquet").pretrained[[x.id for x in twins]].sum() == 1
