"""Finds the sentences of a line."""

from pocketmt.contract.text_contract import TextContract
from pocketmt.text.capitals import is_nonletter
from pocketmt.text.markup import CLOSE, OPEN

_QUOTATION_OPENERS = '"«“„'
_SHORTEST_RUN_ON_WORD = 3
_LONGEST_WORD = 40


class Segmenter:
    """Splits at stops. A contract of format 1 has only the rule for a stop before a space."""

    def __init__(self, contract: TextContract) -> None:
        self._contract = contract
        self._rules = rules = contract.rules.sentences
        self._abbreviations = frozenset(rules.abbreviations)
        self._is_current = contract.markup is not None
        self._stops = rules.stops + rules.wide_stops
        self._openers = rules.openers + OPEN * self._is_current
        self._closers = rules.closers + CLOSE * self._is_current
        self._cased = frozenset(rules.capitals + rules.small_letters)

    def sentences(self, line: str) -> list[str]:
        """Normalise one line and split it into sentences."""
        text = self._contract.normalise(line)
        found, start, at = [], 0, 0
        inside: set[int] | None = None
        while at < len(text):
            first_stop, at = at, at + 1
            if text[first_stop] in self._stops:
                while at < len(text) and text[at] in self._stops + self._closers:
                    at += 1
                ends = at < len(text) and self._ends_sentence(text, start, first_stop, at)
            else:
                ends = text[first_stop] == ":" and self._introduces_quotation(text, at)
            if ends:
                inside = self._inside_items(text) if inside is None else inside
                if first_stop not in inside:
                    found.append(text[start:at])
                    start = at + (text[at] == " ")
        return [*found, text[start:]] if text else []

    def _inside_items(self, text: str) -> set[int]:
        """The offsets at which no sentence ends. A term's last stop may end one."""
        if not self._is_current:
            return set()
        items = self._contract.protector.find_spelled(text, self._contract.glossary)
        return {at for x in items for at in range(x.start, x.end - (x.kind == "term"))}

    def _introduces_quotation(self, text: str, at: int) -> bool:
        if not self._is_current or at + 2 >= len(text):
            return False
        return text[at] == " " and text[at + 1] in _QUOTATION_OPENERS

    def _ends_sentence(self, text: str, start: int, first_stop: int, end: int) -> bool:
        """Whether text[first_stop:end], a run of stops and closers, ends the sentence."""
        rules, marks = self._rules, text[first_stop:end]
        if any(mark in rules.wide_stops for mark in marks):
            return text[end] not in rules.pauses + rules.wide_pauses
        if first_stop == start or not (text[end] == " " or self._runs_on(text, first_stop, end)):
            return False
        following = end + (text[end] == " ")
        if marks == ".":
            word = self._last_word(text, start, end)
            is_letter = len(word) == 2 and word[0] in self._cased
            if is_letter and (word[0] in rules.capitals or self._goes_on(text, following)):
                return False
            return word not in self._abbreviations
        # After an ellipsis or a quotation, a lowercase letter continues the sentence.
        may_go_on = marks[-1] in ".…" + self._closers
        return not (may_go_on and text[following] in rules.small_letters)

    def _last_word(self, text: str, start: int, end: int) -> str:
        return text[max(start, text.rfind(" ", start, end) + 1) : end].lstrip(self._openers)

    def _goes_on(self, text: str, at: int) -> bool:
        """Whether a single letter and its stop, before `at`, are as in "a. m." or "a. C."."""
        is_more = text[at] in self._rules.small_letters or text[at + 1 : at + 2] == "."
        return self._is_current and is_more

    def _runs_on(self, text: str, first_stop: int, end: int) -> bool:
        """Whether a new sentence follows the stop with no space between."""
        rules, words = self._rules, self._contract.words
        if not words or first_stop < 2:
            return False
        if any(is_nonletter(ord(each)) for each in text[first_stop - 2 : first_stop]):
            return False
        if text[end] in "¿¡" or (text[end] == OPEN and text[end - 1] != CLOSE):
            return True
        if text[end] not in self._cased:
            return False
        if text[first_stop] != "." or (
            text[end] in rules.capitals and text[end + 1 : end + 2] not in rules.capitals
        ):
            return True
        # Not "index.html".
        following = "".join(words.words(text[end : end + _LONGEST_WORD])[:1])
        return len(following) >= _SHORTEST_RUN_ON_WORD and following in words.ranks
