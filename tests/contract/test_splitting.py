import re

import pytest

from pocketmt.config.model import TextSettings
from pocketmt.contract.assembly import Assembler
from pocketmt.contract.splitting import Splitter
from pocketmt.vocabulary.learning import learn_contract
from tests.text.strings import random_strings


@pytest.mark.parametrize(
    "sentences",
    [
        ["Hola.", "¿Qué tal?", "¡Bien!"],
        ["El Sr. Gil y la DRA. Paz (p. ej. hoy) le dieron un 3.5.", "Yo no."],
        ["No.", "Lo escribió J. K. Soto."],
        ["Dudé... y volví.", "Dudé…", "Luego no."],
        ["Dijo «¡basta!» y se fue.", '"Vete."', "Se fue."],
        ["hola.", "que tal?", "bien"],
        ["... Y entra en example.com/a?b=1 ya."],
    ],
)
def test_sentences_between_spaces(contract, sentences):
    assert Splitter(contract, 64).sentences(" ".join(sentences)) == sentences


def test_chinese_stops_need_no_space_and_take_none(contract):
    splitter, sentences = Splitter(contract, 64), ["很好。", "他说「真的！？」", "是3.5分"]
    assert splitter.sentences("".join(sentences)) == sentences
    assert Assembler(contract).join(sentences) == "".join(sentences)
    assert Assembler(contract).join(["我喜欢", "这部电影", "OK"]) == "我喜欢这部电影 OK"
    assert Assembler(contract).join(["Good.", "", "Yes."]) == "Good. Yes."


def test_abbreviations_are_learned_but_not_words_that_end_sentences():
    sources = ["Vive en la ul. Długa.", "Sí. Ven.", "Dijo que sí.", "Sí, claro."] * 4
    splitter = Splitter(learn_contract(sources, sources, TextSettings(), min_sentences=1), 64)
    assert splitter.sentences("Sí. En la ul. Nowa.") == ["Sí.", "En la ul. Nowa."]


@pytest.mark.parametrize("max_length", [8, 9, 32])
def test_parts_fit_and_lose_nothing(contract, max_length):
    splitter = Splitter(contract, max_length)

    for text in random_strings(1000):
        for each in (each for line in splitter.split(text) for each in line.sentences):
            assert all(0 < len(part) < max_length for part in each.parts)
            if each.parts and not each.is_all_caps:
                spelt = "".join(map(contract.tokenizer.decode, each.parts))
                # A stop that was taken off is the only thing that may be missing.
                given = contract.protector.plain_quotes(contract.normalise(each.hidden))
                assert re.sub("[. ]", "", spelt) == re.sub("[. ]", "", given)


@pytest.mark.parametrize(
    ("clause", "ending"),
    [("la película es muy larga, ", ","), ("很长，", "，"), ("película ", "película")],
)
def test_a_long_sentence_is_cut_at_a_pause_or_else_a_space(clause, ending):
    contract = learn_contract(
        [clause] * 2, ["b" * len(clause)] * 2, TextSettings(), min_sentences=1
    )
    [line] = Splitter(contract, 32).split(clause * 40)
    [sentence] = line.sentences
    assert len(sentence.parts) > 1
    assert all(contract.decode(part).endswith(ending) for part in sentence.parts[:-1])


def test_parts_are_even_so_that_no_word_is_left_alone(contract):
    splitter = Splitter(contract, 64)
    [line] = splitter.split("película " * (splitter.limit + 1))
    first, second = line.sentences[0].parts
    assert abs(len(first) - len(second)) <= 1


def test_a_wordier_target_language_gets_shorter_parts():
    even = learn_contract(["a b"], ["a b"], TextSettings())
    wordy = learn_contract(["a b"], ["a b a b"], TextSettings())
    assert (Splitter(even, 64).limit, Splitter(wordy, 64).limit) == (50, 25)


def test_words_are_cut_at_a_pause_and_each_part_keeps_its_own_words(words):
    [line] = Splitter(words, 16).split("la película de Xiomara, " * 4 + "la de Ximena")
    [sentence] = line.sentences
    assert [[word.id for word in part] for part in sentence.words] == sentence.parts
    assert [part[-1].piece for part in sentence.words] == [", ", ", ", " Ximena "]
