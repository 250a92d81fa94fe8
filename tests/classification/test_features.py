import numpy as np
import pytest

from pocketmt.classification import features
from pocketmt.classification.feature_selection import select_top_words
from pocketmt.cleaning.tokenized import Tokenized
from pocketmt.errors import InputError


def counted(*texts):
    tokenized = Tokenized.at_whitespace(texts)
    return features.word_counts(tokenized), tokenized


def test_word_pairs_tell_apart_what_counts_cannot():
    counts, texts = counted("cats chase mice", "", "mice chase cats")
    assert counts.toarray().tolist() == [[1, 1, 1], [0, 0, 0], [1, 1, 1]]
    pairs = features.bigram_counts(texts).toarray()
    assert pairs.tolist() == [[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("recipe", "weights", "first_row"),
    [
        ("scikit-learn", [1, 1.6931, 1.6931, 1.6931], [0.5085, 0.861, 0, 0]),
        ("textbook", [0, 1.0986, 1.0986, 1.0986], [0, 1, 0, 0]),
    ],
)
def test_tf_idf(recipe, weights, first_row):
    counts, texts = counted("film superb", "dull film", "film fine")
    assert texts.vocabulary[0] == "film"
    assert features.idf_weights(counts, recipe) == pytest.approx(weights, abs=1e-4)
    training, _ = features.tf_idf(features.seen_in_training(counts), recipe)([0, 1, 2], [0])
    assert training.toarray()[0] == pytest.approx(first_row, abs=1e-4)


@pytest.mark.parametrize("kind", ["counts", "pairs", "tf-idf", "vectors", "top words"])
def test_test_rows_have_no_part_in_what_is_learnt(kind):
    def training_matrix(*test_texts):
        counts, texts = counted("a good film", "a good plot", "a dull film", *test_texts)
        split = {
            "counts": features.seen_in_training(counts),
            "pairs": features.with_bigrams(counts, texts),
            "tf-idf": features.tf_idf(features.seen_in_training(counts), "textbook"),
            "vectors": features.averaged_vectors(counts, texts, None),
            "top words": select_top_words(counts, np.array([0, 0, 1, 1, 1]), 1),
        }[kind]
        matrix, _ = split(np.arange(3), np.array([3, 4]))
        return matrix if kind == "vectors" else matrix.toarray()

    assert np.array_equal(
        training_matrix("a", "film"), training_matrix("dull film new", "plot new")
    )


def test_vectors_from_a_file_reach_words_that_training_lacks(tmp_path):
    (tmp_path / "v.txt").write_text("good 1 0\nsuperb 2 0\nbad 0 1\n")
    counts, texts = counted("good", "bad", "Superb film")
    training, testing = features.averaged_vectors(counts, texts, tmp_path / "v.txt")([0, 1], [2])
    assert testing[0].tolist() == training[0].tolist() == [1, -1]
    with pytest.raises(InputError, match="has no word of these texts"):
        features.averaged_vectors(*counted("bueno"), tmp_path / "v.txt")
