"""Decoding files, splitting text into lines, and unescaping string literals."""

import re
from collections.abc import Iterator
from functools import partial

from bs4.dammit import UnicodeDammit

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.rows import MAX_LINE_CHARACTERS, WARNING
from pocketmt.errors import InputError

# Declarations to ignore. Windows programs declare Latin-1 and write Windows-1252, and a file that
# declares UTF-16 but has no byte-order mark was saved again in another encoding.
_MISDECLARED = [
    "utf-16",
    "utf16",
    "utf-32",
    *("latin-1", "latin_1", "latin1"),
    *("iso-8859-1", "iso-8859_1", "iso_8859-1", "iso_8859_1", "iso8859-1", "iso8859_1"),
]
_ADVICE = (
    "To name the encoding, pass --encoding, such as mac-roman, cp1251 or utf-16-le. "
    "--encoding utf-8 sets damaged rows aside and keeps the rest."
)


def decode(
    data: bytes, name: str, settings: CorpusSettings, notes: list[str], declared: str = ""
) -> str:
    """Decode a file, and normalise its line endings to line feeds.

    `declared` is the encoding in the file's own header, which XML and PO files have.
    """
    if settings.encoding:
        try:
            # Bad bytes become lone surrogates, and the rows that hold them are set aside later.
            text = data.decode(settings.encoding, "surrogateescape")
        except UnicodeError:
            raise InputError(f"{name} is not {settings.encoding}. Check --encoding.") from None
    elif not data:
        return ""
    else:
        decoded = UnicodeDammit(
            data,
            user_encodings=["utf-8", declared, "windows-1252"],
            exclude_encodings=_MISDECLARED,
        )
        text, encoding = decoded.unicode_markup or "", str(decoded.original_encoding)
        if not encoding.startswith("utf") and encoding not in (declared.lower(), "windows-1252"):
            # The library's last resort is a statistical guess, which is often wrong.
            raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
        if encoding == "windows-1252" or (text and decoded.contains_replacement_characters):
            notes.append(
                f"{WARNING}not valid UTF-8. It was read as {encoding}; check the letters with "
                f"`pocketmt preview`. {_ADVICE}"
            )
        elif encoding != "utf-8":
            notes.append(f"Read as {encoding}; --encoding overrides this.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    # A lone carriage return ends a line only if most lines of the file end that way.
    return text.replace("\r", "\n") if text.count("\r") > text.count("\n") else text


def line_end(text: str, start: int, name: str) -> int:
    """Find the end of the line that begins at `start`. U+2028 and U+0085 do not end a line."""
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
    """Split text at line feeds only. `name` is the file, for error messages."""
    start = 0
    while start < len(text):
        end = line_end(text, start, name)
        yield text[start:end]
        start = end + 1


def line_at(text: str, position: int) -> int:
    """Return the line number of a character position, counting from 1."""
    return text.count("\n", 0, position) + 1


class LineCounter:
    """A faster `line_at`, for positions that only increase."""

    def __init__(self, text: str) -> None:
        self._count = partial(text.count, "\n")
        self._position = 0
        self._line = 1

    def at(self, position: int) -> int:
        """Return the line number of `position`, which must not be before the last one."""
        self._line += self._count(self._position, position)
        self._position = position
        return self._line


_ESCAPE = re.compile(r"\\(?:[uU]([0-9a-fA-F]{4})|([0-3][0-7]{2}(?:\\[0-3][0-7]{2})*)|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}


def unescape(literal: str) -> str:
    """The text of a C-style string literal, as in gettext and .strings files."""
    text = _ESCAPE.sub(_unescape_match, literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _unescape_match(found: re.Match[str]) -> str:
    code_unit, octal, letter = found.groups()
    if octal:
        return bytes(int(byte, 8) for byte in octal.split("\\")).decode("utf-8", "surrogateescape")
    return chr(int(code_unit, 16)) if code_unit else _ESCAPED.get(letter, letter)
