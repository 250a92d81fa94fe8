import re
import shutil

import numpy as np
import pytest

from pocketmt.export.golden import LOGIT_TOLERANCE, write_golden
from pocketmt.runtime.golden import Golden, check_golden
from pocketmt.runtime.manifest import GOLDEN_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table
from pocketmt.text.masking import twin_digests


class Noisy:
    """Another processor's arithmetic: each logit is off by `size`, one way or the other."""

    def __init__(self, model, size):
        self.model, self.size, self.rng = model, size, np.random.default_rng(0)
        self.max_length, self.encode = model.max_length, model.encode

    def step(self, *arguments):
        logits, state, _ = self.model.step(*arguments)
        return logits + self.rng.choice([-self.size, self.size], logits.shape), state, None


def noisy(bundle, size):
    exact = Translator.load(bundle)
    return Translator(Noisy(exact.model, size), exact.contract, exact.decoding)


def read(bundle):
    return Golden.model_validate_json((bundle / GOLDEN_FILE).read_bytes())


@pytest.fixture
def bundle(tiny_bundle, tmp_path):
    return shutil.copytree(tiny_bundle, tmp_path / "bundle")


def test_pinned_translations_survive_noise_within_the_tolerance(tiny_bundle):
    assert sum(bool(case.text.strip()) for case in read(tiny_bundle).translations) >= 5
    translator = noisy(tiny_bundle, 0.95 * LOGIT_TOLERANCE)
    for _ in range(5):
        assert check_golden(tiny_bundle, translator) == []


def test_a_model_that_is_further_off_fails(tiny_bundle):
    problems = check_golden(tiny_bundle, noisy(tiny_bundle, 1.1 * LOGIT_TOLERANCE))
    assert any("first logits" in problem for problem in problems)


def test_each_kind_of_case_can_fail(bundle):
    golden = read(bundle)
    golden.texts[2].ids.pop()
    golden.decodings[1].text += "x"
    golden.echoes[2].translation = golden.echoes[2].translation.removesuffix(".")
    golden.logits[0].logits[0] += 1
    golden.translations[-1].translation += "x"
    (bundle / GOLDEN_FILE).write_text(golden.model_dump_json(), "utf-8")
    assert len(check_golden(bundle, Translator.load(bundle))) == 5


def test_a_file_cut_short_is_named(bundle):
    (bundle / GOLDEN_FILE).write_bytes((bundle / GOLDEN_FILE).read_bytes()[:100])
    [problem] = check_golden(bundle, Translator.load(bundle))
    assert GOLDEN_FILE in problem


def test_no_text_of_the_corpus_goes_in(bundle):
    pinned = read(bundle).translations[-2].text
    corpus = [pinned.upper().rstrip(".?"), "¿Quién lo habrá escrito?"]
    assert corpus[1] in (bundle / GOLDEN_FILE).read_text("utf-8")
    write_golden(bundle, twin_digests(corpus).ravel(), [])
    content = (bundle / GOLDEN_FILE).read_text("utf-8")
    assert pinned not in content
    assert corpus[1] not in content
    assert check_golden(bundle, Translator.load(bundle)) == []


def test_no_pinned_translation_holds_a_word_that_few_targets_do(bundle, tiny_model):
    def pinned():
        return {case.translation for case in read(bundle).translations}

    before = pinned()
    word = max((word for text in before for word in re.findall("[a-z]+", text)), key=len)
    targets = read_table(tiny_model.train).target
    holds = targets.str.lower().str.contains(rf"\b{word}\b")
    write_golden(
        bundle, twin_digests(["Zzz"])[0], [*targets[~holds], *targets[holds].head(4).tolist() * 10]
    )
    assert pinned() and not any(re.search(rf"\b{word}\b", text) for text in pinned())
