"""Repairs of damaged rows. Each leaves undamaged text exactly as it is."""

import re
from contextlib import suppress
from html import unescape
from html.entities import html5

import ftfy

# UTF-8 read as Mac Roman, in the forms that ftfy leaves because they could be mathematics.
_MAC_ROMAN = re.compile(r"[^\W\d]√[°∫]|√[°∫][^\W\d]|¬[ø°](?:[^\W\d]|√)")

_BLOCKS = frozenset(
    ["blockquote", "br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "table",
     "td", "th", "tr", "ul"]
)  # fmt: skip
_HTML = _BLOCKS | {"a", "b", "em", "i", "span", "strong", "u"}
_TAG = re.compile(r"<(?P<end>/)?(?P<name>[A-Za-z][\w:-]*)(?P<rest>\s+[\w:-]+\s*=[^<>]*|\s*/)?\s*>")
_INVISIBLE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*>(?:(?!<\1).)*?</\1\s*>|\{\\an?\d\}",
    re.DOTALL | re.IGNORECASE,
)
_FORUM_CODE = re.compile(r"\[(b|i|u|url|quote|color|code)(?:=[^\[\]]*)?\]|\[/(\w+)\]")
_FORUM_END = re.compile(r"\[/(b|i|u|url|quote|color|code)\]")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|(?P<name>[A-Za-z][A-Za-z0-9]+));")


def repair_encoding(text: str) -> str:
    """Undo decoding with the wrong encoding. Letters that were lost stay lost."""
    if text.isascii():
        return text
    if _MAC_ROMAN.search(text):
        with suppress(UnicodeError):
            return text.encode("mac-roman").decode()
    return ftfy.fix_encoding(text)


def strip_markup(text: str) -> str:
    """Remove tags and decode entities. `a < b` and a lone `<name>` are text, and stay."""
    if not any(sign in text for sign in "<&[{"):
        return text
    plain = _ENTITY.sub(_decode_entity, _strip_forum_codes(_strip_tags(_INVISIBLE.sub("", text))))
    return text if plain == text else " ".join(plain.split())


def _strip_tags(text: str) -> str:
    closed = {tag["name"] for tag in _TAG.finditer(text) if tag["end"]}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name in _BLOCKS:
            return " "
        return "" if name in _HTML or tag["rest"] or tag["name"] in closed else tag[0]

    return _TAG.sub(replacement, text)


def _strip_forum_codes(text: str) -> str:
    """Only codes that are closed, since `items[i]` is text."""
    closed = set(_FORUM_END.findall(text))
    return _FORUM_CODE.sub(lambda code: "" if (code[1] or code[2]) in closed else code[0], text)


def _decode_entity(entity: re.Match[str]) -> str:
    # `unescape` alone would read the start of `&notes;` as the sign ¬.
    return html5.get(f"{entity['name']};", entity[0]) if entity["name"] else unescape(entity[0])
