"""Turns a text into sentences that are ready for the model. `assembly` is the way back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pocketmt.contract.parts import PartCutter
from pocketmt.contract.segmentation import Segmenter
from pocketmt.contract.text_contract import TextContract
from pocketmt.text.capitals import is_nonletter
from pocketmt.text.frames import (
    Atom,
    Framer,
    Span,
    cut_at_lone_tags,
    cut_at_pauses,
    source_of,
    spans_of,
)
from pocketmt.text.items import Item, Match, Tag
from pocketmt.text.language import Language
from pocketmt.text.markup import CLOSE, OPEN, Run
from pocketmt.tokenizers.word.tokenizer import SourceWord


@dataclass(frozen=True)
class Sentence:
    """A source sentence, encoded for the model."""

    text: str
    """As it came, but normalised."""
    hidden: str = ""
    """What is to be translated, with a mark for each item."""
    parts: list[list[int]] = field(default_factory=list)
    """Token ids: one list if the sentence fits, and none if the model is not needed."""
    words: list[list[SourceWord]] = field(default_factory=list)
    """For each part, the source words that a word model may copy."""
    items: list[Item] = field(default_factory=list)
    marks: str = ""
    """The mark of each item."""
    frame: tuple[str, str] = ("", "")
    """What is written before and after the translation."""
    spans: list[Span] = field(default_factory=list)
    is_all_caps: bool = False
    had_stop: bool = False
    """Its final stop was taken off, so its translation gets one."""
    is_fragment: bool = False
    """Its translation gets no capital and no stop that it lacks."""
    language: Language = "source"
    word_counts: tuple[int, int] = (0, 0)
    """Its words, and how many of them the training text rarely held."""
    atoms: Sequence[Atom] = ()
    is_clause: bool = False
    """It is a part of a sentence that could not be translated whole."""

    @property
    def branches(self) -> list[str]:
        """The texts inside its ICU messages."""
        return [text for item in self.items for text in item.pieces[1::2]]

    @property
    def inner_texts(self) -> list[str]:
        """What must be translated before it can be finished: its branches, and its spans."""
        return self.branches + [span.text for span in self.spans]


@dataclass(frozen=True)
class Line:
    """The sentences between two line breaks, or pieces of block markup."""

    sentences: list[Sentence]
    ending: str
    """The line break or markup after them, which is kept. The last line has none."""


class Splitter:
    """Prepares text for a model of `max_length` tokens."""

    def __init__(
        self,
        contract: TextContract,
        max_length: int,
        is_foreign: Callable[[str], bool] | None = None,
    ) -> None:
        """`is_foreign` tells a sentence in another language where the detector is in doubt."""
        self._contract, rules, self._is_foreign = contract, contract.rules, is_foreign
        self._line_break = re.compile(f"([{re.escape(rules.sentences.line_breaks)}])")
        self._cutter = PartCutter(contract, max_length)
        self._framer = rules.markup and Framer(rules.markup, rules.final_stops.source)
        self.sentences = Segmenter(contract).sentences
        self.limit = self._cutter.limit

    def split(self, text: str, is_fragment: bool = False) -> list[Line]:
        """Split `text` into lines of encoded sentences. A fragment is a part of a sentence."""
        contract = self._contract
        whole = contract.normalise(text) if contract.glossary else ""
        if listed := contract.glossary and contract.glossary.look_up(whole):
            ending = text[len(text.rstrip(contract.rules.sentences.line_breaks)) :]
            lower = contract.capitals.lower
            if lower(listed) == listed != lower(whole) and lower(whole[0]) != whole[0]:
                listed = contract.capitals.upper(listed[0]) + listed[1:]
            return [Line([], listed + ending)]
        if contract.markup:
            runs = contract.markup.scan(text, is_fragment)
        else:
            fields = [*self._line_break.split(text), ""]
            runs = [Run(line, [], end) for line, end in zip(fields[::2], fields[1::2], strict=True)]
        return [Line(list(self._run_sentences(run, is_fragment)), run.ending) for run in runs]

    def clauses(self, sentence: Sentence) -> list[Sentence]:
        """Split a sentence at its pauses, if it has any."""
        markup = self._contract.rules.markup
        pieces = cut_at_pauses(sentence.atoms, markup.pauses) if markup else []
        clauses = [replace(self._encode(piece, True), is_clause=True) for piece in pieces]
        return clauses if len(clauses) > 1 else [sentence]

    def _run_sentences(self, run: Run, is_fragment: bool) -> Iterator[Sentence]:
        inline = iter(run.inline)
        for text in self.sentences(run.text):
            pieces = cut_at_lone_tags(self._atoms(text, inline))
            for piece in pieces:
                yield self._encode(piece, is_fragment or len(pieces) > 1)

    def _atoms(self, text: str, inline: Iterator[Item | Tag]) -> list[Atom]:
        """Read a sentence as characters, items and tags."""
        atoms: list[Atom] = []
        found, at = self._contract.protector.find(text, self._contract.glossary), 0
        for start, end, kind, written in [*found, Match(len(text), len(text), "word", "")]:
            atoms += (next(inline) if each in OPEN + CLOSE else each for each in text[at:start])
            if kind == "markup":
                atoms.append(next(inline))
            elif start < end:
                atoms.append(Item(kind, text[start:end], (written,)))
            at = end
        return atoms

    def _encode(self, atoms: Sequence[Atom], is_fragment: bool) -> Sentence:
        contract, source = self._contract, source_of(atoms)
        start, end = self._framer.core(atoms) if self._framer else (0, len(atoms))
        core = [each for each in atoms[start:end] if not isinstance(each, Tag)]
        items = [each for each in core if isinstance(each, Item)]
        marks = "".join(contract.protector.assign_marks(each.kind for each in items))
        next_mark = iter(marks)
        hidden = "".join(each if isinstance(each, str) else next(next_mark) for each in core)

        language, word_counts = self._judge_words(hidden, items)
        if language == "source" and self._is_foreign and self._is_foreign(source):
            language = "other"
        if language != "source":
            return Sentence(source, language=language)
        markup = contract.rules.markup
        endings = tuple(contract.rules.final_stops.source + (markup.pauses if markup else ""))
        before, after = (
            "".join(self._as_frame(each) for each in side) for side in (atoms[:start], atoms[end:])
        )
        sentence = Sentence(
            source,
            hidden,
            items=items,
            marks=marks,
            frame=(before, after),
            spans=spans_of(atoms[start:end]),
            is_fragment=is_fragment or any(each in endings for each in atoms[end:]),
            word_counts=word_counts,
            atoms=atoms,
        )
        text = contract.final_stops.take_off(hidden)
        is_plain = all(each.kind in ("name", "guess") for each in items)
        if is_plain and (short := contract.short_translation(source_of(core))):
            return replace(sentence, hidden=short, items=[], marks="", word_counts=(0, 0))
        if all(map(is_nonletter, map(ord, text))):
            return sentence
        is_all_caps = contract.capitals.is_all_caps(text)
        seen = contract.capitals.lower(text) if is_all_caps else text
        parts, part_words = self._cutter.cut(contract.protector.plain_quotes(seen))
        return replace(
            sentence,
            parts=parts,
            words=part_words,
            is_all_caps=is_all_caps,
            had_stop=text != hidden,
        )

    def _judge_words(self, hidden: str, items: list[Item]) -> tuple[Language, tuple[int, int]]:
        """The sentence's language, and its `word_counts`."""
        known, detector = self._contract.words, self._contract.detector
        if not (known and detector):
            return "source", (0, 0)
        words = known.words(hidden)
        guessed = [word for x in items if x.kind == "guess" for word in known.words(x.source)]
        unknown = sum(word not in known.ranks for word in words) + len(guessed)
        has_foreign = any(each.kind == "foreign" for each in items)
        return detector.detect(words, guessed, has_foreign), (len(words) + len(guessed), unknown)

    def _as_frame(self, atom: Atom) -> str:
        stops = self._contract.rules.final_stops
        return stops.target[:1] if atom in tuple(stops.source) else source_of([atom])
