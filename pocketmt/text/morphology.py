"""Lemmas from simplemma, and Snowball and Porter stems from nltk. Neither needs a download."""

from collections.abc import Callable
from functools import cache, lru_cache

from nltk.stem.porter import PorterStemmer
from nltk.stem.snowball import SnowballStemmer
from simplemma import Lemmatizer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from pocketmt.corpus.languages import base_code, language_name

_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


@cache
def word_lemmatiser(language: str) -> Callable[[str], str] | None:
    """Return a word-to-lemma function, or None if simplemma lacks the language.

    Names keep their capital.
    """
    code = _SIMPLEMMA_CODES.get(base_code(language), base_code(language))
    if code not in SUPPORTED_LANGUAGES:
        return None
    lemmatise = Lemmatizer(cache_max_size=200_000).lemmatize
    return lambda word: lemmatise(word, code) if word else word


@cache
def word_stemmer(language: str) -> Callable[[str], str] | None:
    """Return a word-to-lowercase-stem function, or None if Snowball lacks the language."""
    name = language_name(base_code(language)).lower()
    if name not in SnowballStemmer.languages:
        return None
    return lru_cache(maxsize=200_000)(SnowballStemmer(name).stem)


@cache
def porter_stemmer(language: str) -> Callable[[str], str] | None:
    """Return the Porter stemmer for English, and None for any other language."""
    return lru_cache(maxsize=200_000)(PorterStemmer().stem) if base_code(language) == "en" else None
