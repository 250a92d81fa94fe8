import pytest
import sacrebleu

from pocketmt.ablation.verdict import choose_cleaning, judge
from pocketmt.corpus.tables import SPLIT
from pocketmt.errors import InputError
from pocketmt.evaluation.metrics import Difference, chrf_difference, score_corpus
from pocketmt.evaluation.translations import TRANSLATIONS
from pocketmt.store import read_table, write_table
from pocketmt.text.stemming import text_stemmer
from tests.commands import starter_pairs

SOURCES, REFERENCES = map(list, zip(*starter_pairs(200), strict=True))


def spoiled(every):
    return [text if index % every else "Zzz" for index, text in enumerate(REFERENCES)]


def test_scores_are_sacrebleus_cased_with_signatures_and_intervals():
    hypotheses = [text.replace("The", "the") for text in spoiled(4)]
    scores = score_corpus(hypotheses, REFERENCES, "en")
    assert scores["bleu"] == round(sacrebleu.corpus_bleu(hypotheses, [REFERENCES]).score, 2)
    assert scores["chrf"] == round(sacrebleu.corpus_chrf(hypotheses, [REFERENCES]).score, 2)
    assert "case:mixed" in scores["bleu_signature"] and "nc:6" in scores["chrf_signature"]
    low, high = scores["chrf_interval"]
    assert low < scores["chrf"] < high < low + 20


def test_bleu_sees_words_in_text_without_spaces():
    assert score_corpus(["我很喜欢这部电影。"], ["我很喜欢那部电影。"], "zh")["bleu"] > 40


def test_the_bootstrap_is_paired():
    assert chrf_difference(spoiled(2), spoiled(2), REFERENCES) == Difference(0, 0, 0)
    gain = chrf_difference(spoiled(4), spoiled(2), REFERENCES)
    assert 0 < gain.low < gain.value < gain.high


@pytest.mark.parametrize(
    ("gain", "verdict"),
    [
        ((2, 0.5, 3), "helps"),
        ((2, -0.1, 4), "no evidence"),
        ((0.6, 0.2, 1), "no evidence"),
        ((-2, -3, -1), "hurts"),
    ],
)
def test_a_step_must_beat_both_sentence_noise_and_seed_noise(gain, verdict):
    assert judge(Difference(*gain), min_gain=1) == verdict


def test_the_best_releasable_step_is_passed_on(tmp_path):
    pairs = {"id": range(200), "source": SOURCES, "target": REFERENCES}
    write_table(tmp_path / "in", pairs | {"flags": [["markup"]] * 30 + [[]] * 170}, SPLIT)
    arms = {"baseline": 2, "lowercase": 3, "drop_flagged": 6, "stem": 50, "strip_accents": 1}
    for name, every in arms.items():
        translated = {"translation": spoiled(every), "score": [0] * 200}
        write_table(tmp_path / name, pairs | translated, TRANSLATIONS)
    tables = {name: tmp_path / name for name in arms}
    summary = choose_cleaning(tmp_path / "in", tables, ["normalise_quotes"], 1, "es", tmp_path)

    verdicts = [arm["verdict"] for arm in summary["arms"]]
    assert verdicts == ["baseline", "helps", "helps", "helps", "hurts"]
    assert summary["chosen"] == ["normalise_quotes", "drop_flagged"]
    assert summary["rewrites"] == ["normalise_quotes"]
    assert summary["arms"][2]["rows_touched"] == 30
    assert read_table(tmp_path / "train.parquet").source.tolist() == SOURCES[30:]


def test_stems():
    assert text_stemmer("es-MX")("Las películas aburridas.") == "las pelicul aburr ."
    with pytest.raises(InputError, match="no stemmer for Chinese"):
        text_stemmer("zh")
