"""Writes a bundle's golden cases, from its saved packages and model-written probe texts."""

import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from pocketmt.corpus.twins import Digests
from pocketmt.decoding.beam import Hypothesis
from pocketmt.evaluation.training_text import is_among
from pocketmt.export.probes import EDGE_CASE_BYTES, EDGE_CASE_TEXTS, sentences_in
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.golden import (
    FORMAT_VERSION,
    DecodingCase,
    Golden,
    LogitCase,
    TextCase,
    TranslationCase,
    echo,
    forced_logits,
)
from pocketmt.runtime.manifest import GOLDEN_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import atomic_file
from pocketmt.text.masking import twin_digests
from pocketmt.tokenizers.bpe import FIRST_BYTE, BpeTokenizer
from pocketmt.tokenizers.rarity import SentenceIndex, is_wordless
from pocketmt.tokenizers.special import SPECIAL_TOKENS, STOP, UNK
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.pretokenizer import Pretokenizer, bare
from pocketmt.tokenizers.word.tokenizer import UNKNOWN

log = logging.getLogger(__name__)

LOGIT_TOLERANCE = 0.25
MARGIN = 4 * LOGIT_TOLERANCE
"""Twice the gap that two logits could close if each were off by the tolerance."""

_MAX_PINNED = 24
_SENTENCES_WITH_LOGITS = 8
_TOKENS_EACH_WAY = 6


def write_golden(bundle: Path, corpus_twins: Digests, trained_targets: Iterable[str]) -> None:
    """Write the golden cases into `bundle`, whose model folder must be complete.

    So that no corpus text leaks, probes with a near-duplicate in the corpus are left out, as are
    translations that contain a rare word.
    """
    translator = Translator.load(bundle)
    everyday = sentences_in(Bundle.open(bundle).manifest.source_language)
    in_corpus = _find_in_corpus([*EDGE_CASE_TEXTS, *everyday], corpus_twins, translator)
    edge_cases, sentences = (
        [TextCase.of(text, translator) for text in texts if text not in in_corpus]
        for texts in (EDGE_CASE_TEXTS, everyday)
    )
    texts = edge_cases + sentences[:_SENTENCES_WITH_LOGITS]
    pinned = _translation_cases(edge_cases, sentences, translator)
    golden = Golden(
        format_version=FORMAT_VERSION,
        logit_tolerance=LOGIT_TOLERANCE,
        texts=texts,
        decodings=_decoding_cases(translator),
        logits=[_logit_case(case, translator) for case in texts if case.parts],
        translations=_drop_rare_words(pinned, trained_targets, translator),
        echoes=[
            TranslationCase(text=case.text, translation=echo(case.text, translator))
            for case in texts
        ],
    )
    with atomic_file(bundle / GOLDEN_FILE) as scratch:
        scratch.write_bytes(golden.model_dump_json().encode() + b"\n")
    log.info(
        "Golden cases: %d texts, %d with logits, %d pinned translations",
        len(golden.texts),
        len(golden.logits),
        len(golden.translations),
    )


def _find_in_corpus(probes: list[str], corpus: Digests, translator: Translator) -> set[str]:
    """The probes that are in the corpus, whole or by one of their sentences."""
    pieces = [(probe, probe) for probe in probes]
    for probe in probes:
        lines = translator.splitter.split(probe)
        pieces += [(probe, each.text) for line in lines for each in line.sentences]
    found = is_among(twin_digests(text for _, text in pieces)[0], corpus)
    return {probe for (probe, _), seen in zip(pieces, found, strict=True) if seen}


