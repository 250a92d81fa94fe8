"""The interface that the reader of each vector format implements."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from pocketmt.embeddings.table import Matrix
from pocketmt.errors import InputError

LARGEST_SIZE = 20_000
"""The largest dimension. A header that claims more is damaged."""

Entry = tuple[bytes, int, Any]
"""A word, its place in the file (from 1), and its vector still unparsed: None if all zeros."""


class Reader:
    """A streaming reader of `size`-dimensional vectors.

    Listing words is cheap and parsing numbers is not, so the two are separate steps.
    """

    format: str
    place = "word"
    """The unit of an entry's position, for error messages."""
    block_words = 4096
    """How many entries to parse at once."""
    size: int

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.file = file
        self.path = path

    def entries(self) -> Iterator[Entry]:
        """Yield each word with its vector unparsed, in file order."""
        raise NotImplementedError

    def vectors(self, entries: Sequence[Entry]) -> Matrix:
        """Parse entries into an (entries, size) matrix."""
        raise NotImplementedError

    def damaged(self, cause: str) -> InputError:
        """Make the error to raise for a corrupt file."""
        return InputError(f"{self.path} cannot be read: {cause}. Copy or download it again.")

    def read_exactly(self, count: int) -> bytes:
        """Read `count` bytes, or raise InputError if the file ends first."""
        data = self.file.read(count)
        if len(data) < count:
            raise self.damaged("it is cut short")
        return data

    def records(self, count: int, word_end: bytes, tail: int) -> Iterator[tuple[bytes, bytes]]:
        """Yield `count` binary records: a word, ended by `word_end`, and the next `tail` bytes."""
        buffer, start = b"", 0
        for number in range(1, count + 1):
            while (end := buffer.find(word_end, start)) < 0 or end + tail >= len(buffer):
                more = self.file.read(2**16)
                if not more or len(buffer) - start > 2**20:
                    raise self.damaged(f"it breaks off at word {number:,} of {count:,}")
                buffer, start = buffer[start:] + more, 0
            yield buffer[start:end], buffer[end + 1 : end + 1 + tail]
            start = end + 1 + tail
