"""Cuts a sentence that is too long for the model into parts."""

import math

from pocketmt.contract.text_contract import TextContract
from pocketmt.tokenizers.word.tokenizer import SourceWord

_LONGEST_CHARACTER = 4  # in byte tokens
_INSIDE_CHARACTER, _INSIDE_WORD, _AT_SPACE, _AT_PAUSE = range(4)


class PartCutter:
    """Encodes text as parts that fit a model of `max_length` tokens."""

    def __init__(self, contract: TextContract, max_length: int) -> None:
        self._contract, rules = contract, contract.rules.sentences
        self._pauses = tuple(mark.encode() for mark in rules.pauses + rules.stops)
        self._wide_pauses = tuple(mark.encode() for mark in rules.wide_pauses)
        self.limit = max(_LONGEST_CHARACTER, (max_length - 1) * 100 // rules.growth_percent)
        """The most source tokens that leave room for their translation."""

    def cut(self, text: str) -> tuple[list[list[int]], list[list[SourceWord]]]:
        """Return each part's token ids, and the source words that a word model may copy."""
        ids, tokens, words = self._contract.read(text)
        parts, part_words, start = [], [], 0
        while start < len(ids):
            end = self._part_end(tokens, start)
            # The model has only seen sources that begin with a word-start token.
            lead = () if tokens[start].startswith(b" ") else self._contract.tokenizer.word_start
            parts.append([*self._contract.source_prefix, *lead, *ids[start:end]])
            part_words.append(words[start:end])
            start = end
        return parts, part_words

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
