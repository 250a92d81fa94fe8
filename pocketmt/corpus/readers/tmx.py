"""TMX translation memories."""

import re
from collections.abc import Iterator
from itertools import product

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.keys import is_key_for
from pocketmt.corpus.readers.catalogue import (
    A_KEY,
    NOT_A_TRANSLATION,
    is_form_field,
    other_languages,
    pick_tags,
)
from pocketmt.corpus.readers.inline import segment_text
from pocketmt.corpus.readers.plurals import UNTRANSLATED
from pocketmt.corpus.readers.xmlfile import XML, Element, elements
from pocketmt.corpus.rows import UNAPPROVED, Pair, Row, Unreadable

# TMX has no states, so tools put theirs in properties.
_STATE_PROPERTY = re.compile(r"(?:confirmationlevel|status|state)$", re.IGNORECASE)
_UNFINISHED = re.compile(r"reject|draft|fuzzy|unapproved|needs", re.IGNORECASE)


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read the source and target variants of each translation unit."""
    picked: dict[tuple[str, ...], tuple[str | None, str | None]] = {}
    pending: list[Row] = []  # Held back until the file proves to have both languages.
    found = False
    for unit in elements(document, ("tu",), settings, notes):
        texts: dict[str, list[str]] = {}
        for segment in unit.iterfind("{*}tuv/{*}seg"):
            texts.setdefault(_language(segment.getparent()), []).append(segment_text(segment, {}))
        if (tags := tuple(texts)) not in picked:
            picked[tags] = pick_tags(document.name, tags, settings)
        source, target = picked[tags]
        if source and target:
            found = True
            state = None if settings.keep_unapproved else _unfinished_state(unit, (source, target))
            # A unit may give alternatives in one language.
            both = product(texts[source], texts[target])
            pending += [_row(unit.sourceline, one, other, state) for one, other in both]
        else:
            text = "\t".join(versions[0] for versions in texts.values())
            pending.append(Unreadable(unit.sourceline, UNTRANSLATED, text))
        if found:
            yield from pending
            pending.clear()
    if not found:
        raise other_languages(document.name, {tag for tags in picked for tag in tags}, settings)


def _row(line: int, source: str, target: str, state: str | None) -> Row:
    has_key = is_key_for(source, target) or is_key_for(target, source)
    reason = A_KEY if has_key else state and f"{UNAPPROVED}{state}"
    if is_form_field(source) or is_form_field(target):
        reason = NOT_A_TRANSLATION
    return Unreadable(line, reason, f"{source}\t{target}") if reason else Pair(line, source, target)


def _language(variant: Element) -> str:
    return variant.get(f"{XML}lang") or variant.get("lang") or ""


def _unfinished_state(unit: Element, tags: tuple[str, str]) -> str | None:
    states = (
        (prop.text or "").strip()[:40]
        for prop in unit.iter("{*}prop")
        if _STATE_PROPERTY.search(prop.get("type", ""))
        and _language(prop.getparent()) in ("", *tags)
    )
    return next(filter(_UNFINISHED.search, states), None)
