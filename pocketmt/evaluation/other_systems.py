"""Other systems' translations, which the user gives as files, joined to a set by source text."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import unpack
from pocketmt.corpus.plaintext import Text
from pocketmt.errors import InputError


@dataclass(frozen=True)
class OtherSystem:
    """One of `evaluation.baselines`."""

    name: str
    translations: Mapping[str, str]
    """By `source_key`."""

    @classmethod
    def of(cls, name: str, pairs: Iterable[tuple[str, str]]) -> "OtherSystem":
        """From sources and their translations. A repeated source keeps its first."""
        return cls(name, {source_key(source): text for source, text in reversed(list(pairs))})

    def look_up(self, sources: pd.Series) -> pd.Series:
        """Its translation of each source, or null where it has none."""
        return sources.map(lambda source: self.translations.get(source_key(source)))


def source_key(text: str) -> str:
    """A source on one line. Tools often change spacing, and how accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def write_sources(path: Path, sets: Iterable[pd.DataFrame]) -> None:
    """Write the sets' distinct sources, one a line, for another system to translate."""
    keys = dict.fromkeys(source_key(source) for pairs in sets for source in pairs.source)
    path.write_text("".join(f"{key}\n" for key in keys), "utf-8")


def read_aligned_lines(path: Path, count: int) -> tuple[list[str], list[str]]:
    """Read a file that must have `count` lines. Also returns notes on how it was decoded."""
    notes: list[str] = []
    texts = (Text(document, CorpusSettings(), notes) for document in unpack(path))
    found = [line.strip() for text in texts for line in text.lines()]
    # An empty line is an empty translation, unless it only pads the end of the file.
    while len(found) > count and not found[-1]:
        found.pop()
    if len(found) != count:
        raise InputError(f"{path} has {len(found):,} lines, and the set has {count:,} pairs.")
    return found, notes
