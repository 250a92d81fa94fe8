"""Every row of a set of files, in order, whatever their formats."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.detection import could_be, direction, likeliest_language
from pocketmt.corpus.documents import Document, unpack
from pocketmt.corpus.languages import language_name
from pocketmt.corpus.readers.registry import READERS, find_format
from pocketmt.corpus.rows import WARNING, NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")
# No-break spaces beside numbers are typography. Four words in a row so joined are an accident.
_GLUED_WORDS = re.compile(r"[^\W\d](?:\xa0[^\W\d]+){3}")
_CHECKED_ROWS = 1000


@dataclass
class Reading:
    """One file, or one pair of files. `notes` is complete once `rows` is used up."""

    name: str
    format: str | None = None
    rows: Iterator[Row] = field(default_factory=lambda: iter(()))
    notes: list[str] = field(default_factory=list)


def read_files(paths: Sequence[Path], settings: CorpusSettings) -> Iterator[Reading]:
    """A file with nothing to read is passed over with a warning, unless they all are."""
    documents = []
    for path in paths:
        for document in unpack(path):
            member = document.name.removeprefix(f"{path}/")
            if not document.in_archive or (
                not naming.is_paperwork(member) and naming.looks_like_data(member, settings)
            ):
                documents.append(document)
            elif "__MACOSX" not in member:
                yield Reading(document.name, notes=["Skipped: its name is not a corpus file's."])
    if not documents:
        raise InputError(
            f"{', '.join(map(str, paths))} holds no corpus files. If their names are unusual, "
            "pass --format."
        )
    documents, others = _paired(documents, settings)
    for name in others:
        yield Reading(name, notes=["Skipped: it is for another language or region."])
    refusals = []
    for document in documents:
        try:
            reading = _begin(document, settings)
        except NothingToRead as refusal:
            refusals.append(refusal)
            if len(refusals) == len(documents):
                raise refusals[0] from None
            reading = Reading(document.name, notes=[f"{WARNING}skipped. {refusal}"])
        yield reading


def no_pairs(name: str, set_aside: int, first: Unreadable | None) -> InputError:
    why = ""
    if first:
        why = f": all {set_aside:,} rows were set aside, line {first.line} as {first.reason!r}"
    return InputError(
        f"{name} has no sentence pairs{why}. Check the file, and --source and --target."
    )


def _paired(
    documents: list[Document], settings: CorpusSettings
) -> tuple[list[Document], list[str]]:
    """The documents, each with its partner; and the names of those in other languages."""
    by_name = {document.name: document for document in documents}
    pairs = naming.find_pairs(list(by_name), settings)
    if settings.format in ("aligned", "strings") and len(documents) == 2 and not pairs:
        pairs = {documents[0].name: documents[1].name}
    others = naming.other_languages(list(by_name), pairs, settings)
    left_out = others | set(pairs.values())
    return [
        replace(document, partner=by_name[pairs[name]]) if name in pairs else document
        for name, document in by_name.items()
        if name not in left_out
    ], sorted(others)


def _begin(document: Document, settings: CorpusSettings) -> Reading:
    """Read far enough to settle the layout and check the languages."""
    document = replace(document, load=cache(document.load))
    found = find_format(document, settings)
    notes: list[str] = []
    rows = map(_repaired, READERS[found](document, settings, notes))
    first = list(islice(rows, _CHECKED_ROWS))
    if not first:
        raise NothingToRead(f"{document.name} is empty. Export or download it again.")
    pairs = [row for row in first if isinstance(row, Pair)]
    notes += _language_doubts(pairs, settings)
    if pasted := next((p for p in pairs if _GLUED_WORDS.search(f"{p.source} {p.target}")), None):
        notes.append(
            f"{WARNING}line {pasted.line} has no-break spaces between its words, as text pasted "
            "from a web page does. They are kept; replace them if they were not meant."
        )
    return Reading(document.name, found, chain(first, rows), notes)


def _repaired(row: Row) -> Row:
    """Undo what saving a file does to text: decomposed accents, and padding at the ends."""
    if isinstance(row, Unreadable):
        return row._replace(text=_SURROGATE.sub("\ufffd", row.text))
    line, source, target, file = row
    both = source + target
    plain = both.isprintable() and unicodedata.is_normalized("NFC", both)
    if plain and source == source.strip() and target == target.strip():
        return row  # Nearly every row, so it is worth the short cut.
    if _SURROGATE.search(both):
        return _repaired(Unreadable(line, "bytes that are not text", f"{source}\t{target}", file))
    return Pair(line, _tidy(source), _tidy(target), file)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.lstrip("\ufeff").strip())


def _language_doubts(pairs: list[Pair], settings: CorpusSettings) -> list[str]:
    """Labels, file names and --columns can all be wrong, so the text has the last word."""
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    source, target = language_name(settings.source), language_name(settings.target)
    if pairs and not (any(sources) and any(targets)):
        empty = target if any(sources) else source
        return [f"{WARNING}the {empty} side of the first {len(pairs):,} rows is empty."]
    if direction(sources, targets, settings.source, settings.target) < 0:
        return [
            f"{WARNING}the sides look the wrong way round: the source reads as {target} and the "
            f"target as {source}. Check --source, --target, --columns and the files' names."
        ]
    return [
        f"{WARNING}the {side} side looks like {language_name(likeliest_language(texts))}, "
        f"not {language_name(language)}. Check --{side}."
        for side, texts, language in (
            ("source", sources, settings.source),
            ("target", targets, settings.target),
        )
        if texts and not could_be(texts, language)
    ]
