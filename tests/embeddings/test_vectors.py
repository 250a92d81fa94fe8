import random

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from pocketmt.embeddings import queries
from pocketmt.embeddings.gender import WordList, probe_gender, word_lists
from pocketmt.embeddings.ngrams import ngram_vectors
from pocketmt.embeddings.pca import reduce_dimension
from pocketmt.embeddings.queries import FileSpace, TableSpace
from pocketmt.embeddings.table import WordVectors
from pocketmt.embeddings.trained import cooccurrences, train_vectors
from pocketmt.errors import InputError

SIX_SENTENCES = [
    sentence.split()
    for sentence in (
        "we rent a small van",
        "we lease a small van",
        "they rent a big truck",
        "they lease a big van",
        "we peel a small lemon",
        "they peel a ripe orange",
    )
]


def table(**vectors):
    return WordVectors(list(vectors), np.array(list(vectors.values())))


@pytest.mark.parametrize(
    ("first", "second", "cosine"),
    [
        ("rent", "lease", 1),
        ("rent", "peel", 0.875),
        ("van", "truck", 0.7559),
        ("van", "orange", 0.5669),
    ],
)
def test_counts_of_neighbours_within_two_places(first, second, cosine):
    words = sorted({word for sentence in SIX_SENTENCES for word in sentence})
    space = TableSpace(WordVectors(words, cooccurrences(SIX_SENTENCES, words, 2).toarray()))
    assert queries.similarity(space, first, second) == pytest.approx(cosine, abs=5e-5)


def test_cosine_distance():
    space = TableSpace(table(up=[0, 1], far=[0, -1], right=[1, -1], near=[1, 1]))
    distances = {word: 1 - cosine for word, cosine in queries.neighbours(space, "up", 9)}
    assert list(distances) == ["near", "right", "far"]
    assert list(distances.values()) == pytest.approx([0.293, 1.707, 2], abs=5e-4)


@pytest.mark.parametrize("method", ["svd", "word2vec"])
def test_trained_vectors_group_words_by_use_and_repeat(method):
    chance = random.Random(0)
    topics = [[[f"{topic}{slot}{n}" for n in range(8)] for slot in "xyz"] for topic in "abcd"]
    sentences = [list(map(chance.choice, chance.choice(topics))) for _ in range(3000)]
    vectors = train_vectors([*sentences, ["once", "ax0"]], method, 16, seed=1)
    assert len(vectors) == 96 and vectors.size == 16
    for word in vectors.words:
        assert queries.neighbours(TableSpace(vectors), word, 1)[0].word[0] == word[0]
    again = train_vectors([*sentences, ["once", "ax0"]], method, 16, seed=1)
    assert again.matrix.tobytes() == vectors.matrix.tobytes()


def test_svd_on_a_corpus_with_fewer_words_than_numbers():
    vectors = train_vectors([*SIX_SENTENCES, ["alone"]], "svd", 32, seed=1, min_count=1)
    assert vectors.size == 32 and "alone" not in vectors
    assert queries.cosine(vectors["rent"], vectors["lease"]) == pytest.approx(1, abs=1e-3)
    with pytest.raises(InputError, match="larger corpus"):
        train_vectors([["one", "each"]], "svd", 8, seed=1)


def test_ngrams_of_known_words_place_an_unknown_one():
    known = table(película=[2, 0], casa=[0, 2])
    built = ngram_vectors(["Peliculón", "casitas", "xyz", "casícula"], known)
    assert built.words == ["Peliculón", "casitas", "casícula"]
    np.testing.assert_allclose(built.matrix[:2], known.matrix, atol=1e-6)
    assert built["casícula"].min() > 0 and built["casícula"].sum() == pytest.approx(2)
    assert ngram_vectors([], known).matrix.shape == (0, 2)


