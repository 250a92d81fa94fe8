"""Decoding files, splitting text into lines, and unescaping string literals."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import AnyStr

from bs4.dammit import EncodingDetector, UnicodeDammit

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.rows import MAX_LINE_CHARACTERS, NOT_UTF8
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
_MAX_HELD = 64 * MAX_LINE_CHARACTERS
_ADVICE = (
    "To name the encoding, pass --encoding, such as mac-roman, cp1251 or utf-16-le. "
    "--encoding utf-8 sets damaged rows aside and keeps the rest."
)


class Text:
    """A document's text, with line feeds for line ends. Each iteration streams it afresh, in
    blocks of whole lines.

    `declared` is the encoding in the file's own header, which XML and PO files have.
    """

    def __init__(
        self, document: Document, settings: CorpusSettings, notes: list[str], declared: str = ""
    ) -> None:
        self._document = document
        self._encoding = settings.encoding or _find_encoding(document, notes, declared)

    def __iter__(self) -> Iterator[str]:
        pieces = self._decoded()
        first = next(pieces, "").removeprefix("\ufeff")
        # A lone carriage return ends a line only if most lines of the file end that way.
        returns = first.count("\r") - first.count("\r\n") > first.count("\n")
        pieces = chain([first], pieces)
        if returns:
            pieces = _universal_newlines(pieces)
        for block in _whole_lines(pieces, "\n"):
            yield block.replace("\r\n", "\n")

    def read(self) -> str:
        """Return all of it."""
        return "".join(self._document.within_memory(self))

    def lines(self) -> Iterator[str]:
        """Split it at line feeds only: U+2028 and U+0085 do not end a line."""
        line = 1
        for block in self:
            found = block.removesuffix("\n").split("\n")
            if max(map(len, found)) > MAX_LINE_CHARACTERS:
                raise too_long(self._document.name, line + found.index(max(found, key=len)))
            yield from found
            line += len(found)

    def _decoded(self) -> Iterator[str]:
        try:
            # Bad bytes become lone surrogates, and the rows that hold them are set aside later.
            yield from codecs.iterdecode(self._document.chunks(), self._encoding, "surrogateescape")
        except UnicodeError:
            name = self._document.name
            raise InputError(f"{name} is not {self._encoding}. Check --encoding.") from None


def too_long(name: str, line: int) -> InputError:
    """Build the error for a line that is over the limit."""
    return InputError(
        f"{name}, line {line}, is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
        "Put one sentence or paragraph on each line, or check --format."
    )


def _find_encoding(document: Document, notes: list[str], declared: str) -> str:
    """Judge by the first block that is not ASCII, since ASCII fits every candidate."""
    blocks = _whole_lines(document.chunks(), b"\n", b"\r")
    sample = next((block for block in blocks if not block.isascii()), b"")
    encoding = EncodingDetector.strip_byte_order_mark(sample)[1] if sample else "utf-8"
    if not encoding:
        decoded = UnicodeDammit(
            sample,
            user_encodings=["utf-8", declared, "windows-1252"],
            exclude_encodings=_MISDECLARED,
        )
        encoding = str(decoded.original_encoding)
        if not encoding.startswith("utf") and encoding not in (declared.lower(), "windows-1252"):
            # The library's last resort is a statistical guess, which is often wrong.
            raise InputError(f"{document.name} is not UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
        if encoding == "windows-1252" or decoded.contains_replacement_characters:
            notes.append(
                f"{NOT_UTF8} It was read as {encoding}; check the letters with "
                f"`pocketmt preview`. {_ADVICE}"
            )
            return encoding
    if encoding != "utf-8":
        notes.append(f"Read as {encoding}; --encoding overrides this.")
    return encoding


def _universal_newlines(pieces: Iterable[str]) -> Iterator[str]:
    translator = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(translator.decode, pieces)
    yield translator.decode("", final=True)


def _whole_lines(pieces: Iterable[AnyStr], *ends: AnyStr) -> Iterator[AnyStr]:
    """Cut the pieces again, at line ends. A line far over the limit is passed on in parts."""
    rest = ends[0][:0]
    for piece in pieces:
        rest += piece
        cut = max(map(rest.rfind, ends)) + 1
        if not cut and len(rest) > _MAX_HELD:
            cut = len(rest)
        if cut:
            yield rest[:cut]
            rest = rest[cut:]
    if rest:
        yield rest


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


_ESCAPE = re.compile(r"\\(?:[uU]([0-9a-fA-F]{4})|([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_BYTES = re.compile("[\udc80-\udcff][\0-\x7f\udc80-\udcff]*")


def unescape(*literals: str, encoding: str = "utf-8") -> str:
    """The text of adjacent C-style string literals. Octal and hex escapes are `encoding` bytes."""
    text = "".join(_ESCAPE.sub(_unescape_match, literal) for literal in literals)
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return _BYTES.sub(
        lambda run: run[0].encode("ascii", "surrogateescape").decode(encoding, "surrogateescape"),
        text,
    )


def _unescape_match(found: re.Match[str]) -> str:
    code_unit, octal, hexadecimal, letter = found.groups()
    if octal or hexadecimal:
        byte = int(octal, 8) % 256 if octal else int(hexadecimal, 16)
        return bytes([byte]).decode("ascii", "surrogateescape")
    return chr(int(code_unit, 16)) if code_unit else _ESCAPED.get(letter, letter)