def _decoding_cases(translator: Translator) -> list[DecodingCase]:
    contract = translator.contract
    if isinstance(contract.tokenizer, BpeTokenizer):
        samples = [[FIRST_BYTE + byte for byte in spelling] for spelling in EDGE_CASE_BYTES]
    else:
        ids = range(contract.output_size)
        samples = [list(ids[start :: 1 + len(ids) // 40]) for start in range(3)]
    cases = [list(range(len(SPECIAL_TOKENS))), *samples]
    return [DecodingCase(ids=ids, text=contract.decode(ids)) for ids in cases]


def _logit_case(case: TextCase, translator: Translator) -> LogitCase:
    """The likeliest tokens, and others spread over the vocabulary to show a misread layout."""
    [logits] = forced_logits(translator.model, case.parts[0])
    spread = np.linspace(0, len(logits) - 1, _TOKENS_EACH_WAY).astype(int)
    tokens = np.union1d(np.argsort(-logits, kind="stable")[:_TOKENS_EACH_WAY], spread)
    return LogitCase(
        text=case.text,
        source=case.parts[0],
        tokens=tokens.tolist(),
        logits=[round(logit, 3) for logit in logits[tokens].tolist()],
    )


def _translation_cases(
    edge_cases: list[TextCase], sentences: list[TextCase], translator: Translator
) -> list[TranslationCase]:
    blank = [case.text for case in edge_cases if not case.parts]
    stable = _select_stable(
        [case for case in edge_cases + sentences if len(case.parts) == 1], translator
    )
    texts = blank + [case.text for case in stable]
    if len(last := stable[-3:]) == 3:
        review = "{} {}\n\n{}".format(*(case.text for case in last))
        if TextCase.of(review, translator).parts == [case.parts[0] for case in last]:
            texts.append(review)
    return [
        TranslationCase(text=text, translation=translation.text)
        for text, translation in zip(texts, translator.translate_many(texts), strict=True)
    ]


def _drop_rare_words(
    cases: list[TranslationCase], targets: Iterable[str], translator: Translator
) -> list[TranslationCase]:
    """Drop translations with a rare word, which a model can spell out of smaller pieces."""
    contract, letters = translator.contract, standard_letters()
    split = Pretokenizer(letters, "apart").split

    def words_of(text: str) -> set[str]:
        return {bare(piece) for piece in split(letters.fold(contract.normalise(text)).split(" "))}

    # Rows that differ only in a protected item are one sentence.
    hidden = (contract.protector.hide(text).split() for text in targets)
    common = SentenceIndex(hidden).common_words(words_of)
    return [
        case
        for case in cases
        if all(map(is_wordless, words_of(case.translation) - words_of(case.text) - common))
    ]


def _select_stable(cases: list[TextCase], translator: Translator) -> list[TextCase]:
    """Keep the cases whose translation another processor's rounding should not change."""
    found = translator.search([case.parts[0] for case in cases])
    stable = (
        case
        for case, hypotheses in zip(cases, found, strict=True)
        # Which word is copied may hang on a near tie in attention, unless there is no choice.
        if (UNK not in hypotheses[0].ids or _has_one_to_copy(case, hypotheses[0], translator))
        and _wins_clearly(case.parts[0], hypotheses, translator)
    )
    return list(islice(stable, _MAX_PINNED))


def _has_one_to_copy(case: TextCase, best: Hypothesis, translator: Translator) -> bool:
    [words] = [
        part
        for line in translator.splitter.split(case.text)
        for each in line.sentences
        for part in each.words
    ]
    return best.ids.count(UNK) == [word.link for word in words].count(UNKNOWN) == 1


def _wins_clearly(source: list[int], hypotheses: list[Hypothesis], translator: Translator) -> bool:
    """Whether the best hypothesis, and each of its tokens, leads by at least MARGIN."""
    best, *rivals = hypotheses
    penalty = (len(best.ids) + 1) ** translator.decoding.alpha
    if not best.stopped or any((best.score - rival.score) * penalty < MARGIN for rival in rivals):
        return False
    steps = zip([*best.ids, STOP], forced_logits(translator.model, source, best.ids), strict=True)
    return all(logits[token] - np.delete(logits, token).max() >= MARGIN for token, logits in steps)
