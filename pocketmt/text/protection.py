"""Protected items (URLs, numbers, emoji, format specifiers), which must not be translated.

The model sees a placeholder, called a mark, and the item is restored afterwards. Marks are Unicode
noncharacters; one typed by a user is protected like any other item. The pattern uses only syntax
that Python and Apple read alike, and lists its character classes explicitly so that they do not
depend on the system's Unicode version.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from pydantic import BaseModel, Field

MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3"

_WORD = r"A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
_NAME = rf"{_WORD}\u0370-\u052f"  # with Greek and Cyrillic
# Thai, Chinese, Japanese and Korean put no space after an address.
_ENDS_ADDRESS = (
    r"\u0000-\u0020\u00a0<>\"«»“”()–—\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7a3\uff00-\uff65"
)
_IN_ADDRESS = rf"[^{_ENDS_ADDRESS}]"
_BRACKETED = rf"\({_IN_ADDRESS}*\)"
_REST = rf"(?:{_IN_ADDRESS}|{_BRACKETED})*(?:[^{_ENDS_ADDRESS}.,;:!?'’…\]]|{_BRACKETED})"
_HOST = rf"(?:[{_WORD}\-]{{1,63}}\.){{1,8}}"
# Not .es, .de or .it: with a space left out after a full stop, those are ordinary words.
_DOMAINS = "com|org|net|edu|gov|gob|info|io|app|dev|co|uk|mx|ar|cl|br|fr|jp|cn|ru"
_UNIT = "(?:[kcm]?[mgl]|[kKMGT]B)"
_NEW_WORD = rf"(?<![{_WORD}])"
_WORD_END = rf"(?![{_WORD}])"
_PICTURE = (
    r"[\u00a9\u00ae\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935"
    r"\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_EMOJI = (
    rf"(?:{_PICTURE}|[0-9#*\u203c\u2049](?=[\ufe0f\u20e3]))"
    r"[\u200d\u20e3\ufe0e\ufe0f\U000e0020-\U000e007f]*"
)
# The first that matches wins.
_KINDS = {
    "URL": rf"{_NEW_WORD}(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|www\.|WWW\.){_REST}",
    "e-mail address": rf"{_NEW_WORD}[{_WORD}][{_WORD}.%+\-]{{0,63}}@{_HOST}[A-Za-z]{{2,24}}",
    "address with a path": rf"{_NEW_WORD}{_HOST}[a-z]{{2,6}}/(?:{_REST})?",
    "domain": rf"{_NEW_WORD}{_HOST}(?:{_DOMAINS})(?:\.[a-z][a-z])?{_WORD_END}",
    "@name or #tag": rf"{_NEW_WORD}(?:@|#(?![0-9]))[{_NAME}]+(?:[.@\-][{_NAME}]+)*",
    "emoji": rf"{_EMOJI}(?: ?{_EMOJI})*",
    "printf placeholder": (
        r"%%|%(?:[0-9]{1,2}\$)?#@[A-Za-z0-9_]+@|%(?:[0-9]{1,2}\$|\([A-Za-z0-9_]+\))?[+\-#]?"
        r"[0-9]{0,3}(?:\.[0-9]{1,2})?(?:@|(?:hh|ll|[hlqz])?[dDiuUxXfegcsS](?![A-Za-z]))"
    ),
    "named placeholder": (
        r"\{\{[^\{\}]{1,64}\}\}|[\$%]?\{[^ \{\}]{0,64}\}|\\\([^()]{1,64}\)"
        r"|\$[A-Za-z_][A-Za-z0-9_]*"
    ),
    "version": rf"{_NEW_WORD}[vV][0-9]+(?:\.[0-9]+)+",
    "number or code of four digits or more": (
        rf"{_NEW_WORD}\+?(?:[A-Z]{{1,8}}-?)?[0-9](?:[.,:/\-]?[0-9]| (?=[0-9]{{2}})[0-9]){{3,}}"
        r"[A-Z0-9]*"
    ),
    # A small model swaps digits. Ordinals are left to it, since their endings are translated.
    "shorter number": rf"{_NEW_WORD}[0-9](?:[.,:]?[0-9]){{1,2}}{_UNIT}?{_WORD_END}",
    "mark": r"[\ufdd0-\ufdef]",
}


class ProtectionRules(BaseModel):
    """The regular expression that finds protected items, and their placeholders."""

    pattern: str
    marks: list[int] = Field(min_length=1)
    """Code points. They are assigned to a sentence's items in order, and reused cyclically."""


def standard_protection() -> ProtectionRules:
    """Return the rules that every new contract gets."""
    return ProtectionRules(pattern="|".join(_KINDS.values()), marks=list(map(ord, MARKS)))


class Protector:
    """Swaps protected items for placeholders, and back."""

    def __init__(self, rules: ProtectionRules) -> None:
        self._pattern = re.compile(rules.pattern)
        self.marks = "".join(map(chr, rules.marks))

    def hide(self, text: str) -> tuple[str, list[str]]:
        """Return the text with a placeholder for each item, and the items in order."""
        items: list[str] = []

        def mark(match: re.Match[str]) -> str:
            items.append(match[0])
            return self.marks[(len(items) - 1) % len(self.marks)]

        return self._pattern.sub(mark, text), items

    def restore(self, text: str, items: Sequence[str]) -> str:
        """Put each item back exactly once.

        Extra placeholders are dropped, and an item whose placeholder is missing is appended.
        """
        count = len(self.marks)
        waiting = {mark: deque(range(at, len(items), count)) for at, mark in enumerate(self.marks)}
        restored = []
        for character in text:
            if character not in waiting:
                restored.append(character)
            elif waiting[character]:
                restored.append(items[waiting[character].popleft()])
        left = sorted(index for indexes in waiting.values() for index in indexes)
        return " ".join(["".join(restored), *(items[index] for index in left)])

    def hide_pair(self, source: str, target: str) -> tuple[str, str]:
        """Give each item that occurs on both sides of a training pair the same placeholder."""
        if not self._pattern.search(source):
            return source, target
        unclaimed: defaultdict[str, deque[int]] = defaultdict(deque)
        for match in self._pattern.finditer(target):
            unclaimed[match[0]].append(match.start())
        mark_at: dict[int, str] = {}

        def mark(match: re.Match[str]) -> str:
            if not (starts := unclaimed.get(match[0])):
                return match[0]
            its_mark = self.marks[len(mark_at) % len(self.marks)]
            mark_at[starts.popleft()] = its_mark
            return its_mark

        source = self._pattern.sub(mark, source)
        return source, self._pattern.sub(lambda each: mark_at.get(each.start(), each[0]), target)
