"""Markup: HTML, Markdown and ICU messages, which are kept while the text in them is translated.

Scanning cuts a text into runs at line breaks and at block markup. In a run, each piece of inline
markup becomes one noncharacter, so that sentences can be found in it as in plain text.
"""

import re
from functools import cache
from html.entities import name2codepoint
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pocketmt.text import patterns
from pocketmt.text.items import Item, Tag

OPEN, CLOSE, ITEM = "\ufded", "\ufdee", "\ufdef"

_Kind = Literal["block", "code", "symbol", "plain", "open", "close", "entity", "message"]
_BREAKS = r"\n\r\u000b\u000c\u0085\u2028\u2029"
_LINE_START = rf"(?<![^{_BREAKS}])"
_SPACES = r"[ \t]{0,16}"
_ATTRIBUTES = r"""(?:[ \t\r\n/](?:"[^"<]{0,2000}"|'[^'<]{0,2000}'|[^<>"']){0,2000})?>"""
_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|button|caption|dd|details|div|dl|dt|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|label|legend|li|link|main|meta|nav|ol|option|p|"
    "section|select|summary|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul"
)
_TAG_NAME = r"[A-Za-z0-9][A-Za-z0-9:\-]{0,31}"
_BULLET = r"(?:(?:[\-*+•‣◦▪·–]|#{1,6}|[0-9]{1,2}[.)]|[a-z]\)|\[[ xX]\])[ \t]+|>[ \t]*)"
_EMPHASIS = r"(?:\*\*\*|\*\*|\*|___|__|_|~~)"
_LINK_END = rf"\](?:\((?:[^(){_BREAKS}]|\([^(){_BREAKS}]*\)){{0,2000}}\)|\[[^\[\]]{{0,64}}\])?"
_NOT_TRANSLATED = r"""(?=[^<>]{0,2000} translate=["']?no)"""
_GAP = r"[ \t\r\n]{0,64}"
_ARGUMENT = r"[^ \t\r\n\{\},]{1,64}"
_DEEPEST_MESSAGE = 16
_BRACE = re.compile("[{}]")
_LAST_CODE_POINT = 0x10FFFF


class MarkupRules(BaseModel):
    """How markup is found, as stored in text.json."""

    pattern: str
    kinds: list[_Kind]
    """What each group of the pattern matches."""
    entities: list[tuple[str, int]]
    """HTML's names of characters."""
    reserved: str = patterns.RESERVED
    """Characters that the model may not write."""
    pairs: list[str] = ["«»", "“”", "„“", "‘’", "‹›", '""', "()", "「」", "『』", "（）"]
    """Quotation marks and brackets, which are kept when they stand around a sentence."""
    dashes: str = "—–"
    """These begin a line of dialogue."""
    pauses: str = ",;:"
    """These end a clause or a label, and are kept after its translation."""


@cache
def standard_markup() -> MarkupRules:
    """Return the rules that every new contract gets."""

    def element(name: str, having: str = "") -> str:
        # It gives up at the next opening tag, so that unclosed ones cost no more than linear time.
        return rf"(?i:<{name}{having}{_ATTRIBUTES}(?:(?!<{name})[\s\S])*?</{name}>)"

    blocks = "|".join(
        (
            *map(element, ("pre", "script", "style")),
            *(element(name, _NOT_TRANSLATED) for name in ("p", "div")),
            r"<!--(?:(?!<!--)[\s\S])*?-->|<[!?][A-Za-z][^<>]{0,2000}>",
            rf"</?(?i:{_BLOCK_TAGS}){_ATTRIBUTES}",
            r"\|",
        )
    )
    fence = rf"{_LINE_START}{_SPACES}(?:```(?![^{_BREAKS}]*`)[\s\S]*?(?:```|(?![\s\S])))"
    tilde_fence = r"~~~[\s\S]*?(?:~~~|(?![\s\S]))"
    link_definition = rf"\[[^\[\]{_BREAKS}]{{1,64}}\]: +(?:[a-z]+://|[/#<.])[^{_BREAKS}]*"
    groups: list[tuple[_Kind, str]] = [
        ("block", rf"[{_BREAKS}]|{fence}"),
        ("block", rf"{_LINE_START}{_SPACES}(?:{tilde_fence}|{link_definition}|{_BULLET}+)"),
        ("block", rf"(?<=[{_BREAKS}])[ \t]+(?=[^ \t{_BREAKS}])"),
        ("code", "|".join(element(name, _NOT_TRANSLATED) for name in ("span", "a", "b", "i"))),
        ("block", rf"{_SPACES}(?:{blocks}){_SPACES}|(?<=[^ ]) [•·»›→>] |\\n"),
        ("code", rf"{element('code')}|{element('kbd')}|``[^{_BREAKS}]{{1,2000}}?``"),
        ("code", rf"`[^`{_BREAKS}]{{1,2000}}`|<(?:{patterns.ADDRESS})>|[{patterns.NONCHARACTERS}]"),
        ("message", rf"\{{{_GAP}{_ARGUMENT}{_GAP},{_GAP}(?:plural|selectordinal|select){_GAP},"),
        ("plain", f"{patterns.ADDRESS}|{patterns.PLACEHOLDER}|{patterns.IDENTIFIER}"),
        ("symbol", rf"<(?i:img|input|wbr){_ATTRIBUTES}|<{_TAG_NAME}{_ATTRIBUTES}(?<=/>)"),
        ("symbol", rf"<{_TAG_NAME}{_ATTRIBUTES}</{_TAG_NAME}>|\\[*_`\[\]#]|!?\[(?=\]){_LINK_END}"),
        # "<3" is a heart, and "<0>" a tag of i18next.
        ("open", rf"<(?:[0-9]{{1,2}}>|(?![0-9]){_TAG_NAME}{_ATTRIBUTES})|[!^]?\["),
        ("open", rf"(?<![^ {_BREAKS}\t\u200b(\[>¿¡«“\"'*_]){_EMPHASIS}(?=[^ {_BREAKS}\t.,;:!?])"),
        ("close", rf"</{_TAG_NAME} ?>|{_LINK_END}"),
        ("close", rf"(?<=[^ {_BREAKS}\t]){_EMPHASIS}(?![A-Za-z0-9\u00c0-\u052f])"),
        ("entity", r"&(?:[A-Za-z][A-Za-z0-9]{1,15}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"),
    ]
    return MarkupRules(
        pattern="|".join(f"({pattern})" for _, pattern in groups),
        kinds=[kind for kind, _ in groups],
        entities=sorted((name2codepoint | {"apos": ord("'")}).items()),
    )


