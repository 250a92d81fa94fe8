"""No word that few sentences hold goes into a text contract."""

import random
import string

import pandas as pd
import pytest

from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.tokenizers.rarity import MIN_SENTENCES, SentenceIndex
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.stage import tokenize

NAME = "Wojtkiewicz"
FEW = MIN_SENTENCES - 1
PLAIN = list(zip(sentences_in("es"), sentences_in("en") * 3, strict=False))


def about(name, count):
    return [(f"{name}: {source}", f"{name}: {target}") for source, target in PLAIN[:count]]


def learned(pairs, tokenizer="bpe", rewrites=(), **aids):
    """By the vocabulary stage's own steps, with nearly every row augmented."""
    rows = pd.DataFrame([*PLAIN, *pairs], columns=["source", "target"])
    rows = rows.assign(id=rows.index[::-1])
    augmentation = AugmentationSettings(typos=0.9, capitals=0.5, phone=0.3, names=0)
    settings = TextSettings(tokenizer=tokenizer, max_length=512)
    return tokenize(rows, rewrites, settings, augmentation, WordResources("es", **aids)).contract


def stored(contract):
    return contract.rules.model_dump_json().lower()


@pytest.mark.parametrize("tokenizer", ["bpe", "word"])
@pytest.mark.parametrize(
    "pairs",
    [
        about(NAME, FEW),
        [(f"{NAME} " * 30, f"{NAME} " * 30)],
        about(NAME, 1) * 50,
        [(f"Es {NAME}{'!' * n}", f"It is {' ' * n}{NAME}") for n in range(20)],
        [(f"Pedido {n} de {NAME}", f"Order {n} of {NAME}") for n in range(1000, 1020)],
    ],
    ids=["few rows", "one row", "duplicates", "punctuation", "protected items"],
)
def test_no_long_part_of_a_rare_name_is_stored(pairs, tokenizer):
    content = stored(learned(pairs, tokenizer))
    assert not [at for at in range(len(NAME) - 3) if NAME.lower()[at : at + 4] in content]


@pytest.mark.parametrize("tokenizer", ["bpe", "word"])
@pytest.mark.parametrize("rewrites", [(), ["lowercase"]])
def test_a_word_that_enough_sentences_hold_is_a_token(tokenizer, rewrites):
    assert NAME.lower() in stored(learned(about(NAME, MIN_SENTENCES), tokenizer, rewrites))


@pytest.mark.parametrize("tokenizer", ["bpe", "char", "word"])
def test_a_character_that_is_a_word_counts_as_one(tokenizer):
    tokens = learned(about("龘", FEW) * 9 + about("猫", MIN_SENTENCES), tokenizer).tokens
    assert "猫" in tokens and "龘" not in "".join(tokens)


@pytest.mark.parametrize("tokenizer", ["bpe", "word"])
def test_a_common_word_does_not_vouch_for_a_name_that_is_spelt_like_it(tokenizer):
    tokens = learned([("Vi a Película ayer.", "I saw her.")] * 30, tokenizer).tokens
    assert {"película", "Película"} & {token.lstrip("▁") for token in tokens} == {"película"}


def test_a_word_that_the_vector_file_lists_may_be_rare():
    contract = learned(about("zorzal", 2), "word", source_listed=["zorzal"])
    assert "zorzal" in contract.rules.tokenizer.source_words


@pytest.mark.parametrize(("count", "is_stored"), [(FEW, False), (MIN_SENTENCES, True)])
def test_abbreviations_and_endings(count, is_stored):
    pairs = about("wojtk. cantábamos bailábamos saltábamos", count) * 3
    rules = learned(pairs, "word").rules
    assert ("Wojtk." in rules.sentences.abbreviations) == is_stored
    assert "Sra." in rules.sentences.abbreviations
    assert (
        any("bamos" in old for link in rules.tokenizer.links for old, _ in link.endings)
        == is_stored
    )


def test_any_text_is_still_spelt_when_every_piece_is_rare():
    contract = learn_contract([NAME], [NAME], TextSettings())
    assert contract.decode(*contract.encode_targets([f"{NAME} ve"])) == f"{NAME} ve"


def test_the_index_counts_as_a_plain_search_does():
    rng = random.Random(0)

    def word(longest):
        return "".join(rng.choices(string.ascii_lowercase[:6], k=rng.randint(1, longest)))

    sentences = [[word(4) for _ in range(3)] for _ in range(150)] * 2
    parts = {rng.choice(["", " "]) + word(4) for _ in range(300)}

    def is_common(holds):
        return len({"".join(each) for each in sentences if holds(each)}) >= MIN_SENTENCES

    index = SentenceIndex(sentences)
    expected = {part for part in parts if is_common(lambda s, p=part: p in " " + " ".join(s))}
    assert set() < index.common_parts(parts) == expected < parts
    words = {each for sentence in sentences for each in sentence}
    expected = {each for each in words if is_common(lambda s, w=each: w in s)}
    assert set() < index.common_words(lambda chunk: [chunk]) == expected < words
