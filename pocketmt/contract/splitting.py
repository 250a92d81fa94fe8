"""Splits text into lines, sentences, and parts that fit the model; and joins the translations."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pocketmt.contract.text_contract import TextContract
from pocketmt.text.capitals import is_nonletter
from pocketmt.tokenizers.word.tokenizer import SourceWord

_LONGEST_CHARACTER = 4  # in byte tokens
_INSIDE_CHARACTER, _INSIDE_WORD, _AT_SPACE, _AT_PAUSE = range(4)


@dataclass(frozen=True)
class Sentence:
    """A source sentence, encoded for the model."""

    text: str
    parts: list[list[int]]
    """Token ids: one list if the sentence fits, and none if it has nothing to translate."""
    words: list[list[SourceWord]]
    """For each part, the source words that a word model may copy."""
    items: list[str]
    """The protected items that the placeholders in `parts` stand for."""
    is_all_caps: bool = False
    had_stop: bool = False
    """Its final stop was taken off, so its translation gets one."""


@dataclass(frozen=True)
class Line:
    """The sentences of one line of input."""

    sentences: list[Sentence]
    ending: str
    """The line break after it, or nothing for the last line."""


class Splitter:
    """Sentence segmentation and its inverse, for a model of `max_length` tokens."""

    def __init__(self, contract: TextContract, max_length: int) -> None:
        self._contract = contract
        self._rules = rules = contract.rules.sentences
        self._abbreviations = frozenset(rules.abbreviations)
        self._line_break = re.compile(f"([{re.escape(rules.line_breaks)}])")
        self._pauses = tuple(mark.encode() for mark in rules.pauses + rules.stops)
        self._wide_pauses = tuple(mark.encode() for mark in rules.wide_pauses)
        self.limit = max(_LONGEST_CHARACTER, (max_length - 1) * 100 // rules.growth_percent)
        """The most source tokens that leave room for their translation."""

    def split(self, text: str) -> list[Line]:
        """Split `text` into lines of encoded sentences."""
        fields = [*self._line_break.split(text), ""]
        return [
            Line([self._encode(sentence) for sentence in self.sentences(line)], ending)
            for line, ending in zip(fields[::2], fields[1::2], strict=True)
        ]

    def join(self, translations: Iterable[str]) -> str:
        """Join translations into one line, with no space between Chinese or Japanese ones."""
        rules, last = self._rules, ""
        pieces: list[str] = []
        for text in filter(None, translations):
            is_wide = last != "" and last in rules.wide_stops + rules.wide_pauses
            if pieces and not (is_wide or all(map(self._is_wide_letter, pieces[-1][-1] + text[0]))):
                text = " " + text
            pieces.append(text)
            last = text.rstrip(rules.closers)[-1:] or last
        return "".join(pieces)

    def _is_wide_letter(self, character: str) -> bool:
        return any(first <= ord(character) <= last for first, last in self._rules.wide_letters)

    def finish(self, sentence: Sentence, translations: Iterable[str]) -> str:
        """Join the translations of a sentence's parts, and restore its case, items and stop.

        An empty translation falls back to the source sentence.
        """
        contract, text = self._contract, self.join(translations)
        if not text:
            return sentence.text
        cased = contract.capitals.upper(text) if sentence.is_all_caps else text
        restored = contract.normalise(contract.protector.restore(cased, sentence.items))
        if not restored:
            return sentence.text
        return contract.final_stops.put_back(restored) if sentence.had_stop else restored

    def sentences(self, line: str) -> list[str]:
        """Normalise one line and split it into sentences."""
        rules, text = self._rules, self._contract.normalise(line)
        stops = rules.stops + rules.wide_stops
        found, start, at = [], 0, 0
        while at < len(text):
            if text[at] not in stops:
                at += 1
                continue
            first_stop = at
            while at < len(text) and text[at] in stops + rules.closers:
                at += 1
            if at < len(text) and self._ends_sentence(text, start, first_stop, at):
                found.append(text[start:at])
                start = at + (text[at] == " ")
        return [*found, text[start:]] if text else []

    def _ends_sentence(self, text: str, start: int, first_stop: int, end: int) -> bool:
        """Whether text[first_stop:end], a run of stops and closers, ends the sentence."""
        rules, marks = self._rules, text[first_stop:end]
        if any(mark in rules.wide_stops for mark in marks):
            return text[end] not in rules.pauses + rules.wide_pauses
        if text[end] != " " or first_stop == start:
            return False
        if marks == ".":
            word = text[max(start, text.rfind(" ", start, end) + 1) : end].lstrip(rules.openers)
            is_initial = len(word) == 2 and word[0] in rules.capitals
            return not is_initial and word not in self._abbreviations
        # After an ellipsis or a quotation, a lowercase letter continues the sentence.
        may_go_on = marks[-1] in ".…" + rules.closers
        return not (may_go_on and text[end + 1] in rules.small_letters)

    def _encode(self, sentence: str) -> Sentence:
        tokenizer, capitals = self._contract.tokenizer, self._contract.capitals
        hidden, items = self._contract.protector.hide(sentence)
        text = self._contract.final_stops.take_off(hidden)
        if all(map(is_nonletter, map(ord, text))):
            return Sentence(sentence, [], [], items)
        is_all_caps = capitals.is_all_caps(text)
        ids, tokens, words = self._contract.read(capitals.lower(text) if is_all_caps else text)
        parts, part_words, start = [], [], 0
        while start < len(ids):
            end = self._part_end(tokens, start)
            # The model has only seen sources that begin with a word-start token.
            lead = () if tokens[start].startswith(b" ") else tokenizer.word_start
            parts.append([*lead, *ids[start:end]])
            part_words.append(words[start:end])
            start = end
        return Sentence(sentence, parts, part_words, items, is_all_caps, had_stop=text != hidden)

    def _part_end(self, tokens: list[bytes], start: int) -> int:
        """Choose where a part ends: the best boundary that fits, then the most even split."""
        left = len(tokens) - start
        if left <= self.limit:
            return len(tokens)
        even = start + left // math.ceil(left / self.limit)
        cuts = range(start + self.limit // 4, start + self.limit + 1)
        return max(cuts, key=lambda cut: (self._cut_kind(tokens, cut), -abs(cut - even), cut))

    def _cut_kind(self, tokens: list[bytes], cut: int) -> int:
        before = b"".join(tokens[max(0, cut - _LONGEST_CHARACTER) : cut])
        if tokens[cut][0] & 0xC0 == 0x80:
            return _INSIDE_CHARACTER
        if before.endswith(self._wide_pauses):
            return _AT_PAUSE
        if tokens[cut].startswith(b" "):
            return _AT_PAUSE if before.endswith(self._pauses) else _AT_SPACE
        return _INSIDE_WORD
