"""XLIFF 1.2 and 2.x."""

from collections.abc import Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.readers.xmlfile import Element, elements, unwrap
from pocketmt.corpus.rows import Row, Unreadable


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read one pair for each segment. Untranslated and unreviewed ones are set aside."""
    flips: dict[tuple[str | None, str | None], bool | None] = {}
    pending: list[Row] = []  # Held back until the file proves to have both languages.
    for unit in elements(document, ("trans-unit", "unit"), settings, notes):
        tags = (
            _inherited(unit, "source-language") or _inherited(unit, "srcLang"),
            _inherited(unit, "target-language") or _inherited(unit, "trgLang"),
        )
        if tags not in flips:
            flips[tags] = catalogue.is_flipped(*tags, settings)
        codes = {data.get("id"): data.text or "" for data in unit.iterfind(".//{*}data")}
        for segment in unit.findall("{*}segment") or [unit]:
            source, target = segment.find("{*}source"), segment.find("{*}target")
            original, translation = (
                "" if side is None else unwrap(_text(side, codes), side)
                for side in (source, target)
            )
            line = segment.sourceline
            if (flip := flips[tags]) is None:
                pending.append(Unreadable(line, "in other languages", original))
            else:
                skip_reason = _skip_reason(segment, target)
                pending.append(catalogue.entry(line, original, translation, flip, skip_reason))
        if set(flips.values()) != {None}:
            yield from pending
            pending.clear()
    if pending or not flips:
        stated = {tag for tags in flips for tag in tags if tag}
        raise catalogue.other_languages(document.name, stated, settings)


def _skip_reason(segment: Element, target: Element | None) -> str | None:
    if _inherited(segment, "translate") == "no":
        return catalogue.NOT_TO_TRANSLATE
    state = segment.get("state") or ("" if target is None else target.get("state", ""))
    if state in ("new", "initial", "needs-translation"):
        return catalogue.UNTRANSLATED
    return catalogue.FUZZY if state.startswith("needs-") else None


def _inherited(element: Element, attribute: str) -> str | None:
    values = (node.get(attribute) for node in (element, *element.iterancestors()))
    return next(filter(None, values), None)


def _text(element: Element, codes: dict[str, str]) -> str:
    """The text, with each inline code as what it stands for, where the file says."""
    parts = [element.text or ""]
    for child in element:
        if child.tag.rpartition("}")[2] == "cp":
            parts.append(_code_point(child))
        stands_for = (
            codes.get(child.get("dataRef"))
            or child.get("equiv-text")
            or child.get("disp")
            or child.get("equiv", "")
        )
        parts += [
            codes.get(child.get("dataRefStart"), ""),
            _text(child, codes) or stands_for,
            codes.get(child.get("dataRefEnd"), ""),
            child.tail or "",
        ]
    return "".join(parts)


def _code_point(element: Element) -> str:
    try:
        return chr(int(element.get("hex", ""), 16))
    except (ValueError, OverflowError):
        return "\ufffd"
