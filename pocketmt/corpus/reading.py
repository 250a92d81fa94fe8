"""Reading the rows of a set of files, in order, in any supported format."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.detection import could_be, direction, likeliest_language
from pocketmt.corpus.documents import Document, unpack
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.corpus.pairing import group_files
from pocketmt.corpus.readers.registry import READERS, are_halves, find_format
from pocketmt.corpus.rows import (
    KEEP_UNAPPROVED,
    SURROGATE,
    UNAPPROVED,
    WARNING,
    NotACorpus,
    NothingToRead,
    Pair,
    Row,
    Unreadable,
)
from pocketmt.errors import InputError

# No-break spaces are normal beside numbers, but not between four words in a row.
_GLUED_WORDS = re.compile(r"[^\W\d](?:\xa0[^\W\d]+){3}")
_CHECKED_ROWS = 1000


@dataclass
class Reading:
    """The rows of one file or pair of files. `notes` is complete once `rows` is exhausted."""

    name: str
    format: str | None = None
    rows: Iterator[Row] = field(default_factory=lambda: iter(()))
    notes: list[str] = field(default_factory=list)


def read_files(paths: Sequence[Path], settings: CorpusSettings) -> Iterator[Reading]:
    """Open each file in turn. Skip an empty one with a warning; if all are, raise
    `NothingToRead`.
    """
    documents = []
    for path in paths:
        for document in unpack(path):
            member = document.name.removeprefix(f"{path}/")
            if not document.in_archive or (
                not naming.is_paperwork(member) and naming.looks_like_data(member, settings)
            ):
                documents.append(document)
            elif "__MACOSX" not in member:
                yield Reading(document.name, notes=["Skipped: not a corpus file name."])
    if not documents:
        raise NotACorpus(
            f"{', '.join(map(str, paths))} holds no corpus files. If their names are unusual, "
            "pass --format."
        )
    documents, others = _pair_documents(documents, settings)
    for name, reason in others.items():
        yield Reading(name, notes=[f"Skipped: {reason}."])
    errors = []
    for document in documents:
        try:
            reading = _open(document, settings)
        except NothingToRead as error:
            errors.append(error)
            if len(errors) == len(documents):
                raise errors[0] from None
            reading = Reading(document.name, notes=[f"{WARNING}skipped. {error}"])
        yield reading


def no_pairs(name: str, set_aside: int, first: str | None) -> InputError:
    """Build the error for a corpus with no pairs, citing the first row that was set aside."""
    why = f": all {set_aside:,} rows were set aside, {first}" if first else ""
    advice = KEEP_UNAPPROVED if UNAPPROVED in why else "Check the file, and --source and --target."
    return InputError(f"{name} has no sentence pairs{why}. {advice}")


def _pair_documents(
    documents: list[Document], settings: CorpusSettings
) -> tuple[list[Document], dict[str, str]]:
    """Match source files with target files. Also return those left out, with the reasons."""
    by_name = {document.name: document for document in documents}
    groups, others = group_files(
        list(by_name),
        settings,
        lambda *names: are_halves([by_name[name] for name in names], settings),
        named=[document.name for document in documents if not document.in_archive],
    )

    def linked(name: str, *partners: str) -> Document:
        return replace(by_name[name], partner=linked(*partners) if partners else None)

    return [linked(*group) for group in groups], others


def _open(document: Document, settings: CorpusSettings) -> Reading:
    """Read the first rows, to detect the layout and check the languages."""
    found = find_format(document, settings)
    notes: list[str] = []
    rows = map(_normalize_row, READERS[found](document, settings, notes))
    first = list(islice(rows, _CHECKED_ROWS))
    if not first:
        raise NothingToRead(f"{document.name} is empty. Export or download it again.")
    pairs = [row for row in first if isinstance(row, Pair)]
    if any(isinstance(row, Unreadable) and row.reason.startswith(UNAPPROVED) for row in first):
        notes.append(KEEP_UNAPPROVED)
    if found in ("xliff", "csv", "tsv") and not (document.partner or settings.columns):
        _check_named_language(document.name, pairs, settings)
    notes += _language_warnings(pairs, settings)
    if pasted := next((p for p in pairs if _GLUED_WORDS.search(f"{p.source} {p.target}")), None):
        notes.append(
            f"{WARNING}line {pasted.line} has no-break spaces between its words, as text pasted "
            "from a web page does. They are kept; replace them if that is a mistake."
        )
    return Reading(document.name, found, chain(first, rows), notes)


def _check_named_language(name: str, pairs: list[Pair], settings: CorpusSettings) -> None:
    """An export with one file to a language may state that language only in the file's name."""
    words = re.split(r"[/._-]", "/".join(Path(name).parts[-2:]).lower())
    languages = settings.source, settings.target
    if not pairs or all(base_code(language) in words for language in languages):
        return
    for language, texts in zip(
        languages, ([x.source for x in pairs], [x.target for x in pairs]), strict=True
    ):
        if could_be(texts, language) or (found := likeliest_language(texts)) not in words:
            continue
        is_copy = sum(pair.source == pair.target for pair in pairs) > len(pairs) / 2
        if is_copy or found not in map(base_code, languages):
            raise NothingToRead(
                f"{name} has no {language_name(language)}: its name and its text say "
                f"{language_name(found)}. Check --source and --target."
            )


def _normalize_row(row: Row) -> Row:
    """Compose accents and strip whitespace. Set aside a row with undecodable bytes."""
    if isinstance(row, Unreadable):
        return row._replace(text=SURROGATE.sub("\ufffd", row.text))
    line, source, target, file = row
    both = source + target
    plain = both.isprintable() and unicodedata.is_normalized("NFC", both)
    if plain and source == source.strip() and target == target.strip():
        return row  # Fast path for nearly every row.
    if SURROGATE.search(both):
        return _normalize_row(
            Unreadable(line, "bytes that are not text", f"{source}\t{target}", file)
        )
    return Pair(line, _normalize(source), _normalize(target), file)


def _normalize(text: str) -> str:
    return unicodedata.normalize("NFC", text.lstrip("\ufeff").strip())


def _language_warnings(pairs: list[Pair], settings: CorpusSettings) -> list[str]:
    """Check the text's languages, since headers, file names and --columns can all be wrong."""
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
