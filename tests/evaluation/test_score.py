import pandas as pd
import pytest

from pocketmt.errors import CheckFailed
from pocketmt.evaluation.score import score
from pocketmt.evaluation.training_text import TrainingText, index_training_text, mostly_seen, unseen
from pocketmt.storage.files import read_table, write_table
from pocketmt.text.masking import twin_digests
from pocketmt.vocabulary.tables import PARTS


@pytest.fixture
def score_after_splitting(tiny_model, tiny_bundle, tmp_path):
    """Score dev, as if these rows had been split off long training rows."""

    def run(parts):
        write_table(tmp_path / "parts", parts, PARTS)
        index_training_text(tiny_model.train, tmp_path / "parts", tmp_path)
        trained, dev = TrainingText([tmp_path]), tiny_model.dev
        return trained, score(tiny_bundle, trained, dev, dev, ("es", "en"), tmp_path)

    return run


def test_a_sentence_split_off_a_training_row_is_not_scored(
    score_after_splitting, tiny_model, tmp_path
):
    dev = read_table(tiny_model.dev)
    parts = pd.DataFrame({"id": [0], "source": [dev.source[3].upper()], "target": ["Other."]})
    trained, result = score_after_splitting(parts)
    for name in ("dev", "test"):
        scored = read_table(tmp_path / f"{name}.parquet")
        assert scored.source.tolist() == dev.source.drop(3).tolist()
        assert result["metrics"][name]["sentences"] == len(dev) - 1
    # Named sets and the gate leave it out too.
    assert unseen(parts, trained.twins()).empty


def test_a_set_made_only_of_such_sentences_is_refused(score_after_splitting, tiny_model):
    with pytest.raises(CheckFailed, match="Every dev row is part of a longer row"):
        score_after_splitting(read_table(tiny_model.dev))


def test_a_paragraph_made_mostly_of_training_sentences_counts_as_seen():
    known, new = "El tren sale a las nueve de la mañana.", "Nadie sabe dónde vive."
    trained = twin_digests([known.upper(), "Gracias."]).ravel()
    paragraphs = [[known, new], [known, new, new], ["Gracias.", "Gracias."], [new], []]
    assert mostly_seen(paragraphs, trained).tolist() == [True, False, False, False, False]
    assert mostly_seen([[new]], trained).tolist() == [False]