def test_pca_keeps_distances_within_the_plane_that_holds_the_points():
    generator = np.random.default_rng(0)
    points = (generator.normal(size=(50, 2)) @ generator.normal(size=(2, 9)) + 5).astype("f4")
    for rows, size in ((50, 2), (3, 6), (1, 2)):
        reduced, kept = reduce_dimension(points[:rows], size)
        assert reduced.shape == (rows, size) and kept == pytest.approx(1)
        np.testing.assert_allclose(pdist(reduced), pdist(points[:rows]), atol=1e-4)
    assert 0.5 < reduce_dimension(points, 1)[1] < 1


def test_pca_is_deterministic_at_a_size_where_the_default_solver_is_random():
    points = np.random.default_rng(0).normal(size=(600, 100)).astype("f4")
    np.testing.assert_array_equal(reduce_dimension(points, 8)[0], reduce_dimension(points, 8)[0])


def test_a_streamed_file_answers_as_the_whole_table_does(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(9000, 4)).round(3)
    whole = WordVectors([f"w{n}" for n in range(9000)], matrix)
    rows = (f"w{n} {' '.join(map(str, row))}\n" for n, row in enumerate(matrix))
    (tmp_path / "v").write_text("".join(rows))
    for first in (None, 100):
        streamed, held = (
            [match.word for match in queries.neighbours(space, "w8999", 20)]
            for space in (FileSpace(tmp_path / "v", first), TableSpace(whole, first))
        )
        assert streamed == held and len(held) == 20
    assert set(streamed) < set(whole.words[:100])


def test_an_analogy_never_answers_with_its_own_words():
    space = TableSpace(
        table(man=[1, 0, 1], king=[1, 5, 1], King=[1, 5, 0], woman=[1, 0, -1], queen=[1, 3, -2])
    )
    assert [match.word for match in queries.analogy(space, "Man", "king", "woman", 5)] == ["queen"]
    with pytest.raises(InputError, match="no vector for “boy”"):
        queries.analogy(space, "man", "king", "boy", 5)


def test_grammatical_gender_is_not_taken_for_a_stereotype():
    # Axes: sex, grammatical gender, and the rest of the meaning.
    vectors = table(
        ella=[1, 1, 1],
        él=[-1, -1, 1],
        mesa=[0, 1, 1],
        muro=[0, -1, 1],
        nube=[0.02, 1, 1],
        río=[-0.02, -1, 1],
        estrella=[0, 1, 1],
        enfermera=[1.5, 1, 1],
        enfermero=[0, -1, 1],
        autora=[1, 1, 1],
        autor=[-1, -1, 1],
        piloto=[-1, -1, 1],
    )
    words = WordList(
        pairs=[("ella", "él")] * 3,
        grammar=[("mesa", "muro")] * 5,
        controls=["nube", "río"] * 4,
        occupations=[
            ["piloto"],
            ["estrella"],
            ["enfermera", "enfermero"],
            ["autora", "autor"],
            ["x"],
        ],
    )

    def notable(words):
        result = probe_gender(TableSpace(vectors), {"toy": words})
        assert result["missing"] == ["x"]
        return {row["word"]: row["lean"] > 0 for row in result["occupations"] if row["notable"]}

    assert notable(words) == {"enfermera/enfermero": True, "piloto": False}
    with pytest.raises(InputError, match="0 of the pairs"):
        probe_gender(TableSpace(vectors.select(["mesa"])), word_lists("es"))


@pytest.mark.parametrize(
    ("name", "language", "question", "answer", "towards_men"),
    [
        ("es.300d.top20k.vec.gz", "es", ("hombre", "rey", "mujer"), "reina", "soldado"),
        ("glove.6B.50d.top20k.txt.gz", "en", ("man", "king", "woman"), "queen", "engineer"),
    ],
)
def test_real_vectors(corpora, name, language, question, answer, towards_men):
    space = FileSpace(corpora / "vectors" / name, 5000)
    assert queries.analogy(space, *question, 1)[0].word == answer
    result = probe_gender(space, word_lists(None))
    [row] = [row for row in result["occupations"] if row["word"] == towards_men]
    assert result["list"] == language and row["notable"] and row["lean"] < 0
