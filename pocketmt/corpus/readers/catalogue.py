"""What the localisation formats share: their languages, and which entries are translations."""

import re
from collections.abc import Iterable, Iterator

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.keys import could_be_key, is_key_for
from pocketmt.corpus.languages import best_labels, side_of, without_variant
from pocketmt.corpus.readers.plurals import UNTRANSLATED, Aside, Message, combine, parse_icu
from pocketmt.corpus.rows import UNAPPROVED, NotACorpus, NothingToRead, Pair, Row, Unreadable
from pocketmt.errors import InputError

FUZZY = f"{UNAPPROVED}fuzzy"
NOT_TO_TRANSLATE = "marked as not to be translated"
A_KEY = "a key in place of the text"
NOT_A_TRANSLATION = "credits or a locale setting"

# Entries that GNOME, KDE, Qt and WordPress ask translators to fill in, not to translate.
_FORM_FIELD = re.compile(
    r"(?i:translators?[-_]credits)|_: \w+ OF TRANSLATORS\n.*"
    r"|default:(?:LTR|mm)|calendar:(?:MY|YM|week_start:\d)|QT_LAYOUT_DIRECTION|ltr"
    r"|html_lang_attribute|number_format_(?:decimal_point|thousands_sep)"
)


def rows(
    line: int, source: Message, target: Message, settings: CorpusSettings, file: str | None = None
) -> Iterator[Row]:
    """Yield a row for each sentence that an entry stands for."""
    for one, other, marks in combine(source, target):
        reasons = [reason for reason in marks if not reason.startswith(UNAPPROVED)]
        if not (one.strip() and other.strip()):
            reasons.append(UNTRANSLATED)
        if is_form_field(one) or is_form_field(other):
            reasons.insert(0, NOT_A_TRANSLATION)
        if not settings.keep_unapproved:
            reasons += marks
        if reasons:
            yield Unreadable(line, reasons[0], f"{one}\t{other}".strip(), file)
        else:
            yield Pair(line, one, other, file)


def bilingual_rows(
    line: int,
    original: str,
    translation: str,
    reason: str | None,
    flip: bool,
    settings: CorpusSettings,
) -> Iterator[Row]:
    """The rows of a text and its translation. With `flip`, the translation is our source."""
    if is_key_for(original, translation):
        reason = A_KEY
    sides = [parse_icu(original), marked(parse_icu(translation), reason)]
    return rows(line, sides[flip], sides[not flip], settings)


def marked(message: Message, reason: str | None) -> Message:
    """The message, to be set aside if there is a reason."""
    return [Aside(reason), message] if reason else message


def is_form_field(text: str) -> bool:
    """Whether an entry asks for something other than a translation, such as its author's name."""
    return _FORM_FIELD.fullmatch(text) is not None


def only_keys(name: str, kind: str, originals: Iterable[str]) -> NotACorpus:
    """Build the error for a bilingual format that is used with keys, in one language."""
    return NotACorpus(
        f"{name} holds one language: its {kind} are keys such as "
        f"{next(filter(could_be_key, originals))!r}, not text. Put the other language's file "
        "beside it, with a name that differs only in the language, or export both together."
    )


def pick_tags(
    name: str, tags: Iterable[str], settings: CorpusSettings
) -> tuple[str | None, str | None]:
    """Which of a file's language tags are the source and the target."""
    chosen = {settings.source.casefold(), settings.target.casefold()}
    plain = {tag: tag if tag.casefold() in chosen else without_variant(tag) for tag in tags}
    sources, targets = (
        [tag for tag in plain if plain[tag] in found]
        for found in best_labels(plain.values(), settings.source, settings.target)
    )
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
        (side_of(without_variant(tag), settings.source, settings.target), position)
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
        + (
            f"its languages are {found}. "
            if found
            else "it has no entries, or states no language. "
        )
        + "Check --source and --target."
    )
