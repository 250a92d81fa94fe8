"""The segments of XLIFF 1.2 and 2.x, and their states in Trados, memoQ and Phrase."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.languages import base_code, without_variant
from pocketmt.corpus.readers.catalogue import NOT_TO_TRANSLATE, is_flipped
from pocketmt.corpus.readers.inline import copy_codes, segment_text
from pocketmt.corpus.readers.xmlfile import XML, Element, elements, local_name
from pocketmt.corpus.rows import UNAPPROVED

Languages = tuple[str | None, str | None]

_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
# Phrase writes its codes in the text: `{b>bold<b}`, and `{j}` where segments were joined.
_PHRASE_FORMATTING = re.compile(r"\{(?:[biu_^]{1,4}|\d+)>|<(?:[biu_^]{1,4}|\d+)\}")
_UNFINISHED = re.compile(
    r"^(?:x-)?(?:new|initial)$|needs|reject|draft|fuzzy|(?:un|not[-_]?)(?:approved|translated)",
    re.IGNORECASE,
)
_SUGGESTED = re.compile(r"fuzzy|suggestion|leveraged-mt")
_FINISHED = ("translated", "reviewed", "signed-off", "final")
_TRADOS_FINISHED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_MEMOQ_FINISHED = re.compile(r"(?<!un)(?<!not)confirmed|proofread", re.IGNORECASE)


class Segment(NamedTuple):
    """A source, its target, and any reason to set them aside."""

    line: int
    source: str
    target: str
    reason: str | None
    languages: Languages
    key: str
    """The `resname`, `name` or `id` of its unit."""
    table: str
    """The file that its unit was extracted from."""


def segments(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Segment]:
    """Yield every segment that has text. Notes and suggested matches are not read."""
    trados_codes: dict[str, str] = {}
    for unit in elements(document, ("trans-unit", "unit", "tag"), settings, notes):
        if local_name(unit) == "tag":
            trados_codes[unit.get("id", "")] = unit.findtext("{*}ph", "")
            continue
        stored = {x.get("id", ""): x.text or "" for x in unit.iterfind("{*}originalData/{*}data")}
        key = unit.get("resname") or unit.get("name") or unit.get("id", "")
        table = _inherited(unit, "original") or ""
        # A split segment's id has a space, which Trados escapes in `mid`.
        levels = {
            each.get("id", "").replace(" ", "_x0020_"): each.get("conf", "Unspecified")
            for each in unit.iterfind("{*}seg-defs/{*}seg")
        }
        for holder in unit.findall("{*}segment") or [unit]:
            source, target, languages = _sides(holder, unit, settings)
            for line, one, other, mid in _split(holder, source, target):
                copy_codes(one, other)
                texts = [segment_text(side, stored or trados_codes) for side in (one, other)]
                if f"{_PHRASE}confirmed" in unit.attrib:
                    texts = [_PHRASE_FORMATTING.sub("", x).replace("{j}", " ") for x in texts]
                reason = _reason(holder, target, levels.get(mid))
                if _has_text(one) or _has_text(other):
                    yield Segment(line, texts[0], texts[1], reason, languages, key, table)


def _sides(
    holder: Element, unit: Element, settings: CorpusSettings
) -> tuple[Element | None, Element | None, Languages]:
    """A language on the text itself overrides the unit's, and that overrides the file's."""
    source = holder.find("{*}source")
    original = (
        _language(source) or _inherited(unit, "source-language") or _inherited(unit, "srcLang")
    )
    usual = _inherited(unit, "target-language") or _inherited(unit, "trgLang")
    if (own := _language(unit)) and _code(own) != _code(original or own):
        usual = own
    targets = [(each, (original, _language(each) or usual)) for each in holder.findall("{*}target")]
    if len(targets) > 1:
        targets.sort(key=lambda each: is_flipped(original, each[1][1], settings) is None)
    return source, *(targets[0] if targets else (None, (original, usual)))


def _split(
    holder: Element, source: Element | None, target: Element | None
) -> Iterator[tuple[int, Element | None, Element | None, str]]:
    """XLIFF 1.2 marks segments inside a unit. They pair by `mid` if the target has marks too."""
    sources, targets = _marks(holder.find("{*}seg-source")), _marks(target)
    if not sources or (not targets and _has_text(target)):
        yield holder.sourceline, source, target, next(iter(sources), "")
        return
    for mid, mark in (sources | {x: targets[x] for x in targets if x not in sources}).items():
        yield mark.sourceline, sources.get(mid), targets.get(mid), mid


def _marks(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iterfind(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks)}


def _reason(holder: Element, target: Element | None, trados_level: str | None) -> str | None:
    is_header = holder.get("restype") == "x-gettext-domain-header"
    if is_header or _inherited(holder, "translate") == "no":
        return NOT_TO_TRANSLATE
    stated = dict(holder.items() + ([] if target is None else target.items()))
    if stated.get("equiv-trans") == "no":
        return "marked as not a direct translation"
    state = _unfinished_state(stated, trados_level)
    return f"{UNAPPROVED}{state[:40]}" if state else None


def _unfinished_state(stated: dict[str, str], trados_level: str | None) -> str | None:
    """A tool's own status decides, since those tools do not keep XLIFF's up to date."""
    if trados_level:
        return None if trados_level in _TRADOS_FINISHED else trados_level
    if status := stated.get("{MQXliff}status"):
        return None if _MEMOQ_FINISHED.search(status) else status
    if stated.get(f"{_PHRASE}confirmed") in ("0", "false"):
        return "unconfirmed"
    state, approved = stated.get("state", ""), stated.get("approved", "").lower()
    detail = stated.get("state-qualifier") or stated.get("subState", "")
    if "reject" in detail.lower():
        return detail
    if _UNFINISHED.search(state):
        return state
    # The qualifier tells where a target came from, which does not matter once it is confirmed.
    if _SUGGESTED.search(detail) and state.lower() not in _FINISHED and approved != "yes":
        return detail
    return "approved=no" if approved == "no" else None


def _has_text(side: Element | None) -> bool:
    return side is not None and any(map(str.strip, side.itertext()))


def _language(element: Element | None) -> str | None:
    return None if element is None else element.get(f"{XML}lang")


def _code(tag: str) -> str:
    return base_code(without_variant(tag))


def _inherited(element: Element, attribute: str) -> str | None:
    values = (node.get(attribute) for node in (element, *element.iterancestors()))
    return next(filter(None, values), None)
