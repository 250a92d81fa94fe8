"""Finds the names that a model does not know, by their capitals and the corpus's word lists."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum

from pydantic import BaseModel

from pocketmt.text.capitals import Capitals, is_nonletter
from pocketmt.text.items import Kind, Match
from pocketmt.text.normalise import split_words
from pocketmt.text.word_list import WordList

_SHORTEST_HEADING = 3
_LONGEST_LINKING_WORD = 3
_SHORTEST_STEM = 5


class NameRules(BaseModel):
    """What a capital says about a word, as stored in text.json. Lists are folded, with spaces."""

    pattern: str
    """Matches a word with a capital, in a script whose names are copied."""
    openers: str = ':"«“‘„¿¡—–!?…'
    """After these, as at the start, any word has a capital."""
    capitals_mark_names: bool
    """False for a language that capitalises its nouns."""
    longest_ending: int
    """An unknown word is no name if all but this many of its letters begin a known word."""
    translated: str
    """Left to the model, even with a capital in mid-sentence: London, Mr."""
    copied: str
    """Names even at the start of a sentence, though they are common words: Rosa."""
    ambiguous: str
    """Left to the model, unless they stand next to a name."""
    keeps_guesses: bool = True
    """False for a model that has seen far more words than the lists hold."""


class _Verdict(Enum):
    WORD = "word"
    AMBIGUOUS = "ambiguous"
    NAME = "name"
    GUESS = "guess"
    """Unknown, where a capital proves nothing."""


class NameFinder:
    """Finds names in one normalised sentence."""

    def __init__(self, rules: NameRules, words: WordList, capitals: Capitals) -> None:
        self._rules, self._words, self._capitals = rules, words, capitals
        self._pattern = re.compile(rules.pattern)
        self._translated, self._copied, self._ambiguous = (
            frozenset(split_words(each))
            for each in (rules.translated, rules.copied, rules.ambiguous)
        )

    def find(self, text: str, taken: Sequence[Match]) -> list[Match]:
        """Find the names outside the items `taken`. A name of several words is one match."""
        if taken:
            text = _blank_out(text, taken)
        found = list(self._pattern.finditer(text))
        is_heading = self._is_heading(text, len(found))
        judged, after_name = [], -1
        for each in found:
            word, is_first = each[0], is_heading or self._is_first(text, each.start())
            verdict = self._judge(word, is_first)
            # The second word of Rosa Blanco, whatever it means on its own.
            goes_on = each.start() == after_name and text[after_name - 1] == " " and len(word) > 1
            if goes_on and self._has_telling_capital(word, is_first):
                verdict = _Verdict.NAME
            may_be_name = verdict is _Verdict.NAME or (
                verdict is _Verdict.AMBIGUOUS and self._words.fold(word) not in self._translated
            )
            after_name = each.end() + 1 if may_be_name else -1
            judged.append((each, verdict))
        names, keeps_guesses = [], self._rules.keeps_guesses
        for run in _runs(text, [each for each in judged if each[1] is not _Verdict.WORD]):
            verdicts = {verdict for _, verdict in run}
            if _Verdict.NAME in verdicts or (_Verdict.GUESS in verdicts and keeps_guesses):
                start, end = run[0][0].start(), run[-1][0].end()
                kind: Kind = "name" if _Verdict.NAME in verdicts else "guess"
                names.append(Match(start, end, kind, text[start:end]))
        return names

    def _is_heading(self, text: str, capitalised: int) -> bool:
        """Whether it is in capitals or in Title Case."""
        if capitalised < _SHORTEST_HEADING:
            return self._capitals.is_all_caps(text)
        others = self._words.words(self._pattern.sub(" ", text))
        return len(others) < capitalised and all(len(x) <= _LONGEST_LINKING_WORD for x in others)

    def _is_first(self, text: str, at: int) -> bool:
        while at and is_nonletter(ord(before := text[at - 1])) and not "0" <= before <= "9":
            if before in self._rules.openers:
                return True
            at -= 1
        return not at

    def _has_telling_capital(self, word: str, is_first: bool) -> bool:
        return self._rules.capitals_mark_names and not (
            is_first or self._capitals.is_all_caps(word)
        )

    def _judge(self, word: str, is_first: bool) -> _Verdict:
        key, lower = self._words.fold(word), self._capitals.lower
        if len(word) == 1 or key in self._translated:
            return _Verdict.AMBIGUOUS if key in self._ambiguous else _Verdict.WORD
        is_shouted = self._capitals.is_all_caps(word)
        if key in self._copied or (lower(word[1:]) != word[1:] and not is_shouted):
            return _Verdict.NAME
        if self._has_telling_capital(word, is_first):
            return _Verdict.NAME
        if key in self._words.ranks:
            return _Verdict.AMBIGUOUS if key in self._ambiguous else _Verdict.WORD
        needed = max(_SHORTEST_STEM, len(key) - self._rules.longest_ending)
        if self._words.longest_stem(key) >= needed:
            return _Verdict.WORD
        return _Verdict.GUESS if is_first or not is_shouted else _Verdict.NAME


def _blank_out(text: str, taken: Sequence[Match]) -> str:
    """Overwrite items with digits, and symbols with stars, so that offsets stay."""
    characters = list(text)
    for start, end, kind, _ in taken:
        characters[start:end] = ("*" if kind == "symbol" else "0") * (end - start)
    return "".join(characters)


def _runs(
    text: str, words: list[tuple[re.Match[str], _Verdict]]
) -> Iterator[list[tuple[re.Match[str], _Verdict]]]:
    start = 0
    for at in range(1, len(words) + 1):
        if at == len(words) or text[words[at - 1][0].end() : words[at][0].start()] != " ":
            yield words[start:at]
            start = at
