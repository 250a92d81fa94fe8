"""Telling a key, such as `shop.hours`, from text."""

import re
from collections.abc import Collection, Sequence

_KEY = re.compile(r"(?=.*[A-Za-z]{2})\w[\w-]*+(?:(?:\.|::)\w[\w-]*+)++|\w*[A-Za-z]_\w+", re.ASCII)
# These may also be words, such as "iPhone" and "read-only", so one alone proves nothing.
_LIKE_A_KEY = re.compile(r"[a-z0-9]++(?:[-:/][\w-]+|[A-Z]\w*)|(?:[A-Z][a-z]+){2,}|[A-Za-z]*\d+")
_ARGUMENTS = re.compile(r"(?: %[\w$@.]+)+$")


def is_key(text: str) -> bool:
    """Whether a text is clearly an identifier, such as `shop.hours` or `cart_total %lld`."""
    return len(text) < 200 and _KEY.fullmatch(_ARGUMENTS.sub("", text)) is not None


def could_be_key(text: str) -> bool:
    """Like `is_key`, but also true of `saveButton`, `save-button` and `k12`."""
    return is_key(text) or (len(text) < 200 and _LIKE_A_KEY.fullmatch(text) is not None)


def are_keys(texts: Sequence[tuple[str, str]]) -> bool:
    """Whether the originals in a sample of (original, translation) are keys rather than text."""
    changed = [original for original, translation in texts if original != translation]
    keys = sum(map(could_be_key, changed))
    phrases = sum(" " in original and not is_key(original) for original in changed)
    is_clear = keys > 2 or any(map(is_key, changed))
    return is_clear and keys > len(changed) / 2 and phrases <= len(changed) / 5


def mostly_keys(texts: Collection[str]) -> bool:
    """Whether there are several texts, and nearly all could be keys."""
    return sum(map(could_be_key, texts)) > max(0.8 * len(texts), 2)


def is_key_for(text: str, translation: str) -> bool:
    """Whether a key stands beside a translation. A name such as `Node.js` is on both sides."""
    is_translated = bool(translation.strip()) and text not in translation
    return is_key(text) and is_translated and not is_key(translation)
