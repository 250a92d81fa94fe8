"""word2vec's binary format: a text header, then each word, a space and its 32-bit floats."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
from typing_extensions import override

from pocketmt.embeddings.formats.base import LARGEST_SIZE, Entry, Reader
from pocketmt.embeddings.formats.text import HEADER, trailing_numbers
from pocketmt.embeddings.table import Matrix

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def is_word2vec_binary(head: bytes) -> bool:
    """Tell binary from text by the bytes after the header, which is the same in both."""
    header = HEADER.match(head)
    if not header:
        return False
    size, body = int(header[2]), head[header.end() :]
    if trailing_numbers(body.lstrip().partition(b"\n")[0]) >= min(size, 2):
        return False
    floats = body.partition(b" ")[2][: max(4 * size, 256)]
    return bool(_CONTROL.search(floats)) or "\ufffd" in floats.decode("utf-8", "replace")[:-1]


class Word2VecReader(Reader):
    """Reads the binary files that the word2vec tool and gensim write."""

    format = "word2vec binary"

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, path)
        self._count, self.size = map(int, file.readline().split())
        if not 0 < self.size <= LARGEST_SIZE:
            raise self.damaged(f"its header gives each word {self.size:,} numbers")

    @override
    def entries(self) -> Iterator[Entry]:
        for number, (word, floats) in enumerate(self.records(self._count, b" ", 4 * self.size), 1):
            # The original tool ends each vector with a line feed, and gensim does not.
            yield word.lstrip(b"\n"), number, floats if floats.strip(b"\0") else None

    @override
    def vectors(self, entries: Sequence[Entry]) -> Matrix:
        data = b"".join(floats for _, _, floats in entries)
        return np.frombuffer(data, "<f4").reshape(len(entries), self.size)
