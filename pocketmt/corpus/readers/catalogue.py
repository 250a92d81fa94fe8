"""Helpers for the localisation formats that declare their languages, such as PO and XLIFF."""

from collections.abc import Iterable

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.languages import best_labels, side_of
from pocketmt.corpus.rows import NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

UNTRANSLATED = "untranslated"
FUZZY = "fuzzy: the translation awaits review"
NOT_TO_TRANSLATE = "marked as not to be translated"


def entry(line: int, original: str, translation: str, flip: bool, skip_reason: str | None) -> Row:
    """Turn a catalogue entry into a row. With `flip`, its translation is our source."""
    if skip_reason or not translation.strip():
        return Unreadable(line, skip_reason or UNTRANSLATED, f"{original}\t{translation}".strip())
    return Pair(line, translation, original) if flip else Pair(line, original, translation)


def pick_tags(
    name: str, tags: Iterable[str], settings: CorpusSettings
) -> tuple[str | None, str | None]:
    """Which of a file's language tags are the source and the target."""
    sources, targets = best_labels(tags, settings.source, settings.target)
    for flag, found in (("--source", sources), ("--target", targets)):
        if len(found) > 1:
            raise InputError(f"{name} has both {' and '.join(found)}. Choose one with {flag}.")
    return next(iter(sources), None), next(iter(targets), None)


def is_flipped(
    original: str | None, translation: str | None, settings: CorpusSettings
) -> bool | None:
    """Whether a bilingual file translates our target into our source; None for another pair.

    If the file declares only one language, the other is assumed to match.
    """
    stated = [
        (side_of(tag, settings.source, settings.target), position)
        for position, tag in enumerate((original, translation))
        if tag
    ]
    flips = {None if side is None else side != position for side, position in stated}
    return flips.pop() if len(flips) == 1 else None


def other_languages(name: str, tags: Iterable[str], settings: CorpusSettings) -> NothingToRead:
    """Build the error for a file that lacks our language pair, listing the `tags` it has."""
    found = ", ".join(sorted(tags))
    return NothingToRead(
        f"{name} has no {settings.source}–{settings.target} pairs; "
        + (f"its languages are {found}. " if found else "it has no entries. ")
        + "Check --source and --target."
    )
