"""Regular expressions for the items that must not be translated, such as URLs and emoji.

They use only syntax that Python and Apple read alike, and list their character classes, so that
they do not depend on the system's Unicode version.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache

from pocketmt.text.normalise import any_of, assigned_characters

WORD = r"A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
NEW_WORD = rf"(?<![{WORD}])"
WORD_END = rf"(?![{WORD}])"
NONCHARACTERS = r"\ufdd0-\ufdef"

_HANDLE = rf"{WORD}\u0370-\u052f"  # with Greek and Cyrillic
# Thai, Chinese, Japanese and Korean put no space after an address.
_ENDS_ADDRESS = (
    r"\u0000-\u0020\u00a0<>\"«»“”()–—\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7a3\uff00-\uff65"
)
_HOST = rf"(?:[{WORD}\-]{{1,63}}\.){{1,8}}"
# Not .es, .de or .it: with a space left out after a full stop, those are ordinary words.
_DOMAINS = "com|org|net|edu|gov|gob|info|io|app|dev|co|uk|mx|ar|cl|br|fr|jp|cn|ru"
_PICTURE = (
    r"[\u00a9\u00ae\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935"
    r"\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_ONE_EMOJI = (
    rf"(?:{_PICTURE}|[0-9#*\u203c\u2049](?=[\ufe0f\u20e3]))"
    r"[\u200d\u20e3\ufe0e\ufe0f\U000e0020-\U000e007f]*"
)
_PRINTF_START = r"%(?:[0-9]{1,2}\$|\([A-Za-z0-9_]+\))?[+\-#]?[0-9]{0,3}(?:\.[0-9]{1,2})?"
_PRINTF_SIZE = "(?:hh|ll|[hlqz])?"

EMOJI = rf"{_ONE_EMOJI}(?: ?{_ONE_EMOJI})*"
EMOTICON = rf"(?<![^ ])[;:]-?(?:[)(]+|[DP]){WORD_END}"
PRINTF = (
    rf"%%|%(?:[0-9]{{1,2}}\$)?#@[A-Za-z0-9_]+@|{_PRINTF_START}"
    rf"(?:@|{_PRINTF_SIZE}[dDiuUxXfegcsS](?![A-Za-z]))"
)
NUMBER_PLACEHOLDER = (
    rf"{_PRINTF_START}{_PRINTF_SIZE}[dDiuUfeg](?![A-Za-z])"
    rf"|\{{ ?[{WORD}]{{1,64}} ?, ?number[^\{{\}}{NONCHARACTERS}]{{0,64}}\}}"
    rf"|(?<![{WORD}])#(?![{_HANDLE}#\ufe0f\u20e3])"
)
VERSION = rf"{NEW_WORD}[vV][0-9]+(?:\.[0-9]+)+"
CODE = (
    rf"{NEW_WORD}(?:[A-Za-z]{{1,12}}[0-9]|[A-Z]{{1,12}}-[0-9]|[0-9]{{1,12}}[A-Zx]"
    rf"|[0-9]{{3,12}}[a-z](?![a-z]))[A-Za-z0-9]*(?:[.\-][A-Z0-9]+)*{WORD_END}"
)
IDENTIFIER = rf"{NEW_WORD}[A-Za-z0-9]+(?:_+[A-Za-z0-9]+)+"
RESERVED = "<>{}[]*_`\\~|#&"
"""Markup's own characters. In a source they are items, and the model may not write them."""


def addresses(also_ends: str = "") -> str:
    """URLs, e-mail addresses, domains, @names and #tags. `also_ends` are characters of a class."""
    ends = _ENDS_ADDRESS + also_ends
    inside = rf"[^{ends}]"
    bracketed = rf"\({inside}*\)"
    rest = rf"(?:{inside}|{bracketed})*(?:[^{ends}.,;:!?'’…\]]|{bracketed})"
    return "|".join(
        (
            rf"{NEW_WORD}(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|www\.|WWW\.){rest}",
            rf"{NEW_WORD}[{WORD}][{WORD}.%+\-]{{0,63}}@{_HOST}[A-Za-z]{{2,24}}",
            rf"{NEW_WORD}{_HOST}[a-z]{{2,6}}/(?:{rest})?",
            rf"{NEW_WORD}{_HOST}(?:{_DOMAINS})(?:\.[a-z][a-z])?{WORD_END}",
            rf"{NEW_WORD}(?:@|#(?![0-9]))[{_HANDLE}]+(?:[.@\-][{_HANDLE}]+)*",
        )
    )


ADDRESS = addresses(rf"*`\[\]{NONCHARACTERS}")
PLACEHOLDER = "|".join(
    (
        PRINTF,
        rf"\{{\{{[^\{{\}}{NONCHARACTERS}]{{1,64}}\}}\}}",
        # With spaces: Fluent's { -brand }, and ICU's {when, date, short}.
        rf"[\$%]?\{{ ?[^ \{{\}}{NONCHARACTERS}]{{0,64}} ?\}}",
        rf"\{{ ?[{WORD}]{{1,64}} ?,[^\{{\}}{NONCHARACTERS}]{{1,64}}\}}",
        rf"\\\([^(){NONCHARACTERS}]{{1,64}}\)|\$[A-Za-z_][A-Za-z0-9_]*",
    )
)

TWIN_ITEMS = "|".join(
    (
        addresses(),
        EMOJI,
        PRINTF,
        r"\{\{[^\{\}]{1,64}\}\}|[\$%]?\{[^ \{\}]{0,64}\}|\\\([^()]{1,64}\)",
        r"\$[A-Za-z_][A-Za-z0-9_]*",
        VERSION,
        rf"{NEW_WORD}\+?(?:[A-Z]{{1,8}}-?)?[0-9](?:[.,:/\-]?[0-9]| (?=[0-9]{{2}})[0-9]){{3,}}"
        r"[A-Z0-9]*",
        rf"{NEW_WORD}[0-9](?:[.,:]?[0-9]){{1,2}}(?:[kcm]?[mgl]|[kKMGT]B)?{WORD_END}",
        rf"[{NONCHARACTERS}]",
    )
)
"""What twins may differ in. Projects store digests that depend on it, so it must not change."""


@cache
def symbols() -> str:
    """One symbol, such as an arrow or a bullet, or one of markup's characters."""
    # People type the acute accent for an apostrophe.
    found = [x for x in assigned_characters() if unicodedata.category(x)[0] == "S" and x != "´"]
    return any_of(map(ord, [*(x for x in found if x <= "\uffff"), *RESERVED, *"•‣⁃†‡§¶"]))


def either(texts: Iterable[str]) -> str:
    """A pattern for any of these texts, the longest first."""
    ordered = sorted(set(texts), key=lambda text: (-len(text), text))
    escaped = ("".join(x if x.isalnum() else rf"\U{ord(x):08x}" for x in text) for text in ordered)
    return f"(?:{'|'.join(escaped) or '(?!)'})"
