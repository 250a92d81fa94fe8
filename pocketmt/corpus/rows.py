"""The rows that readers yield, and size limits set well above those of real corpora.

`line` counts from 1, as in an editor or a spreadsheet.
"""

import re
from typing import NamedTuple

from pocketmt.errors import InputError

MAX_FILE_BYTES = 256 * 2**30
"""One download, or one file after decompression."""
MAX_LOADED_BYTES = 4 * 2**30
"""One file in a format that is read into memory whole."""
MAX_EXPANSION = 200
"""How many times its own size an archive may grow to. Text compresses about 3 to 10 times."""
FREE_EXPANSION_BYTES = 128 * 2**20
"""An archive may always expand to this size, whatever the ratio."""
MAX_ARCHIVE_MEMBERS = 100_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 1_000
SURROGATE = re.compile("[\ud800-\udfff]")
"""What decoding leaves in place of a byte that is not text."""
MAX_DEPTH = 256
"""Levels of nesting in JSON and YAML. The XML parser has the same limit."""
MAX_CHOICES = 100
"""Plurals, selects and substitutions in one message."""
MAX_FORMS = 256
"""Sentences that one message may stand for."""


class Pair(NamedTuple):
    """A source sentence and its translation."""

    line: int
    source: str
    target: str
    file: str | None = None
    """Overrides the document's name, for example to name a worksheet."""


class Unreadable(NamedTuple):
    """A row that is set aside, with the reason and its raw text."""

    line: int
    reason: str
    text: str
    file: str | None = None

    def describe(self) -> str:
        """Its line and reason, for a message."""
        return f"line {self.line} as {self.reason!r}"


Row = Pair | Unreadable

WARNING = "Warning: "
"""The prefix of a note that is a warning."""
NOT_UTF8 = f"{WARNING}not valid UTF-8."
"""How the note on a file begins if its encoding had to be guessed."""
UNAPPROVED = "not approved: "
"""How the reason begins for a row that `corpus.keep_unapproved` keeps. Its state follows."""
KEEP_UNAPPROVED = "--keep-unapproved keeps translations that are not approved."


class NothingToRead(InputError):
    """A valid file with no text in the two languages. It is skipped if there are other files."""


class NotACorpus(NothingToRead):
    """A file of another kind. It is skipped if it was found in a folder, but not if named."""


def expansion_limit(packed_bytes: int) -> int:
    """Return the most bytes that an archive of this size may decompress to."""
    return min(MAX_FILE_BYTES, max(FREE_EXPANSION_BYTES, packed_bytes * MAX_EXPANSION))
