"""A parser for Android's string resources."""

import re
from collections.abc import Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import unescape
from pocketmt.corpus.readers.catalogue import A_KEY, NOT_TO_TRANSLATE, marked
from pocketmt.corpus.readers.keyed import Entry
from pocketmt.corpus.readers.plurals import Choice, Message, parse_icu
from pocketmt.corpus.readers.xmlfile import Element, elements, local_name, restore_controls

_REFERENCE = re.compile(r"[@?][\w.:*]+/[\w.]+|@null")
_TOKEN = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\.|"|[ \t\n]+', re.DOTALL)
_QUOTE = "\0"  # Stands for an attribute's quote, which is not Android's to remove.


def parse(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Entry]:
    """Yield each string, each plural, and each item of a string array."""
    for element in _resources(document, settings, notes):
        kind = element.get("type") if element.tag == "item" else local_name(element)
        key = f"{kind}/{element.get('name')}/{element.get('product', 'default')}"
        reason = NOT_TO_TRANSLATE if element.get("translatable") == "false" else None
        items = element.findall("item")
        if kind == "string-array":
            for index, item in enumerate(items):
                # Arrays of different lengths do not correspond item by item.
                place = f"{key}[{index}/{len(items)}]"
                yield Entry(item.sourceline, place, marked(_message(item), reason))
        else:
            cases = {item.get("quantity", ""): _message(item) for item in items}
            message = Choice("count", cases) if kind == "plurals" else _message(element)
            yield Entry(element.sourceline, key, marked(message, reason))


def _resources(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Element]:
    for root in elements(document, ("resources",), settings, notes):
        for element in root.iter("{*}string", "{*}plurals", "{*}string-array", "item"):
            if element.tag != "item" or element.get("type") == "string":
                yield element


def _message(element: Element) -> Message:
    """Resolve quotes, escapes and white space as Android's compiler does."""
    raw, quoted = _markup(element).strip(" \t\n"), False
    if _REFERENCE.fullmatch(raw):
        return marked(raw, A_KEY)

    def resolve(token: re.Match[str]) -> str:
        nonlocal quoted
        if token[0] == '"':
            quoted = not quoted
            return ""
        if token[0].startswith("\\"):
            return unescape(token[0]) if token[0][1] in "unt" else token[0][1]
        return token[0] if quoted else " "

    text = _TOKEN.sub(resolve, raw).replace(_QUOTE, '"')
    return parse_icu(restore_controls(text))


def _markup(element: Element) -> str:
    """The content with its HTML tags. `xliff:g` only guards a placeholder, so it is dropped."""
    parts = [element.text or ""]
    for child in element:
        name, inside = local_name(child), _markup(child)
        if name != "g":
            attributes = "".join(f" {k}={_QUOTE}{v}{_QUOTE}" for k, v in child.items())
            inside = f"<{name}{attributes}" + (f">{inside}</{name}>" if inside else "/>")
        parts += [inside, child.tail or ""]
    return "".join(parts)
