"""Golden cases: what a bundle gave when it was made. Its Swift tests check the same file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pocketmt.decoding.stepper import Stepper
from pocketmt.runtime.manifest import GOLDEN_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json, require_format
from pocketmt.tokenizers.special import START, STOP

FORMAT_VERSION = 1


class TextCase(BaseModel):
    text: str
    ids: list[int]
    decoded: str
    parts: list[list[int]]
    """The ids that the encoder is given, after splitting."""

    @classmethod
    def of(cls, text: str, translator: Translator) -> "TextCase":
        [ids] = translator.contract.encode_sources([text])
        lines = translator.splitter.split(text)
        parts = [part for line in lines for each in line.sentences for part in each.parts]
        return cls(text=text, ids=ids, decoded=translator.contract.decode(ids), parts=parts)


class DecodingCase(BaseModel):
    ids: list[int]
    text: str


class LogitCase(BaseModel):
    text: str
    source: list[int]
    tokens: list[int]
    logits: list[float]
    """Those of `tokens`, at the first step."""


class TranslationCase(BaseModel):
    text: str
    translation: str


class Golden(BaseModel):
    format_version: int
    logit_tolerance: float
    texts: list[TextCase]
    decodings: list[DecodingCase]
    logits: list[LogitCase]
    translations: list[TranslationCase]


def logits_along(
    model: Stepper, source: Sequence[int], output: Sequence[int] = ()
) -> Iterator[NDArray[np.float32]]:
    """The logits of the first step, and then after each token of `output`."""
    memory, state = model.encode(np.array([[*source, STOP]], np.int32))
    for position, token in enumerate([START, *output]):
        logits, state, _ = model.step(np.array([token], np.int32), position, state, memory)
        yield logits[0]


def check_golden(bundle: Path, translator: Translator) -> list[str]:
    """How `translator` differs from the bundle's golden cases. Empty if it passes them all."""
    path = bundle / GOLDEN_FILE
    try:
        content = read_json(path)
        version = content.get("format_version") if isinstance(content, dict) else None
        require_format(path, version, FORMAT_VERSION)
        golden = Golden.model_validate(content)
    except (OSError, ValueError):
        return [f"{GOLDEN_FILE} is missing, changed or cut short"]
    problems = [*_text_problems(golden, translator), *_model_problems(golden, translator)]
    return [f"{GOLDEN_FILE}: {problem}" for problem in problems]


def _text_problems(golden: Golden, translator: Translator) -> Iterator[str]:
    for case in golden.texts:
        if TextCase.of(case.text, translator) != case:
            yield f"{case.text!r:.60} is not split, tokenized or decoded as it was"
    for decoding in golden.decodings:
        if (found := translator.contract.decode(decoding.ids)) != decoding.text:
            yield f"the ids {decoding.ids} give {found!r}, not {decoding.text!r}"


def _model_problems(golden: Golden, translator: Translator) -> Iterator[str]:
    for case in golden.logits:
        [logits] = logits_along(translator.model, case.source)
        difference = np.abs(logits[case.tokens] - case.logits).max()
        if not difference <= golden.logit_tolerance:  # NaN fails too
            yield (
                f"the first logits of {case.text!r:.60} differ by {difference:.3g}, "
                f"and {golden.logit_tolerance} is allowed"
            )
    translations = translator.translate_many(pinned.text for pinned in golden.translations)
    for pinned, found in zip(golden.translations, translations, strict=True):
        if found.text != pinned.translation:
            yield f"{pinned.text!r:.60} gives {found.text!r}, not {pinned.translation!r}"
