"""Whatever the model writes, every item stands once and markup stays balanced."""

import re
from collections import Counter

import numpy as np
import pytest

from pocketmt.config.release import DecodingSettings
from pocketmt.runtime.translator import Translator
from tests.text.strings import marked_up

SYNTAX = re.compile(r"</?\w[^<>]*>|\[|\]\(/a\)|\{n, plural, one \{|\} other \{|[{}«»→★\n]")
CLOSERS = {"</b>": "<b>", "</i>": "<i>", "</p>": "<p>", "</a>": "<a ", "](/a)": "["}


class Babbler:
    """Writes random tokens, with a liking for marks and for stopping.

    Each hypothesis carries its own seed, because search runs its batches in threads.
    """

    max_length = 24

    def __init__(self, contract, seed=0):
        self.seed, self.size = seed, contract.output_size
        self.liked = [3, *contract.mark_ids.values()]

    def encode(self, source_ids):
        seeds = [np.random.default_rng([self.seed, *row]).integers(2**24) for row in source_ids]
        return {}, {"seed": np.float32(seeds)}

    def step(self, tokens, position, state, memory):
        rngs = [
            np.random.default_rng([int(a), b]) for a, b in zip(state["seed"], tokens, strict=True)
        ]
        logits = np.float32([rng.normal(size=self.size) for rng in rngs])
        logits[:, self.liked] += 1.5
        return logits, {"seed": np.float32([rng.integers(2**24) for rng in rngs])}, None


def is_balanced(text):
    opened = []
    for tag in re.findall(r"</?\w[^<>]*>|\[|\]\(/a\)", text):
        if tag not in CLOSERS:
            opened.append(tag)
        elif not (opened and opened.pop().startswith(CLOSERS[tag])):
            return False
    return not opened


@pytest.mark.parametrize("model", ["trained", "babbling"])
def test_items_stand_once_and_markup_stays_balanced(tiny_bundle, model):
    translator = Translator.load(tiny_bundle, beam=2)
    if model == "babbling":
        contract = translator.contract
        translator = Translator(Babbler(contract), contract, DecodingSettings(beam=2))
    cases = marked_up(150)
    assert max(len(items) for _, items in cases) > 8
    results = translator.translate_many(text for text, _ in cases)
    for (text, items), result in zip(cases, results, strict=True):
        counts = [len(re.findall(rf"(?<!\d){re.escape(x)}(?!\d)", result.text)) for x in items]
        assert counts == [1] * len(items), (text, result.text)
        assert Counter(SYNTAX.findall(result.text)) == Counter(SYNTAX.findall(text))
        assert is_balanced(result.text), (text, result.text)


@pytest.mark.parametrize("digit", ["3", "٣", "३"])
def test_a_digit_that_the_model_writes_never_joins_a_number(tiny_bundle, digit):
    translator = Translator.load(tiny_bundle)
    [line] = translator.splitter.split("son 703 las que hay")
    [sentence] = line.sentences
    finished = translator.assembler.finish(sentence, [digit + sentence.marks[0] + digit])
    assert finished.text == f"{digit} 703 {digit}"
