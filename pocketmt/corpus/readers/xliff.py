"""Pairs from XLIFF, including files whose sources are keys and Xcode's exports of plurals."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers import catalogue, keyed
from pocketmt.corpus.readers.apple import FORMAT_KEY
from pocketmt.corpus.readers.plurals import (
    SLOT,
    UNTRANSLATED,
    Choice,
    Message,
    fill_slots,
    parse_icu,
)
from pocketmt.corpus.readers.xliff_units import Languages, Segment, segments
from pocketmt.corpus.rows import Row, Unreadable

_SAMPLE_SEGMENTS = 200
# The ids that Xcode gives to one case of a substitution, from .stringsdict and from .xcstrings.
_CASE_IDS = (
    re.compile(r"/(?P<key>.*):dict/(?P<slot>[^/:]+):dict/(?P<case>\w+):dict/:string", re.DOTALL),
    re.compile(
        r"(?P<key>.*)\|==\|substitutions\.@?(?P<slot>[^|]+?)@?\.plural\.(?P<case>\w+)", re.DOTALL
    ),
)


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read one pair for each segment. Untranslated and unapproved ones are set aside."""
    if document.partner:
        yield from keyed.read("XLIFF", _entries, document, settings, notes)
        return
    found = segments(document, settings, notes)
    sample = list(islice(found, _SAMPLE_SEGMENTS))
    if _are_keys(sample):
        raise catalogue.only_keys(document.name, "XLIFF sources", (x.source for x in sample))
    flips: dict[Languages, bool | None] = {}
    pending: list[Row] = []  # Held back until the file proves to have both languages.
    parts: dict[tuple[str, str, bool], list[Segment]] = {}
    for segment in chain(sample, found):
        line, source, target, reason, languages, _, table = segment
        if languages not in flips:
            flips[languages] = catalogue.is_flipped(*languages, settings)
        if (flip := flips[languages]) is None:
            pending.append(Unreadable(line, "in other languages", source))
        elif (whole := _part_of(segment)) is not None:
            parts.setdefault((table, whole, flip), []).append(segment)
        else:
            pending += catalogue.bilingual_rows(line, source, target, reason, flip, settings)
        if set(flips.values()) != {None}:
            yield from pending
            pending.clear()
    if pending or not flips:
        stated = {tag for tags in flips for tag in tags if tag}
        raise catalogue.other_languages(document.name, stated, settings)
    for (_, _, flip), members in parts.items():
        yield from _whole_sentences(members, flip, settings)


def holds_keys(document: Document, settings: CorpusSettings) -> bool:
    """Whether its sources are keys, so that it needs the other language's file."""
    return _are_keys(list(islice(segments(document, settings, []), _SAMPLE_SEGMENTS)))


def _are_keys(sample: Sequence[Segment]) -> bool:
    return keys.are_keys([(each.source, each.target) for each in sample])


def _entries(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[keyed.Entry]:
    found = list(segments(document, settings, notes))
    # The original language's file may have the text as its source, and the key as its name.
    by_source = _are_keys(found[:_SAMPLE_SEGMENTS])
    for each in found:
        key = each.source if by_source else each.key
        message = catalogue.marked(parse_icu(each.target), each.reason)
        if not (by_source or each.target):
            message = parse_icu(each.source)
        yield keyed.Entry(each.line, key, message, key)


def _case_id(segment: Segment) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(segment.key) for pattern in _CASE_IDS)), None)


def _part_of(segment: Segment) -> str | None:
    """The key of the string, if the segment is a substitution's case or has a slot for one."""
    if case := _case_id(segment):
        return case["key"]
    if (suffix := f":dict/{FORMAT_KEY}:dict/:string") in segment.key:
        return segment.key.removesuffix(suffix).removeprefix("/")
    has_slot = SLOT.search(segment.source) or SLOT.search(segment.target)
    return segment.key.partition("|==|")[0] if has_slot else None


def _whole_sentences(
    members: Sequence[Segment], flip: bool, settings: CorpusSettings
) -> Iterator[Row]:
    slots: list[dict[str, dict[str, Message]]] = [{}, {}]
    templates = []
    for each in members:
        if not (case := _case_id(each)):
            templates.append(each)
            continue
        target = catalogue.marked(each.target, each.reason if each.target else UNTRANSLATED)
        slots[1].setdefault(case["slot"], {})[case["case"]] = target
        if each.source:
            slots[0].setdefault(case["slot"], {})[case["case"]] = each.source

    def filled(template: Message, side: int) -> Message:
        own = slots[side]
        return fill_slots(template, lambda x: Choice(x[2], own[x[2]]) if x[2] in own else None)

    for each in templates:
        # Translators leave alone a string that is only a slot.
        is_bare = SLOT.fullmatch(each.source) and each.target in ("", each.source)
        target = each.source if is_bare else catalogue.marked(each.target, each.reason)
        sides = filled(each.source, 0), filled(target, 1)
        yield from catalogue.rows(each.line, sides[flip], sides[not flip], settings)
    used = {x[2] for each in members for x in SLOT.finditer(f"{each.source} {each.target}")}
    for each in members:
        # With no sentence to go into, a case is all there is of its string.
        if (case := _case_id(each)) and case["slot"] not in used:
            line, source, translation, reason, *_ = each
            yield from catalogue.bilingual_rows(line, source, translation, reason, flip, settings)
