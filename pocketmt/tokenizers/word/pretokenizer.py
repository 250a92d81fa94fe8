"""Reversible splitting of text into words and punctuation.

A piece has a space on each side where it allows one: `" the "`, `" ¿"`, `". "`, `"n't "`. Two
pieces are joined with a space only if both allow it, so detokenization needs no per-language rules.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pocketmt.config.model import Contractions
from pocketmt.tokenizers.word.letters import APOSTROPHES, ITEM_MARKS, Letters, character_class

_APOSTROPHE = f"[{APOSTROPHES}]"
_IN_NUMBER = "(?<=[0-9])[.,:](?=[0-9])"
_CLITIC = re.compile(f"(?<=.)(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|re|ve|m|ll|d))$", re.I | re.A)


class Pretokenizer:
    """Splits text into pieces, treating contractions in the given style."""

    def __init__(self, letters: Letters, contractions: Contractions) -> None:
        rules = letters.rules
        letter, unspaced, punctuation, item = map(
            character_class, (rules.letters, rules.unspaced, rules.punctuation, ITEM_MARKS)
        )
        self._token = re.compile(
            f"(?P<word>[{item}]|[{letter}]+(?:(?:{_APOSTROPHE}|{_IN_NUMBER})[{letter}]+)*)"
            f"|(?P<unspaced>[{unspaced}])|[{punctuation}]"
            f"|[^{letter}{unspaced}{punctuation}{item}]+"
        )
        self._contractions = contractions
        self._split_chunk = lru_cache(maxsize=1 << 18)(self._pieces)

    def split(self, chunks: Iterable[str]) -> list[str]:
        """Split space-separated chunks of text into pieces."""
        return [piece for chunk in chunks for piece in self._split_chunk(chunk)]

    def _pieces(self, chunk: str) -> list[str]:
        pieces = []
        for found in self._token.finditer(chunk):
            if found["word"]:
                pieces += self._word_pieces(found[0])
            elif found["unspaced"]:
                pieces.append(found[0])
            else:
                is_first, is_last = found.start() == 0, found.end() == len(chunk)
                pieces.append(" " * is_first + found[0] + " " * is_last)
        return pieces

    def _word_pieces(self, word: str) -> list[str]:
        mark = max(map(word.rfind, APOSTROPHES))
        if mark < 0 or self._contractions == "whole":
            return [f" {word} "]
        if self._contractions == "treebank":
            clitic = _CLITIC.search(word)
            return [f" {word[: clitic.start()]} ", f"{clitic[0]} "] if clitic else [f" {word} "]
        head, apostrophe, tail = word[:mark], word[mark], word[mark + 1 :]
        if self._contractions == "before":
            return [f" {head} ", f"{apostrophe}{tail} "]
        if self._contractions == "after":
            return [f" {head}{apostrophe}", f" {tail} "]
        return [f" {head} ", apostrophe, f" {tail} "]


def bare(piece: str) -> str:
    """Return a piece's text without its spaces."""
    return piece.strip(" ")


def join_pieces(pieces: Iterable[str]) -> str:
    """Detokenize, with a space wherever both neighbours allow one."""
    text, allows_space = "", False
    for piece in pieces:
        text += " " * (allows_space and piece.startswith(" ")) + bare(piece)
        allows_space = piece.endswith(" ")
    return text


def choose_contraction_style(
    letters: Letters, chunk_counts: Iterable[tuple[str, int]], listed: Collection[str]
) -> Contractions:
    """Choose the contraction style that matches a vector file, whose words are `listed`.

    It is the coarsest style for which the file has the pieces of half the corpus's contractions.
    """
    styles: tuple[Contractions, ...] = ("whole", "treebank", "before", "after", "apart")
    folded = set(map(letters.fold, listed))
    whole = Pretokenizer(letters, "whole")
    contractions = [
        (word, count)
        for chunk, count in chunk_counts
        if any(mark in chunk for mark in APOSTROPHES)
        for word in map(bare, whole.split([letters.fold(chunk)]))
        if "'" in word[1:]
    ]

    def found(style: Contractions) -> int:
        split = Pretokenizer(letters, style).split
        return sum(n for word, n in contractions if folded.issuperset(map(bare, split([word]))))

    # Any file lists the fragments that `apart` leaves, so that style is the last resort.
    enough = sum(count for _, count in contractions) / 2
    return next((style for style in styles if found(style) >= enough), "whole")
