import pytest
import sacrebleu

from pocketmt.evaluation.metrics import Difference, chrf_difference, score_corpus
from tests.commands import starter_pairs

REFERENCES = [target for _, target in starter_pairs(200)]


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


@pytest.mark.parametrize(
    ("language", "reference", "tokenizer"),
    [
        ("zh", "我很喜欢这部电影。", "zh"),
        ("yue", "我好鍾意呢套戲呀。", "zh"),
        ("ja", "私はこの映画が大好きです。", "char"),
        ("ko", "나는 이 영화를 정말 좋아합니다.", "char"),
        ("my", "ဒီရုပ်ရှင်ကိုကျွန်တော်ကြိုက်တယ်။", "char"),
        ("bo", "ང་གློག་བརྙན་འདི་ལ་དགའ་པོ་ཡོད།", "char"),
        ("th", "ฉันชอบหนังเรื่องนี้มาก", "char"),
        ("km", "ខ្ញុំចូលចិត្តរឿងនេះណាស់", "char"),
        ("lo", "ຂ້ອຍມັກຮູບເງົາເລື່ອງນີ້", "char"),
        ("zh-Latn", "wo hen xi huan zhe bu dian ying", "13a"),
        ("hi", "मुझे यह फ़िल्म बहुत पसंद है ।", "13a"),
    ],
)
def test_bleu_finds_the_words_of_each_script_under_any_tag(language, reference, tokenizer):
    for tag in (language, "tgt"):
        scores = score_corpus([reference[:-2], "OK"], [reference, "OK"], tag)
        assert f"tok:{tokenizer}|" in scores["bleu_signature"]
        assert 60 < scores["bleu"] < 100


def test_a_quoted_word_and_the_models_output_do_not_choose_the_tokenizer():
    references = [*REFERENCES[:9], "It is called 寿司 or すし."]
    assert "tok:13a" in score_corpus(["すし"] * 10, references, "en")["bleu_signature"]


def test_japanese_in_kanji_alone_is_still_japanese():
    assert "tok:char" in score_corpus(["設定"], ["設定"], "ja-JP")["bleu_signature"]


def test_the_bootstrap_is_paired():
    assert chrf_difference(spoiled(2), spoiled(2), REFERENCES) == Difference(0, 0, 0)
    gain = chrf_difference(spoiled(4), spoiled(2), REFERENCES)
    assert 0 < gain.low < gain.value < gain.high
