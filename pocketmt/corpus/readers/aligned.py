"""Two files, one per language, whose lines correspond."""

from collections.abc import Iterator
from itertools import zip_longest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import decode, lines
from pocketmt.corpus.rows import WARNING, Pair, Row
from pocketmt.errors import InputError


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Pair line N of the document with line N of its partner."""
    if (partner := document.partner) is None:
        raise InputError(no_partner(document, settings))
    source, target = (decode(d.load(), d.name, settings, notes) for d in (document, partner))
    # Editors add trailing blank lines, so those do not count.
    if _count_lines(source) != _count_lines(target) and _count_lines(
        source.rstrip()
    ) != _count_lines(target.rstrip()):
        raise InputError(
            f"{document.name} has {_count_lines(source):,} lines and {partner.name} has "
            f"{_count_lines(target):,}. Line N of one must translate line N of the other: "
            "find the missing or extra lines, or export both again."
        )
    notes.append(f"Paired line by line with {partner.name}.")
    if any(text.count("\t") >= _count_lines(text) > 1 for text in (source, target)):
        notes.append(
            f"{WARNING}the lines hold tabs, and are read whole. Remove any column of ids; "
            "if each file is a table of pairs, pass --format tsv."
        )
    both = zip_longest(lines(source, document.name), lines(target, partner.name), fillvalue="")
    for line, (one, other) in enumerate(both, start=1):
        if one.strip() or other.strip():
            yield Pair(line, one, other)


def no_partner(document: Document, settings: CorpusSettings) -> str:
    """Word the error for a single-language file whose counterpart is missing."""
    source, target = settings.source, settings.target
    return (
        f"{document.name} holds one language, and its other half was not found. Give two files "
        f"whose names differ only in the language, such as x.{source} and x.{target} or "
        f"{source}.lproj/x.strings and {target}.lproj/x.strings; or check --source and --target."
    )


def _count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0
