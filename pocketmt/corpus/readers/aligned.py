"""Two files, one per language, whose lines correspond."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.rows import WARNING, Pair, Row
from pocketmt.errors import InputError


class _Counts(NamedTuple):
    lines: int
    last_filled: int
    tabs: int


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Pair line N of the document with line N of its partner."""
    if (partner := document.partner) is None:
        raise InputError(
            f"{document.name} holds one language, and its other half was not found. Give two "
            f"files whose names differ only in the language, such as x.{settings.source} and "
            f"x.{settings.target}; or check --source and --target."
        )
    source, target = (Text(each, settings, notes) for each in (document, partner))
    counts = _count(source), _count(target)
    # Editors add trailing blank lines, so those do not count.
    if counts[0].lines != counts[1].lines and counts[0].last_filled != counts[1].last_filled:
        raise InputError(
            f"{document.name} has {counts[0].lines:,} lines and {partner.name} has "
            f"{counts[1].lines:,}. Line N of one must translate line N of the other: "
            "find the missing or extra lines, or export both again."
        )
    notes.append(f"Paired line by line with {partner.name}.")
    if any(each.tabs >= each.lines > 1 for each in counts):
        notes.append(
            f"{WARNING}the lines hold tabs, and are read whole. Remove any column of ids; "
            "if each file is a table of pairs, pass --format tsv."
        )
    both = zip_longest(source.lines(), target.lines(), fillvalue="")
    for line, (one, other) in enumerate(both, start=1):
        if one.strip() or other.strip():
            yield Pair(line, one, other)


def _count(text: Text) -> _Counts:
    lines = last_filled = tabs = 0
    for block in text:
        if filled := block.rstrip():
            last_filled = lines + filled.count("\n") + 1
        lines += block.count("\n") + (not block.endswith("\n"))
        tabs += block.count("\t")
    return _Counts(lines, last_filled, tabs)
