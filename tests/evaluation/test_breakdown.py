import pandas as pd
import pytest
import sacrebleu

from pocketmt.evaluation.breakdown import (
    best_and_worst,
    breakdown,
    by_corpus,
    with_several_references,
)
from pocketmt.evaluation.metrics import score_corpus
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table

ROWS = pd.DataFrame(
    [
        (7, "Me gusta el té verde.", "I am fond of green tea.", "I like green tea a lot."),
        (8, "Me gusta el té verde.", "I like green tea a lot.", "I like green tea a lot."),
        (9, "El tren sale a las ocho.", "The train leaves at eight.", "The bus leaves at eight."),
        (3, "Ven.", "Come here.", "Zzz"),
    ],
    columns=["id", "source", "target", "translation"],
)


def test_several_references_count_each_source_once_as_sacrebleu_would():
    scores = with_several_references(ROWS, "en")
    translations = ROWS.translation[1:].tolist()
    streams = [ROWS.target[[0, 2, 3]].tolist(), [ROWS.target[1], None, None]]
    assert scores["bleu"] == round(sacrebleu.corpus_bleu(translations, streams).score, 2)
    assert scores["chrf"] == round(sacrebleu.corpus_chrf(translations, streams).score, 2)
    assert (scores["sentences"], scores["with_several"], scores["exact_match"]) == (3, 1, 0.3333)
    assert (
        score_corpus(ROWS.translation.tolist(), ROWS.target.tolist(), "en")["exact_match"] == 0.25
    )
    assert with_several_references(ROWS[1:], "en") is None


@pytest.mark.parametrize(
    ("files", "names"),
    [(["/a/x.tsv", "/a/y.tsv"], ["x.tsv", "y.tsv"]), (["/a/x", "/b/x"], ["/a/x", "/b/x"])],
)
def test_each_corpus_is_scored_on_its_own_rows(files, names):
    origins = pd.DataFrame({"id": range(10), "file": [files[1]] * 5 + [files[0]] * 5})
    scores = by_corpus(ROWS, origins, "en")
    assert list(scores) == names
    assert scores[names[0]] == score_corpus(
        ROWS.translation[:3].tolist(), ROWS.target[:3].tolist(), "en"
    )
    assert by_corpus(ROWS[:3], origins, "en") == {}


def test_groups_cover_every_sentence_once(tiny_bundle, tiny_model):
    contract, rows = Translator.load(tiny_bundle).contract, read_table(tiny_model.train)[:40]
    rows.loc[:4, "source"] += " þorn"
    rows.loc[5:6, "source"] += " zorrotea"
    rows.loc[7, "source"] += " www.example.com"
    trained = tiny_model.trained.words()
    found = breakdown(rows.assign(translation=rows.target), contract, "en", trained)
    assert sum(each["sentences"] for each in found["by_length"].values()) == 40
    assert len(found["by_length"]) > 2
    assert found["by_unknown_words"]["an unknown word"]["sentences"] == 7

    unspaced = ROWS.assign(source=["我喜欢绿茶。", "我喜欢绿茶。", "火车八点钟出发。", "来。"])
    lengths = breakdown(unspaced, contract, "en")["by_length"]
    assert list(lengths) == ["2 characters", "3–6 characters", "7–8 characters"]


def test_a_translation_that_matches_another_reference_is_not_among_the_worst():
    found = best_and_worst(ROWS)
    assert (found["best"][0]["target"], found["best"][0]["chrf"]) == (ROWS.target[1], 100)
    assert [each["target"] for each in found["worst"]] == [ROWS.target[2], ROWS.target[1]]
