"""Four word tokenizers. No token spans a space."""

import re
from functools import lru_cache, partial

import regex

# `re` does not count marks as parts of words, and they are the vowels of many scripts.
_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}[\p{L}\p{M}]*)*"
_WORDS = regex.compile(_WORD)
_WORD_OR_SIGN = regex.compile(rf"\p{{N}}+(?:[.,]\p{{N}}+)+|{_WORD}|\X")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_PLACEHOLDER = "ǂ"
_UNREAD_BY_TREEBANK = re.compile(
    rf"(?<![\w'])(?!cannot|gimme|gonna|gotta|lemme|wanna)[^\W\d_]++(?!'[tny])|{_PLACEHOLDER}", re.I
)

# By default `regex` releases the GIL on every call, which makes threads very slow.
find_words = partial(_WORDS.findall, concurrent=False)
replace_words = partial(_WORDS.sub, concurrent=False)


def split_whitespace(text: str) -> list[str]:
    """Punctuation stays attached to its word."""
    return text.split()


def split_words(text: str) -> list[str]:
    """Contractions and numbers stay whole, and each other sign stands alone."""
    return [
        token for piece in text.split() for token in _WORD_OR_SIGN.findall(piece, concurrent=False)
    ]


def split_letters(text: str) -> list[str]:
    """Runs of letters, in lower case. Everything else is dropped."""
    return [word.lower() for word in _LETTERS.findall(text, concurrent=False)]


def treebank(text: str) -> list[str]:
    """Penn Treebank tokens. The rules see each piece alone, so every full stop is split off."""
    return [token for piece in text.replace("’", "'").split() for token in _treebank(piece).split()]


def _treebank(piece: str) -> str:
    """The rules are slow, so pieces that differ only in words that no rule reads share a result."""
    words = iter(_UNREAD_BY_TREEBANK.findall(piece))
    shape = _apply_treebank(_UNREAD_BY_TREEBANK.sub(_PLACEHOLDER, piece))
    return re.sub(_PLACEHOLDER, lambda _: next(words), shape)


@lru_cache(maxsize=200_000)
def _apply_treebank(piece: str) -> str:
    from nltk.tokenize.treebank import TreebankWordTokenizer

    return " ".join(TreebankWordTokenizer().tokenize(piece))
