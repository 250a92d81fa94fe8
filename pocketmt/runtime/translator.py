"""Translating text with a bundle. The Swift Translator mirrors this: keep the two in step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pocketmt.config.release import WIDEST_BEAM, DecodingSettings
from pocketmt.contract.splitting import Line, Sentence, Splitter
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.beam import Hypothesis, beam_search, length_ratio
from pocketmt.decoding.forced import force_decode
from pocketmt.decoding.stepper import Stepper
from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.manifest import TEXT_FILE
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.tokenizer import WordTokenizer

Ids = tuple[int, ...]
_Attention = dict[tuple[Ids, Ids], list[list[float]]]
"""By source and output: the weight of each source token, for each <UNK> of the output."""


@dataclass(frozen=True)
class Translation:
    """A translated text, with its score and any reason to distrust it."""

    text: str
    score: float
    """Log probability / length ** alpha, summed over the sentences. Higher is better."""
    was_split: bool = False
    """A sentence was too long for the model, so it was translated in parts."""
    was_truncated: bool = False
    """The output reached the length limit, so its end may be missing."""


class _Choice(NamedTuple):
    """A translation of one part, with a back pointer to the choice for the previous part."""

    score: float
    parent: int
    option: Translation


class Translator:
    """Splits text into sentences, runs beam search on each, and joins the outputs."""

    def __init__(self, model: Stepper, contract: TextContract, decoding: DecodingSettings) -> None:
        self.model = model
        self.contract = contract
        self.decoding = decoding
        self.splitter = Splitter(contract, model.max_length)

    @classmethod
    def load(cls, bundle: Path, beam: int | None = None) -> "Translator":
        """Load a bundle's folder. `beam` overrides the beam width that was chosen for it."""
        if beam is not None and not 1 <= beam <= WIDEST_BEAM:
            raise InputError(f"The beam width is {beam}. Choose one from 1 to {WIDEST_BEAM}.")
        opened = Bundle.open(bundle)
        search = opened.manifest.search
        return cls(
            opened.stepper(),
            TextContract.load(opened.model_folder / TEXT_FILE),
            DecodingSettings(beam=beam or search.beam, alpha=search.alpha),
        )

    def translate(self, text: str) -> Translation:
        """Translate a text of any number of sentences and lines."""
        return self.translate_many([text])[0]

    def translate_many(self, texts: Iterable[str]) -> list[Translation]:
        """Translate several texts in one batch, which is faster than one at a time."""
        return [best for [best] in self.n_best_many(texts, 1)]

    def n_best(self, text: str, count: int) -> list[Translation]:
        """Return up to `count` distinct translations, best first.

        A sentence has at most as many translations as the beam is wide.
        """
        return self.n_best_many([text], count)[0]

    def n_best_many(self, texts: Iterable[str], count: int) -> list[list[Translation]]:
        """Run `n_best` on several texts in one batch."""
        if count < 1:
            raise InputError(f"The number of translations must be at least 1, not {count}.")
        documents = [self.splitter.split(text) for text in texts]
        distinct = list(dict.fromkeys(part for lines in documents for part in _parts(lines)))
        found = dict(zip(distinct, self.search(distinct), strict=True))
        attention = self._attention_at_unknowns(found, count)
        return [self._best_translations(lines, found, attention, count) for lines in documents]

    def search(self, parts: Sequence[Sequence[int]]) -> list[list[Hypothesis]]:
        """Run beam search on sequences of source ids. Each gets its hypotheses, best first."""
        ratio = length_ratio(self.contract.rules.sentences.growth_percent)
        return beam_search(self.model, parts, self.decoding, self.contract.writes_unknown, ratio)

    def _attention_at_unknowns(self, found: dict[Ids, list[Hypothesis]], count: int) -> _Attention:
        tokenizer = self.contract.tokenizer
        if not isinstance(tokenizer, WordTokenizer) or tokenizer.rules.copying != "attention":
            return {}
        pairs = [
            (source, each.ids)
            for source, hypotheses in found.items()
            for each in hypotheses[: 1 if count == 1 else None]
            if UNK in each.ids
        ]
        # The last token is never fed back to the decoder, and may not fit in max_length.
        followed = force_decode(
            self.model, [ids for ids, _ in pairs], [ids[:-1] for _, ids in pairs]
        )
        return {
            pair: each.attention[[token == UNK for token in pair[1]]].tolist()
            for pair, each in zip(pairs, followed, strict=True)
            if each.attention is not None
        }

    def _best_translations(
        self,
        lines: list[Line],
        found: dict[Ids, list[Hypothesis]],
        attention: _Attention,
        count: int,
    ) -> list[Translation]:
        sentences = [each for line in lines for each in line.sentences]
        options = [
            self._part_translations(sentence, index, found[tuple(ids)], attention, count)
            for sentence in sentences
            for index, ids in enumerate(sentence.parts)
        ]
        was_split = any(len(sentence.parts) > 1 for sentence in sentences)
        translations: dict[str, Translation] = {}
        for score, picked in _best_combinations(options, count):
            text = self._assemble(lines, (option.text for option in picked))
            was_truncated = any(option.was_truncated for option in picked)
            translations.setdefault(text, Translation(text, score, was_split, was_truncated))
        return list(translations.values())

    def _part_translations(
        self,
        sentence: Sentence,
        part: int,
        hypotheses: list[Hypothesis],
        attention: _Attention,
        count: int,
    ) -> list[Translation]:
        """Decode a part's best hypotheses. Those that spell the same text count once."""
        if not hypotheses:
            raise CheckFailed(
                "The model's logits are not finite. Check the bundle with `pocketmt verify`."
            )
        source, words = tuple(sentence.parts[part]), sentence.words[part]
        gets_stop = sentence.had_stop and part == len(sentence.parts) - 1
        options: dict[str, Translation] = {}
        for each in hypotheses:
            text = self.contract.decode(each.ids, words, attention.get((source, each.ids)))
            shown = self.contract.final_stops.put_back(text) if gets_stop else text
            options.setdefault(shown, Translation(text, each.score, was_truncated=not each.stopped))
            if len(options) == count:
                break
        return list(options.values())

    def _assemble(self, lines: list[Line], outputs: Iterator[str]) -> str:
        text = []
        for line in lines:
            translated = [
                self.splitter.finish(sentence, [next(outputs) for _ in sentence.parts])
                for sentence in line.sentences
            ]
            text += [self.splitter.join(translated), line.ending]
        return "".join(text)


def _parts(lines: list[Line]) -> list[Ids]:
    return [tuple(part) for line in lines for each in line.sentences for part in each.parts]


def _best_combinations(
    options: list[list[Translation]], count: int
) -> Iterator[tuple[float, list[Translation]]]:
    """Yield the `count` best ways to pick one option per part, in linear time."""
    scores, steps = [0.0], []
    for part in options:
        longer = [
            _Choice(score + option.score, parent, option)
            for parent, score in enumerate(scores)
            for option in part
        ]
        steps.append(sorted(longer, key=lambda choice: -choice.score)[:count])
        scores = [choice.score for choice in steps[-1]]
    for at, score in enumerate(scores):
        picked = []
        for kept in reversed(steps):
            _, at, option = kept[at]
            picked.append(option)
        yield score, picked[::-1]
