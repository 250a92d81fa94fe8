import random

import pytest

from pocketmt.config.model import TextSettings
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.paragraphs import ParagraphSplitter
from tests.vocabulary.helpers import SENTENCES, joined

A, B, C, D = SENTENCES


@pytest.fixture(scope="module")
def contract():
    return learn_contract(["a."], ["a."], TextSettings(tokenizer="byte"))


@pytest.fixture(scope="module")
def split(contract):
    return ParagraphSplitter(contract, 0.95).split


def test_as_many_sentences_on_each_side_are_paired_in_order(split):
    assert split(*joined(SENTENCES)) == SENTENCES


def test_two_sentences_that_were_translated_as_one_stay_together(split):
    both = (f"{B[0]} {C[0]}", f"{B[1][:-1]}, and t{C[1][1:]}")
    assert split(*joined([A, both, D])) == [A, both, D]


def test_equal_counts_do_not_pair_sentences_that_are_out_of_step(split):
    first = (f"{A[0]} {B[0]}", f"{A[1][:-1]}; t{B[1][1:]}")
    second = (f"{C[0][:-1]}; n{D[0][1:]}", f"{C[1]} {D[1]}")
    assert split(*joined([first, second])) in ([first, second], [joined([first, second])])


def test_a_row_with_a_sentence_on_one_side_only_stays_whole(split):
    row = (joined([A, B, D])[0], joined([A, D])[1])
    assert split(*row) == [row]


def test_sentences_in_another_order_are_not_paired(split):
    row = (
        "Marta vive en una casa grande. Pedro trabaja en un banco.",
        "Pedro works at a small bank. Marta lives in a big house.",
    )
    assert split(*row) == [row]


@pytest.mark.parametrize(
    "first",
    [
        ("Vino el Sr. Ruiz a la casa del lago.", "Mr. Ruiz came to the house on the lake."),
        ("1. Abra la puerta de la casa del lago.", "1. Open the door of the house on the lake."),
        ("Trajo peras, uvas, etc. para toda la casa.", "He got pears, figs, etc. for the house."),
    ],
)
def test_a_stop_that_ends_no_sentence_is_no_cut(split, first):
    assert split(*joined([first, B])) == [first, B]


def test_a_script_with_fewer_characters_and_no_spaces(contract):
    pairs = [
        ("早班火车因为下雪晚点了很久。", A[1]),
        ("村里没有人记得有哪个冬天像今年这么长、这么冷。", D[1]),
    ]
    sources, targets = zip(*pairs, strict=True)
    assert ParagraphSplitter(contract, 3.4).split("".join(sources), " ".join(targets)) == pairs


def test_the_parts_always_hold_the_whole_text_in_order(contract, split):
    chance, splits = random.Random(0), 0
    words = ["Sol", "mar.", "¿Qué?", "12.", "...", "«Sí.»", "Sr.", "。", "\n", "\u0301", "ayer"]
    for _ in range(300):
        source = " ".join(chance.choices(words, k=chance.randint(1, 25)))
        row = (source, source if chance.random() < 0.5 else " ".join(chance.choices(words, k=12)))
        parts = split(*row)
        splits += len(parts) > 1
        for whole, pieces in zip(row, zip(*parts, strict=True), strict=True):
            assert all(pieces)
            assert "".join(contract.normalise(" ".join(pieces)).split()) == "".join(
                contract.normalise(whole).split()
            )
    assert splits > 30


def test_lines_without_stops_are_paired_unless_they_are_only_wrapped(split):
    lines = [(source[:-1], target[:-1]) for source, target in SENTENCES]
    assert split(*("\r\n\r\n".join(side) for side in zip(*lines, strict=True))) == lines
    wrapped = ("El tren sale a las\nnueve de la mañana", "The train leaves at nine\nin the morning")
    assert split(*wrapped) == [wrapped]
