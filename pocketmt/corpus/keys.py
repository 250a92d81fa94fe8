"""Telling a key, such as `shop.hours`, from text."""

import re
from collections.abc import Collection, Sequence

_KEY = re.compile(
    r"(?=.*[A-Za-z]{3})\w[\w-]*+(?:(?:\.|::)\w[\w-]*+)++|\w*[A-Za-z]_\w+"
    r"|[a-z]{3,}(?:[A-Z][a-z]+)+\d*|(?:NS|CF)(?:[A-Z]+[a-z]+){2,}",
    re.ASCII,
)
# These may also be words, such as "iPhone" and "read-only", so one alone proves nothing.
_LIKE_A_KEY = re.compile(r"[a-z0-9]++(?:[-:/][\w-]+|[A-Z]\w*)|(?:[A-Z][a-z]+){2,}|[A-Za-z]*\d+")
KEY_HEADINGS = ("key", "id", "name", "clave", "identifier")
_TEXT_HEADING = re.compile(r"value|valor|texto?|translation|traducción|string|message|mensaje")
_NOTE_HEADING = re.compile(r"(?:comment|comentario|descrip|context|not[ea]|max)[\w ]*|")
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
    is_most = keys > len(changed) / 2 and phrases <= len(changed) / 5
    return (is_clear and is_most) or name_sentences(texts)


def name_sentences(texts: Sequence[tuple[str, str]]) -> bool:
    """Whether single words stand beside whole sentences, which they cannot translate."""
    filled = [(word, text) for word, text in texts if word.strip() and text.strip()]
    words = sum(word.isascii() and " " not in word.strip() for word, _ in filled)
    sentences = sum(len(text.split()) > 3 for _, text in filled)
    return len(filled) > 2 and words > 0.95 * len(filled) and sentences > len(filled) / 2


def key_and_text(header: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the keys and their texts, if a header has those and otherwise only notes."""
    labels = [label.strip().casefold() for label in header]
    main = [at for at, label in enumerate(labels) if not _NOTE_HEADING.fullmatch(label)]
    ids = [at for at in main if labels[at] in KEY_HEADINGS]
    texts = [at for at in main if _TEXT_HEADING.fullmatch(labels[at])]
    return (ids[0], texts[0]) if len(ids) == len(texts) == 1 and len(main) == 2 else None


def mostly_keys(texts: Collection[str]) -> bool:
    """Whether there are several texts, and nearly all could be keys."""
    return sum(map(could_be_key, texts)) > max(0.8 * len(texts), 2)


def is_key_for(text: str, translation: str) -> bool:
    """Whether a key stands beside a translation. A name such as `Node.js` is on both sides."""
    is_translated = bool(translation.strip()) and text not in translation
    return is_key(text) and is_translated and not is_key(translation)
