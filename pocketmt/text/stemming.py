"""Snowball stems, from nltk. They need no download."""

from collections.abc import Callable
from functools import cache, lru_cache

from nltk.stem.snowball import SnowballStemmer
from nltk.tokenize.toktok import ToktokTokenizer

from pocketmt.corpus.languages import base_code, language_name
from pocketmt.errors import InputError


@cache
def word_stemmer(language: str) -> Callable[[str], str] | None:
    """From a word to its lower-case stem, for a language that Snowball knows."""
    name = language_name(base_code(language)).lower()
    if name not in SnowballStemmer.languages:
        return None
    return lru_cache(maxsize=200_000)(SnowballStemmer(name).stem)


def text_stemmer(language: str) -> Callable[[str], str]:
    stem = word_stemmer(language)
    if not stem:
        raise InputError(
            f"There is no stemmer for {language_name(language)}. Take stem out of ablation.steps."
        )
    tokenize = ToktokTokenizer().tokenize
    return lambda text: " ".join(map(stem, tokenize(text)))
