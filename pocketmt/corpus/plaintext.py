"""Bytes to text, and text to lines."""

import re
from collections.abc import Iterator
from functools import partial

from bs4.dammit import UnicodeDammit

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.languages import base_code
from pocketmt.corpus.rows import MAX_LINE_CHARACTERS
from pocketmt.errors import InputError

_WESTERN = re.compile("af|br|ca|da|de|en|es|et|eu|fi|fo|fr|ga|gl|id|is|it|ms|nl|nn|no|pt|sq|sv|sw")
# Windows programs declare this and write curly quotes, where it has only control codes.
_LATIN_1 = re.compile(r"iso[-_]?8859[-_]1|latin[-_]?1")
# What UTF-8 and Mac Roman letters look like when they are read as Windows-1252.
_NOT_WINDOWS_1252 = re.compile("[ÂÃ][¡-¿]|â€|[a-z][‡Ž]")


def decode(
    data: bytes, name: str, settings: CorpusSettings, notes: list[str], declared: str = ""
) -> str:
    """The text, with every line end as a line feed. `declared` is what the file says of itself."""
    if settings.encoding:
        try:
            # Bad bytes become lone surrogates, and the rows that hold them are set aside later.
            text = data.decode(settings.encoding, "surrogateescape")
        except UnicodeError:
            raise InputError(f"{name} is not {settings.encoding}. Check --encoding.") from None
    elif not data:
        return ""
    else:
        legacy = "" if declared.lower().startswith(("utf", "charset")) else declared.lower()
        if _LATIN_1.fullmatch(legacy):
            legacy = "windows-1252"
        decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy or "windows-1252"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "unknown"
        if encoding != legacy:
            _refuse_doubtful(text, encoding, data, name, settings)
        if encoding != "utf-8":
            notes.append(f"Read as {encoding}; --encoding overrides this.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    # A lone carriage return ends lines only in a file where that is the rule.
    return text.replace("\r", "\n") if text.count("\r") > text.count("\n") else text


def _refuse_doubtful(
    text: str, encoding: str, data: bytes, name: str, settings: CorpusSettings
) -> None:
    """Any bytes can be read as some encoding, so stop where the result is not to be trusted."""
    if data[:2000].count(0) > min(len(data), 2000) / 4 and "\0" in text[:20]:
        raise InputError(
            f"{name} is binary, or UTF-16 without a byte-order mark. "
            "For UTF-16 pass --encoding utf-16-le or --encoding utf-16-be."
        )
    if encoding.startswith("utf"):
        return
    western = all(_WESTERN.fullmatch(base_code(tag)) for tag in (settings.source, settings.target))
    if encoding != "windows-1252" or not western or _NOT_WINDOWS_1252.search(text):
        valid = data.decode("utf-8", "replace").partition("\ufffd")[0]
        line = max(valid.count("\n"), valid.count("\r")) + 1
        raise InputError(
            f"{name} is not UTF-8 at line {line}, and does not read as Windows-1252 either. "
            "Name its encoding, such as --encoding mac-roman, cp1251 or gb18030; "
            "--encoding utf-8 sets the damaged rows aside and keeps the rest."
        )


def line_end(text: str, start: int, name: str) -> int:
    """Where the line that begins at `start` ends. U+2028 and U+0085 are part of a sentence."""
    end = text.find("\n", start)
    if end < 0:
        end = len(text)
    if end - start > MAX_LINE_CHARACTERS:
        raise InputError(
            f"{name}, line {line_at(text, start)}, is over the limit of {MAX_LINE_CHARACTERS:,} "
            "characters. Put one sentence or paragraph on each line, or check --format."
        )
    return end


def lines(text: str, name: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = line_end(text, start, name)
        yield text[start:end]
        start = end + 1


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


class LineCounter:
    """Line numbers for positions that only move forward, without counting from the top."""

    def __init__(self, text: str) -> None:
        self._count = partial(text.count, "\n")
        self._position = 0
        self._line = 1

    def at(self, position: int) -> int:
        self._line += self._count(self._position, position)
        self._position = position
        return self._line


_ESCAPE = re.compile(r"\\(?:[uU]([0-9a-fA-F]{4})|([0-3][0-7]{2}(?:\\[0-3][0-7]{2})*)|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}


def unescape(literal: str) -> str:
    """The text of a C-style string literal, as in gettext and .strings files."""
    text = _ESCAPE.sub(_escaped, literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _escaped(found: re.Match[str]) -> str:
    code_unit, octal, letter = found.groups()
    if octal:
        return bytes(int(byte, 8) for byte in octal.split("\\")).decode("utf-8", "surrogateescape")
    return chr(int(code_unit, 16)) if code_unit else _ESCAPED.get(letter, letter)
