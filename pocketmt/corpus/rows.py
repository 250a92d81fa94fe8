"""What a reader yields, and bounds on it that lie well above what real corpora hold.

`line` counts from 1, as an editor or a spreadsheet does.
"""

from typing import NamedTuple

from pocketmt.errors import InputError

MAX_FILE_BYTES = 4 * 2**30
"""One file after decompression. A file is read whole, so this also bounds memory."""
MAX_EXPANSION = 200
"""How many times its own size an archive may grow to. Text compresses about 3 to 10 times."""
FREE_EXPANSION_BYTES = 128 * 2**20
"""Below this size the ratio is not held against an archive."""
MAX_ARCHIVE_MEMBERS = 100_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 1_000


class Pair(NamedTuple):
    line: int
    source: str
    target: str
    file: str | None = None
    """Set when the row is not simply from the document being read, as with a worksheet."""


class Unreadable(NamedTuple):
    line: int
    reason: str
    text: str
    file: str | None = None


Row = Pair | Unreadable

WARNING = "Warning: "
"""Starts a note that tells of a doubt, not only of a decision."""


class NothingToRead(InputError):
    """A sound file with no text in the two languages. Among other files it is passed over."""


def expansion_limit(packed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(FREE_EXPANSION_BYTES, packed_bytes * MAX_EXPANSION))
