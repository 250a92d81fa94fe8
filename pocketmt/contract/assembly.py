"""Turns the model's outputs into a translation: restores case, items, stops and markup."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from pocketmt.contract.splitting import Sentence
from pocketmt.contract.text_contract import TextContract
from pocketmt.text.items import Item
from pocketmt.text.tag_placement import TagPlacer

_QUANTITY = re.compile(r"[0-9]+|[$¢-¥\u20a0-\u20cf]")


class Finished(NamedTuple):
    """A sentence's translation, and what could not be kept as it should."""

    text: str
    changed_number: bool = False
    moved_markup: bool = False
    missed_words: int = 0


class Assembler:
    """The inverse of `Splitter`."""

    def __init__(self, contract: TextContract) -> None:
        self._contract, self._rules = contract, contract.rules.sentences
        self._placer = TagPlacer(contract.capitals, self._is_wide_letter)
        self._cased = frozenset(self._rules.capitals + self._rules.small_letters)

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

    def finish(
        self, sentence: Sentence, outputs: Iterable[str], inner: Mapping[str, str] = {}
    ) -> Finished:
        """Finish a sentence from the outputs for its parts. If they are empty, it stays as it is.

        `inner` has the translations of its branches, and of its spans' texts.
        """
        contract, markup = self._contract, self._contract.rules.markup
        if sentence.language != "source":
            return Finished(sentence.text)
        text = self._tidy(sentence, self.join(outputs)) if sentence.parts else sentence.hidden
        if not text:
            return Finished(sentence.text)
        output = self._restore(sentence, text, inner)
        if not markup:
            output = list(contract.normalise("".join(output)))
        if not (joined := "".join(output)):
            return Finished(sentence.text)
        if sentence.had_stop:
            output += contract.final_stops.put_back(joined)[len(joined) :]
        translations = [inner[span.text] for span in sentence.spans]
        placed, all_found = (
            self._placer.place(output, sentence.spans, translations)
            if sentence.spans
            else ("".join(output), True)
        )
        before, after = sentence.frame
        changed = sorted(_QUANTITY.findall(text)) != sorted(_QUANTITY.findall(sentence.hidden))
        missed = contract.count_missed(sentence.hidden, text)
        return Finished(before + placed + after, changed, not all_found, missed)

    def _tidy(self, sentence: Sentence, text: str) -> str:
        contract, markup = self._contract, self._contract.rules.markup
        if markup:
            text = contract.normalise(text.translate(dict.fromkeys(map(ord, markup.reserved))))
        if sentence.is_fragment:
            if not sentence.had_stop:
                text = contract.final_stops.without_added_stop(text)
            small = self._rules.small_letters
            if sentence.hidden[0] in small and text[1:2] and text[1] in small:
                text = contract.capitals.lower(text[0]) + text[1:]
        return contract.capitals.upper(text) if sentence.is_all_caps else text

    def _restore(self, sentence: Sentence, text: str, inner: Mapping[str, str]) -> list[str]:
        """Put each item back exactly once, and return characters and whole items.

        A spare mark is dropped, and an item with no mark goes last. Only format 1 has either.
        """
        waiting = {mark: deque[int]() for mark in self._contract.protector.marks}
        for index, mark in enumerate(sentence.marks):
            waiting[mark].append(index)
        touching = set(map("".join, pairwise(sentence.hidden)))
        output: list[str] = []
        for at, character in enumerate(text):
            pair = text[max(0, at - 1) : at + 1]
            if at and self._needs_space(*pair) and pair not in touching:
                output.append(" ")
            if character not in waiting:
                output.append(character)
            elif waiting[character]:
                item = sentence.items[waiting[character].popleft()]
                output.append(self._write(item, inner, sentence if not at else None))
        for index in sorted(index for indexes in waiting.values() for index in indexes):
            output += [" ", self._write(sentence.items[index], inner, None)]
        return output

    def _needs_space(self, left: str, right: str) -> bool:
        """Two numbers that touch would read as a third. What touched in the source still may."""
        marks = self._contract.protector.marks
        if not self._contract.markup:
            return False
        if right in marks:
            return left in marks or left in self._cased or _is_digit(left)
        return left in marks and _is_digit(right)

    def _write(self, item: Item, inner: Mapping[str, str], opens: Sentence | None) -> str:
        """`opens` is the sentence whose translation begins with this item, if any."""
        text = "".join(inner[each] if at % 2 else each for at, each in enumerate(item.pieces))
        lower, upper = self._contract.capitals.lower, self._contract.capitals.upper
        if opens and item.kind == "term" and lower(text) == text != lower(item.source):
            first = next((each for each in opens.text if each in self._cased), " ")
            return upper(text[0]) + text[1:] if first in self._rules.capitals else text
        return text


def _is_digit(character: str) -> bool:
    """Of any script up to U+FFFF. Beyond it, systems differ in the digits that they know."""
    return character <= "\uffff" and character.isdecimal()
