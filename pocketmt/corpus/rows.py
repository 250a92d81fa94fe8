"""What a reader yields. `line` counts from 1, as an editor or a spreadsheet shows it."""

from typing import NamedTuple

from pocketmt.errors import InputError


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
