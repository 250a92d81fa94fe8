"""Xcode string catalogues, with their plural and device variations."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import LineCounter, Text
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.rows import Pair, Row, Unreadable
from pocketmt.errors import InputError

_Units = dict[tuple[str, ...], dict[str, str]]
_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]')
_SKIPPED_STATES = {"new": catalogue.UNTRANSLATED, "needs_review": catalogue.FUZZY}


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
    lines = _key_lines(text)
    for key, item in strings.items():
        line, versions = lines[key], item.get("localizations", {})
        # In the language that the app was written in, a key is its own text until edited.
        versions.setdefault(original, {"stringUnit": {"value": key}})
        ours, theirs = _units(versions.get(source, {})), _units(versions.get(target, {}))
        for unit in (ours if source == original else theirs if target == original else {}).values():
            unit.pop("state", None)  # Xcode leaves the original text "new".
        if item.get("shouldTranslate") is False:
            yield Unreadable(line, catalogue.NOT_TO_TRANSLATE, key)
            continue
        for path in _paths(ours, theirs):
            one, other = _closest(ours, path), _closest(theirs, path)
            texts = one.get("value", ""), other.get("value", "")
            skip_reason = _SKIPPED_STATES.get(one.get("state", "")) or _SKIPPED_STATES.get(
                other.get("state", "")
            )
            if skip_reason or not all(texts):
                yield Unreadable(
                    line, skip_reason or catalogue.UNTRANSLATED, "\t".join(texts).strip()
                )
            else:
                yield Pair(line, *texts)


def _units(node: dict[str, Any], path: tuple[str, ...] = ()) -> _Units:
    """Every string of one language, by the variations that lead to it."""
    units: _Units = {}
    for kind, cases in node.get("variations", {}).items():
        for case, child in cases.items():
            units |= _units(child, (*path, kind, case))
    if "stringUnit" in node:
        unit = node["stringUnit"]
        substitutions = node.get("substitutions", {})
        # A string that is only a slot, such as %#@count@, has no words of its own.
        if not substitutions or not re.fullmatch(r"%(\d+\$)?#@\w+@", unit["value"]):
            units[path] = dict(unit)
        for slot, child in substitutions.items():
            units |= _units(child, (*path, "slot", slot))
    return units


def _paths(ours: _Units, theirs: _Units) -> list[tuple[str, ...]]:
    """List the variations of both sides. A plain string pairs with each of the other's."""
    paths = list(ours | theirs)
    for plain, varied in ((ours, theirs), (theirs, ours)):
        if list(plain) == [()] and () not in varied and any(p[0] != "slot" for p in varied):
            paths.remove(())
    return paths or [()]


def _closest(units: _Units, path: tuple[str, ...]) -> dict[str, str]:
    """A variation that one language lacks falls back to its general case, as it does in iOS."""
    general = [path] if path[-1:] in (("one",), ("zero",)) and len(units) > 1 else []
    for candidate in general or [path, (*path[:-1], "other"), path[:-2]]:
        if candidate in units and ("slot" in candidate) == ("slot" in path):
            return units[candidate]
    return {}


def _key_lines(text: str) -> dict[str, int]:
    """The line of each key two objects deep, which `json` does not report."""
    counter, depth, lines = LineCounter(text), 0, {}
    for token in _TOKEN.finditer(text):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 2 and token[2]:
            lines[json.loads(token[1])] = counter.at(token.start())
    return lines
