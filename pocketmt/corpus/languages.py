"""Language codes and names, as file names, headers and catalogues spell them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from babel import Locale, localedata
from babel.core import get_global

# A language, then perhaps a script and a region: es, spa, es-MX, es_419, zh-Hans-CN.
_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-(?:[a-z]{2}|\d{3}))?")
_ANDROID_TAG = re.compile(r"([a-z]{2,3})-r([a-z]{2})|b\+([a-z0-9+]+)")
# Codes that corpora use as synonyms, though the standard keeps them apart.
_SYNONYMS = {"nb": "no", "fil": "tl"}
_OTHER_NAMES = {"castellano": "es", "castilian": "es", "mandarin": "zh", "farsi": "fa"}


def base_code(tag: str) -> str:
    """The short code of a language: `spa`, `es-MX`, `Spanish` and `Español` all give `es`.

    A tag that is not known comes back in lower case.
    """
    folded = _fold(tag)
    name = _without_region(folded)
    return _code(folded) or _names_in("en").get(name) or _own_names().get(name) or folded


def language_name(tag: str) -> str:
    """The English name, for messages."""
    return str(Locale("en").languages.get(base_code(tag), tag))


def is_language(label: str) -> bool:
    """Whether `label` is the code or the English name of any language."""
    folded = _fold(label)
    return _code(folded) in Locale("en").languages or folded in _names_in("en")


def side_of(label: str, source: str, target: str) -> int | None:
    """0 if `label` names the source language, 1 if the target, and otherwise None."""
    folded = _fold(label)
    for side, tag in enumerate((source, target)):
        if folded == _fold(tag):
            return side
    codes = base_code(source), base_code(target)
    if codes[0] == codes[1] or label in ("-".join(codes), "-".join(reversed(codes))):
        return None  # Only an exact tag tells pt-BR from pt-PT, and `es-en` names a pair.
    name = _without_region(folded)
    readings = {_code(folded), *(_names_in(code).get(name) for code in ("en", *codes))}
    return next((side for side, code in enumerate(codes) if code in readings), None)


def best_labels(labels: Iterable[str], source: str, target: str) -> tuple[list[str], list[str]]:
    """The labels that name each side. An exact tag wins over a regional variant."""
    sides = [(label, side_of(label, source, target)) for label in labels]

    def best(side: int, tag: str) -> list[str]:
        found = [label for label, named in sides if named == side]
        return [label for label in found if _fold(label) == _fold(tag)] or found

    return best(0, source), best(1, target)


def without_variant(tag: str) -> str:
    """`es-ES-modern`, `es_ES.UTF-8` and `es-ES@euro` all give `es-es`.

    This is for tags that a file declares. In a name, what follows a language may be anything.
    """
    found = re.match(rf"{_TAG.pattern}(?=[-.@])", folded := _fold(tag))
    if not found or _code(folded):
        return tag
    return found[0] if _code(found[0]) else found[1]


def is_main_region(label: str) -> bool:
    """Whether a tag names the region that its language implies, as `es-ES` and `en-US` do."""
    likely = get_global("likely_subtags").get(base_code(label), "")
    return _fold(label).endswith(f"-{likely.rpartition('_')[2].lower()}")


@lru_cache(maxsize=4096)
def _fold(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label.strip().casefold().replace("_", "-"))
    if android := _ANDROID_TAG.fullmatch(letters):
        return "-".join(filter(None, android.groups())).replace("+", "-")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _without_region(name: str) -> str:
    return re.sub(r"\s*\([^()]*\)$", "", name)


def _code(folded: str) -> str | None:
    tag = _TAG.fullmatch(folded)
    if not tag or (tag[2] and tag[2].title() not in Locale("en").scripts):
        return None
    code = get_global("language_aliases").get(tag[1], tag[1]).partition("_")[0]
    return _SYNONYMS.get(code, code)


@cache
def _names_in(language: str) -> dict[str, str]:
    """What speakers of `language` call each language."""
    names = Locale(language).languages if localedata.exists(language) else {}
    return {_fold(name): _code(_fold(tag)) or tag for tag, name in names.items()} | _OTHER_NAMES


@cache
def _own_names() -> dict[str, str]:
    codes = [code for code in localedata.locale_identifiers() if len(code) == 2]
    return {_fold(Locale(code).languages.get(code, code)): _code(code) or code for code in codes}
