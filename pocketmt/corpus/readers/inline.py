"""The text of a segment in XLIFF or TMX, with its inline codes resolved."""

import html
import re
from collections.abc import Iterator, Mapping
from itertools import count

from lxml.html.defs import tags as html_tags

from pocketmt.corpus.readers.plurals import ICU_CHOICE
from pocketmt.corpus.readers.xmlfile import Element, local_name, unwrap

# Characters that the XML parser never returns.
_BREAK, _DROPPED = "\0", "\1"
_STANDALONE = ("x", "ph", "ut")
_HALF_A_PAIR = ("bpt", "ept", "it", "bx", "ex", "sc", "ec")
_MEANING = (
    "ctype", "type", "subType", "equiv", "equiv-text", "disp", "dataRef", "dataRefStart",
    "dataRefEnd",
)  # fmt: skip
_BREAK_TYPE = re.compile(
    r"(?:x-|xlf:)?(?:html-)?(?:[lpc]b|br|tab|p|li|td|div|h\d|(?:line|soft|page)[-_]?break)(?:_\d+)?",
    re.IGNORECASE,
)
_BREAK_CODE = re.compile(
    r"(?:[\s\u2028]|\\[nrt]|&#(?:x0*[ad9]|1[03]|9);|\{?\\(?:line|par|tab)\b\s*\}?"
    r"|<(?:\w+:)?(?:br|cr|tab|(?:line|soft)-?(?:break|return))\b[^<>]*>)++",
    re.IGNORECASE,
)
_MEMOQ_CODE = re.compile(r'</?mq:[\w-]+\s[^>]*?\bval="([^"]*)"')
_BLOCK_TAG = re.compile(r"</?(?:w|a|text):(?:p|h|tc|tr)[\s/>]")
_TAG = re.compile(r"</?([\w:-]*)")


def segment_text(segment: Element | None, codes: Mapping[str, str]) -> str:
    """Accept tracked changes, and write each code as the app's own, a placeholder or a space.

    `codes` has the original code for each id, where the file stores those apart.
    """
    if segment is None:
        return ""
    text = _content(segment, codes, count(1))
    if len(segment):
        text = re.sub(f"(?<= ){_DROPPED}+ ", "", text).replace(_DROPPED, "")
        text = " ".join(filter(None, map(str.strip, text.split(_BREAK))))
    return unwrap(text, segment)


def copy_codes(source: Element | None, target: Element | None) -> None:
    """Tools often leave only the id on a target's code, and what it stands for on the source's."""
    if source is None or target is None or not len(target):
        return
    originals = {(x.tag, x.get("id")): x for x in source.iterdescendants() if x.get("id")}
    for code in target.iterdescendants():
        if (original := originals.get((code.tag, code.get("id")))) is not None:
            for name in _MEANING:
                if name not in code.attrib and (value := original.get(name)):
                    code.set(name, value)


def _content(element: Element, codes: Mapping[str, str], numbers: Iterator[int]) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += [_inline(child, codes, numbers), child.tail or ""]
    return "".join(parts)


def _inline(element: Element, codes: Mapping[str, str], numbers: Iterator[int]) -> str:
    name, get = local_name(element), element.get
    if name == "cp":
        return _code_point(get("hex", ""))
    if _is_deleted(element) or name in ("sub", "note"):
        return _DROPPED
    kinds = get("ctype"), get("type"), get("subType"), get("equiv")
    breaks = get("mtype") == "seg" or any(_BREAK_TYPE.fullmatch(kind or "") for kind in kinds)
    nothing = _BREAK if breaks else _DROPPED
    if name not in _STANDALONE + _HALF_A_PAIR:
        start, end = (_literal(codes.get(get(x), "")) for x in ("dataRefStart", "dataRefEnd"))
        return f"{start or nothing}{_content(element, codes, numbers)}{end or nothing}"
    code = _original_code(element, codes)
    if name in _HALF_A_PAIR:
        return _literal(code) or (_BREAK if _BLOCK_TAG.match(code) else nothing)
    if breaks or get("id", "").startswith("LINE_BREAK") or _BREAK_CODE.fullmatch(code):
        return "\xa0" if code == "\xa0" else _BREAK
    if literal := _literal(code):
        return literal
    if name == "ut":
        return _DROPPED
    if get("xid", "").startswith("lockTU"):
        return f"{{locked{next(numbers)}}}"  # Trados gives each side's copy its own id.
    label = re.sub(r"\W", "_", get("equiv") or get("id") or get("x") or str(next(numbers)))
    return f"{{{label[:64]}}}"


def _original_code(element: Element, codes: Mapping[str, str]) -> str:
    get = element.get
    # Trados refers to its codes by `id`, and XLIFF 2 by `dataRef`.
    stored = codes.get(get("id") if local_name(element) == "x" else get("dataRef"))
    code = "".join(element.itertext()) or stored or get("equiv-text") or get("disp") or ""
    if memoq := _MEMOQ_CODE.match(code):
        return html.unescape(memoq[1])
    equivalent = get("equiv", "")
    # Angular puts a placeholder's name there.
    return code or ("" if equivalent.isidentifier() else equivalent)


def _literal(code: str) -> str:
    """The code if an app could show it, as with `%@` or `<b>`; not a tool's or a word
    processor's, such as `{}`, `<cf bold=on>` or RTF.
    """
    if tag := _TAG.match(code):
        return code if tag[1].lower() in html_tags else ""
    is_foreign = code.strip() in ("{}", "{", "}") or re.match(r"[{}]*\\[a-z*]", code)
    return "" if is_foreign or ICU_CHOICE.match(code) else code


def _is_deleted(element: Element) -> bool:
    in_trados = element.get("mtype") in ("x-sdl-deleted", "x-sdl-feedback-deleted")
    return in_trados or element.get("{MQXliff}tctype") == "del"


def _code_point(digits: str) -> str:
    try:
        character = chr(int(digits, 16))
    except (ValueError, OverflowError):
        return "\ufffd"
    return _BREAK if character in "\n\r\v\f" else character
