"""Golden cases: outputs recorded at export, which Python and Swift must both reproduce."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pocketmt.contract.splitting import Sentence
from pocketmt.decoding.stepper import Stepper
from pocketmt.runtime.manifest import GOLDEN_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json, require_format
from pocketmt.tokenizers.special import START, STOP

FORMAT_VERSION = 1


class TextCase(BaseModel):
    """How a text is tokenized, split and decoded."""

    text: str
    ids: list[int]
    decoded: str
    parts: list[list[int]]
    """The ids that the encoder is given, after splitting."""

    @classmethod
    def of(cls, text: str, translator: Translator) -> "TextCase":
        """Record what `translator` does with `text`."""
        [ids] = translator.contract.encode_sources([text])
        lines = translator.splitter.split(text)
        parts = [part for line in lines for each in line.sentences for part in each.parts]
        return cls(text=text, ids=ids, decoded=translator.contract.decode(ids), parts=parts)


class DecodingCase(BaseModel):
    """The text that a sequence of token ids decodes to."""

    ids: list[int]
    text: str


class LogitCase(BaseModel):
    """Some of the decoder's first-step logits for one source."""

    text: str
    source: list[int]
    tokens: list[int]
    logits: list[float]
    """One for each of `tokens`."""


class TranslationCase(BaseModel):
    """The end-to-end translation of a text."""

    text: str
    translation: str


class Golden(BaseModel):
    """The contents of golden.json."""

    format_version: int
    logit_tolerance: float
    texts: list[TextCase]
    decodings: list[DecodingCase]
    logits: list[LogitCase]
    translations: list[TranslationCase]
    echoes: list[TranslationCase] = []
    """What a model that repeats its source would give. Earlier bundles have none."""


def echo(text: str, translator: Translator, is_fragment: bool = False) -> str:
    """Run the text steps around the model, which restore items and markup, without it."""
    assembler, decode = translator.assembler, translator.contract.decode

    def finish(sentence: Sentence) -> str:
        inner = {each: echo(each, translator, is_fragment=True) for each in sentence.inner_texts}
        return assembler.finish(sentence, map(decode, sentence.parts), inner).text

    lines = translator.splitter.split(text, is_fragment)
    return "".join(assembler.join(map(finish, line.sentences)) + line.ending for line in lines)


def forced_logits(
    model: Stepper, source: Sequence[int], output: Sequence[int] = ()
) -> Iterator[NDArray[np.float32]]:
    """Teacher-force `output`, and yield the logits (vocabulary,) of each decoder step."""
    encoded, state = model.encode(np.array([[*source, STOP]], np.int32))
    for position, token in enumerate([START, *output]):
        logits, state, _ = model.step(np.array([token], np.int32), position, state, encoded)
        yield logits[0]


def check_golden(bundle: Path, translator: Translator, pair: str | None = None) -> list[str]:
    """List the golden cases that `translator` fails. In a package, `pair` is its folder's name."""
    path = bundle / GOLDEN_FILE
    try:
        content = read_json(path)
        version = content.get("format_version") if isinstance(content, dict) else None
        require_format(path, version, FORMAT_VERSION)
        golden = Golden.model_validate(content["pairs"][pair] if pair else content)
    except (OSError, ValueError, KeyError, TypeError):
        return [f"{GOLDEN_FILE} is missing, changed or cut short"]
    problems = [*_text_problems(golden, translator), *_model_problems(golden, translator)]
    where = f"{GOLDEN_FILE}, {pair}" if pair else GOLDEN_FILE
    return [f"{where}: {problem}" for problem in problems]


def _text_problems(golden: Golden, translator: Translator) -> Iterator[str]:
    for case in golden.texts:
        if TextCase.of(case.text, translator) != case:
            yield f"{case.text!r:.60} is split, tokenized or decoded differently than at export"
    for expected in golden.echoes:
        if (found := echo(expected.text, translator)) != expected.translation:
            yield f"{expected.text!r:.60} is restored as {found!r:.60}, unlike at export"
    for decoding in golden.decodings:
        if (found := translator.contract.decode(decoding.ids)) != decoding.text:
            yield f"the ids {decoding.ids} give {found!r}, not {decoding.text!r}"


def _model_problems(golden: Golden, translator: Translator) -> Iterator[str]:
    for case in golden.logits:
        [logits] = forced_logits(translator.model, case.source)
        difference = np.abs(logits[case.tokens] - case.logits).max()
        if not difference <= golden.logit_tolerance:  # NaN fails too
            yield (
                f"the first logits of {case.text!r:.60} differ by {difference:.3g}, "
                f"over the tolerance of {golden.logit_tolerance}"
            )
    translations = translator.translate_many(expected.text for expected in golden.translations)
    for expected, found in zip(golden.translations, translations, strict=True):
        if found.text != expected.translation:
            yield f"{expected.text!r:.60} gives {found.text!r}, not {expected.translation!r}"