class Run(NamedTuple):
    """Text between two pieces of block markup."""

    text: str
    inline: list[Item | Tag]
    """What each OPEN, CLOSE and ITEM of `text` stands for."""
    ending: str
    """The line break or block markup after it."""


class MarkupScanner:
    """Cuts a text into runs."""

    def __init__(self, rules: MarkupRules) -> None:
        self._pattern, self._kinds = re.compile(rules.pattern), rules.kinds
        self._entities, self._reserved = dict(rules.entities), rules.reserved

    def scan(self, text: str, is_fragment: bool = False) -> list[Run]:
        """Scan `text`. A fragment does not begin a line, so its `#` is no heading."""
        text = "\u200b" * is_fragment + text
        runs: list[Run] = []
        pieces: list[str] = []
        inline: list[Item | Tag] = []
        braces, at = _matching_braces(text), 0
        while match := self._pattern.search(text, at):
            pieces.append(text[at : match.start()])
            kind, found, at = self._kinds[(match.lastindex or 0) - 1], match[0], match.end()
            if kind == "block":
                runs.append(Run("".join(pieces), inline, found))
                pieces, inline = [], []
            elif kind in ("open", "close"):
                inline.append(Tag(found, _tag_name(found), kind == "open"))
                pieces.append(OPEN if kind == "open" else CLOSE)
            elif kind == "plain":
                pieces.append(found)
            elif kind == "entity" and (character := self._decode(found)):
                pieces.append(character)
            else:
                if kind == "message" and match.start() in braces:
                    at = braces[match.start()] + 1
                    parts = _message_pieces(text, match.start(), braces)
                    inline.append(Item("word", text[match.start() : at], parts))
                else:
                    is_symbol = kind in ("symbol", "entity")
                    inline.append(Item("symbol" if is_symbol else "word", found, (found,)))
                pieces.append(ITEM)
        return [*runs, Run("".join([*pieces, text[at:]]), inline, "")]

    def _decode(self, entity: str) -> str | None:
        """An entity's character, unless writing that could change the markup."""
        name = entity[1:-1]
        if name[0] == "#":
            point = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
        else:
            point = self._entities.get(name, 0)
        is_text = 0x20 <= point < 0xD800 or 0xFE00 <= point <= _LAST_CODE_POINT
        return chr(point) if is_text and chr(point) not in self._reserved else None


def _tag_name(tag: str) -> str:
    if tag[0] == "<":
        return re.split(r"[ \t\r\n/>]", tag.lstrip("</"), maxsplit=1)[0].lower()
    return "[" if tag[0] in "[]!^" else tag


def _matching_braces(text: str) -> dict[int, int]:
    """Map each opening brace to its closing one, unless they hold too deep a nesting."""
    found: dict[int, int] = {}
    unclosed: list[tuple[int, int]] = []
    for match in _BRACE.finditer(text):
        if match[0] == "{":
            unclosed.append((match.start(), 1))
        elif unclosed:
            start, depth = unclosed.pop()
            if depth <= _DEEPEST_MESSAGE:
                found[start] = match.start()
            if unclosed:
                unclosed[-1] = (unclosed[-1][0], max(unclosed[-1][1], depth + 1))
    return found


def _message_pieces(text: str, start: int, braces: dict[int, int]) -> tuple[str, ...]:
    """Cut the message at `start` into its syntax and its branches, by turns."""
    pieces, kept, at, end = [], start, start + 1, braces[start]
    while (at := text.find("{", at, end)) >= 0:
        first, last = at + 1, braces[at]
        at = last
        while first < last and text[first] == " ":
            first += 1
        while first < last and text[last - 1] == " ":
            last -= 1
        pieces += [text[kept:first], text[first:last]]
        kept = last
    return (*pieces, text[kept : end + 1])
