"""Translating text with a bundle. The Swift Translator mirrors this: keep the two in step."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pocketmt.config.release import WIDEST_BEAM, DecodingSettings
from pocketmt.contract.assembly import Assembler
from pocketmt.contract.splitting import Line, Sentence, Splitter
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.beam import Hypothesis, beam_search, length_ratio
from pocketmt.decoding.forced import force_decode
from pocketmt.decoding.stepper import Stepper
from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.glossary_file import read_glossary
from pocketmt.runtime.manifest import TEXT_FILE
from pocketmt.runtime.translation import Draft, Translation, judge
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.tokenizer import WordTokenizer

Ids = tuple[int, ...]
_Attention = dict[tuple[Ids, Ids], list[list[float]]]
"""By source and output: the weight of each source token, for each <UNK> of the output."""


class _Option(NamedTuple):
    """A translation of one part."""

    text: str
    hypothesis: Hypothesis


class _Choice(NamedTuple):
    """An option of one part, with a back pointer to the choice for the previous part."""

    score: float
    parent: int
    option: _Option


class BaseTranslator(ABC):
    """The ways to call a translator, all in terms of `n_best_many`."""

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

    @abstractmethod
    def n_best_many(self, texts: Iterable[str], count: int) -> list[list[Translation]]:
        """Run `n_best` on several texts in one batch."""


class Translator(BaseTranslator):
    """Splits text into sentences, runs beam search on each, and joins the outputs."""

    def __init__(self, model: Stepper, contract: TextContract, decoding: DecodingSettings) -> None:
        self.model = model
        self.contract = contract
        self.decoding = decoding
        self.splitter = Splitter(contract, model.max_length)
        self.assembler = Assembler(contract)

    @classmethod
    def load(
        cls, bundle: Path, beam: int | None = None, glossary: Path | str | None = None
    ) -> "Translator":
        """Load a bundle's folder. `beam` overrides the beam width that was chosen for it.

        `glossary` is a file of pairs, for `with_glossary`.
        """
        _check_beam(beam)
        opened = Bundle.open(bundle)
        manifest, search = opened.manifest, opened.manifest.search
        languages = manifest.source_language, manifest.target_language
        terms = read_glossary(glossary, languages) if glossary else {}
        return cls(
            opened.stepper(),
            TextContract.load(opened.model_folder / TEXT_FILE).with_glossary(terms),
            DecodingSettings(beam=beam or search.beam, alpha=search.alpha),
        )

    def with_beam(self, beam: int | None) -> "Translator":
        """Return a translator of the same model with this beam width, or with its own."""
        _check_beam(beam)
        other = copy.copy(self)
        other.decoding = self.decoding.model_copy(update={"beam": beam or self.decoding.beam})
        return other

    def with_glossary(self, entries: Mapping[str, str]) -> "Translator":
        """Return a translator that also writes these terms as listed. They override its own."""
        if not entries:
            return self
        return Translator(self.model, self.contract.with_glossary(entries), self.decoding)

    def leaving(self, is_foreign: Callable[[str], bool], names: Sequence[str] = ()) -> "Translator":
        """Return a translator that also leaves these sentences and names as they are."""
        other = copy.copy(self)
        other.splitter = Splitter(self.contract.keeping(names), self.model.max_length, is_foreign)
        return other

    def n_best_many(self, texts: Iterable[str], count: int) -> list[list[Translation]]:
        """Run `n_best` on several texts in one batch."""
        return [[each.translation for each in found] for found in self.drafts(texts, count)]

    def drafts(self, texts: Iterable[str], count: int) -> list[list[Draft]]:
        """The same, with the verdict on each sentence."""
        if count < 1:
            raise InputError(f"The number of translations must be at least 1, not {count}.")
        return self._n_best([self.splitter.split(text) for text in texts], count)

    def search(self, parts: Sequence[Sequence[int]]) -> list[list[Hypothesis]]:
        """Run beam search on sequences of source ids. Each gets its hypotheses, best first."""
        contract = self.contract
        ratio = length_ratio(contract.rules.sentences.growth_percent)
        options = (self.decoding, contract.writes_unknown, ratio, contract.mark_ids)
        return beam_search(self.model, parts, *options)

    def _n_best(self, documents: list[list[Line]], count: int) -> list[list[Draft]]:
        found: dict[Ids, list[Hypothesis]] = {}
        self._search_new(documents, found)
        documents = [[self._split_misplaced(line, found) for line in each] for each in documents]
        sentences = self._search_new(documents, found)
        attention = self._attention_at_unknowns(found, count)
        inner = self._inner_translations(sentences)
        return [self._best_translations(x, found, attention, inner, count) for x in documents]

    def _search_new(
        self, documents: list[list[Line]], found: dict[Ids, list[Hypothesis]]
    ) -> list[Sentence]:
        """Add to `found` the parts that it lacks, and return every sentence."""
        sentences = [each for lines in documents for line in lines for each in line.sentences]
        parts = (tuple(part) for each in sentences for part in each.parts)
        if new := list(dict.fromkeys(part for part in parts if part not in found)):
            found.update(zip(new, self.search(new), strict=True))
        return sentences

    def _split_misplaced(self, line: Line, found: dict[Ids, list[Hypothesis]]) -> Line:
        """A sentence in which the model would drop an item is translated a clause at a time."""
        sentences = []
        for each in line.sentences:
            is_forced = any(best.forced for part in each.parts for best in found[tuple(part)][:1])
            sentences += self.splitter.clauses(each) if is_forced else [each]
        return Line(sentences, line.ending)

    def _inner_translations(self, sentences: list[Sentence]) -> dict[str, Draft]:
        """Translate the branches of ICU messages, and the text inside each pair of tags."""
        texts = dict.fromkeys(text for each in sentences for text in each.inner_texts)
        if not texts:
            return {}
        found = self._n_best([self.splitter.split(text, is_fragment=True) for text in texts], 1)
        return {text: best for text, [best] in zip(texts, found, strict=True)}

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
        inner: Mapping[str, Draft],
        count: int,
    ) -> list[Draft]:
        options = [
            self._part_translations(sentence, index, found[tuple(ids)], attention, count)
            for line in lines
            for sentence in line.sentences
            for index, ids in enumerate(sentence.parts)
        ]
        translations: dict[str, Draft] = {}
        for score, picked in _best_combinations(options, count):
            translation = self._assemble(lines, iter(picked), inner, score)
            translations.setdefault(translation.text, translation)
        return list(translations.values())

    def _part_translations(
        self,
        sentence: Sentence,
        part: int,
        hypotheses: list[Hypothesis],
        attention: _Attention,
        count: int,
    ) -> list[_Option]:
        """Decode a part's best hypotheses. Those that spell the same text count once."""
        if not hypotheses:
            raise CheckFailed(
                "The model's logits are not finite. Check the bundle with `pocketmt verify`."
            )
        source, words = tuple(sentence.parts[part]), sentence.words[part]
        gets_stop = sentence.had_stop and part == len(sentence.parts) - 1
        options: dict[str, _Option] = {}
        for each in hypotheses:
            text = self.contract.decode(each.ids, words, attention.get((source, each.ids)))
            shown = self.contract.final_stops.put_back(text) if gets_stop else text
            options.setdefault(shown, _Option(text, each))
            if len(options) == count:
                break
        return list(options.values())

    def _assemble(
        self,
        lines: list[Line],
        options: Iterator[_Option],
        inner: Mapping[str, Draft],
        score: float,
    ) -> Draft:
        pieces, judged = [], []
        for line in lines:
            translated = []
            for sentence in line.sentences:
                own = [next(options) for _ in sentence.parts]
                texts = {text: inner[text].text for text in sentence.inner_texts}
                finished = self.assembler.finish(sentence, [each.text for each in own], texts)
                translated.append(finished.text)
                hypotheses = [each.hypothesis for each in own]
                verdict = judge(sentence, hypotheses, finished, self.contract.rules.confidence)
                judged.append((sentence, verdict))
                judged += (each for text in sentence.branches for each in inner[text].sentences)
            pieces += [self.assembler.join(translated), line.ending]
        return Draft("".join(pieces), score, judged)


def _check_beam(beam: int | None) -> None:
    if beam is not None and not 1 <= beam <= WIDEST_BEAM:
        raise InputError(f"The beam width is {beam}. Choose one from 1 to {WIDEST_BEAM}.")


def _best_combinations(
    options: list[list[_Option]], count: int
) -> Iterator[tuple[float, list[_Option]]]:
    """Yield the `count` best ways to pick one option per part, in linear time."""
    scores, steps = [0.0], []
    for part in options:
        longer = [
            _Choice(score + option.hypothesis.score, parent, option)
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
