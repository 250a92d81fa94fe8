"""Four rules for cutting text into words. No token reaches across a space."""

import re
from functools import lru_cache, partial

import regex

# `re` does not count marks as parts of words, and they are the vowels of many scripts.
_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}[\p{L}\p{M}]*)*"
_WORDS = regex.compile(_WORD)
_WORD_OR_SIGN = regex.compile(rf"\p{{N}}+(?:[.,]\p{{N}}+)+|{_WORD}|\X")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_STAND_IN = "ǂ"
_UNREAD_BY_TREEBANK = re.compile(
    rf"(?<![\w'])(?!cannot|gimme|gonna|gotta|lemme|wanna)[^\W\d_]++(?!'[tny])|{_STAND_IN}", re.I
)

# By default `regex` lets go of the interpreter lock in each call, and threads then crawl.
find_words = partial(_WORDS.findall, concurrent=False)
replace_words = partial(_WORDS.sub, concurrent=False)


def at_whitespace(text: str) -> list[str]:
    return text.split()


def words_and_signs(text: str) -> list[str]:
    """Contractions and numbers stay whole, and each other sign stands alone."""
    return [
        token for piece in text.split() for token in _WORD_OR_SIGN.findall(piece, concurrent=False)
    ]


def letters_only(text: str) -> list[str]:
    return [word.lower() for word in _LETTERS.findall(text, concurrent=False)]


def treebank(text: str) -> list[str]:
    """The rules expect one sentence. Given each piece in turn, they cut off every full stop."""
    return [token for piece in text.replace("’", "'").split() for token in _treebank(piece).split()]


def _treebank(piece: str) -> str:
    """The rules are slow, so pieces that differ only in words that no rule reads share a result."""
    words = iter(_UNREAD_BY_TREEBANK.findall(piece))
    shape = _cut_by_treebank(_UNREAD_BY_TREEBANK.sub(_STAND_IN, piece))
    return re.sub(_STAND_IN, lambda _: next(words), shape)


@lru_cache(maxsize=200_000)
def _cut_by_treebank(piece: str) -> str:
    from nltk.tokenize.treebank import TreebankWordTokenizer

    return " ".join(TreebankWordTokenizer().tokenize(piece))
