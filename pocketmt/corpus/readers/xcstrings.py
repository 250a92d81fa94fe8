"""Xcode string catalogues, with their variations and substitutions."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.readers.plurals import Choice, Message, fill_slots
from pocketmt.corpus.readers.trees import json_values
from pocketmt.corpus.rows import UNAPPROVED, Row, Unreadable
from pocketmt.errors import InputError

_Node = dict[str, Any]
_PHRASES = "a set of Siri phrases, which do not correspond one by one"


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read one pair for each key and variation. Entries that await review are set aside."""
    text = Text(document, settings, notes).read()
    try:
        yield from _rows(document.name, text, settings)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{document.name} is not an Xcode string catalogue ({error}). "
            "Open and save it in Xcode, or check --format."
        ) from None


def _rows(name: str, text: str, settings: CorpusSettings) -> Iterator[Row]:
    content = json.loads(text)
    original, strings = content["sourceLanguage"], content["strings"]
    tags = {original, *(tag for item in strings.values() for tag in item.get("localizations", ()))}
    source, target = catalogue.pick_tags(name, sorted(tags), settings)
    if not source or not target:
        raise catalogue.other_languages(name, tags, settings)
    counter = LineCounter(text)
    lines = {path[1]: counter.at(at) for path, at, _ in json_values(text, name) if len(path) == 2}
    is_key = keys.could_be_key if keys.mostly_keys(strings) else keys.is_key
    for key, item in strings.items():
        if item.get("shouldTranslate") is False:
            yield Unreadable(lines[key], catalogue.NOT_TO_TRANSLATE, key)
            continue
        versions = item.get("localizations", {})
        # In the language that the app was written in, a key is its own text until edited.
        versions.setdefault(original, {"stringUnit": {"value": key}})
        one, other = (
            _message(versions.get(tag, {}), key if is_key(key) else None, tag == original)
            for tag in (source, target)
        )
        yield from catalogue.rows(lines[key], one, other, settings)


def _message(version: _Node, identifier: str | None, is_original: bool) -> Message:
    slots: dict[str, _Node] = {}

    def build(node: _Node, slot: str = "", argument: str = "%arg") -> Message:
        slots.update(node.get("substitutions", {}))
        for kind, cases in node.get("variations", {}).items():
            return Choice(slot or kind, {x: build(cases[x], slot, argument) for x in cases})
        if phrases := node.get("stringSet", {}).get("values"):
            return catalogue.marked(" / ".join(phrases), _PHRASES)
        unit = node.get("stringUnit", {})
        value, state = unit.get("value", "").replace("%arg", argument), unit.get("state")
        if value == identifier:
            return catalogue.marked(value, catalogue.A_KEY)
        # Xcode leaves the original text "new".
        awaits_review = state in ("new", "needs_review") and not is_original
        return catalogue.marked(value, f"{UNAPPROVED}{state}" if awaits_review else None)

    def substitution(found: re.Match[str]) -> Message | None:
        if not (node := slots.get(found[2])):
            return None
        numbered = len(slots) > 1 and "argNum" in node
        position = found[1] or (f"{node['argNum']}$" if numbered else "")
        return build(node, found[2], f"%{position}{node.get('formatSpecifier', '@')}")

    return fill_slots(build(version), substitution)
