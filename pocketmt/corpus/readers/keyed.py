"""Catalogues with one language to a file, joined by key. Each format supplies a parser."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys, naming
from pocketmt.corpus.detection import could_be, direction, likeliest_language
from pocketmt.corpus.documents import Document
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.readers.plurals import Message, general_form
from pocketmt.corpus.rows import NotACorpus, NothingToRead, Row, Unreadable

SET_AGAIN = "its key is set again later"
_COMPARED_KEYS = 50
# Where each plural form has a key, as in i18next and Rails, a language may lack these.
_EXTRA_FORM = re.compile(r"(?<=[._])(?:two|few|many)$")
_ANY_FORM = re.compile(r"_(?:zero|one|two|few|many|other|plural)$")


class Entry(NamedTuple):
    """One key of a catalogue."""

    line: int
    key: str
    message: Message
    name: str = ""
    """The part of the key that an app shows if the key is missing. It may be the original text."""
    original: str = ""
    """The original text, if the file notes it beside the translation."""
    file: str = ""


Parser = Callable[[Document, CorpusSettings, list[str]], Iterable[Entry]]
Table = dict[str, Entry]


def read(
    kind: str, parse: Parser, document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[Row]:
    """Join a document with its partner, or else with its own keys. `kind` names the format."""
    replaced: list[Row] = []

    def load(each: Document) -> Table:
        return table(parse(each, settings, notes), each.name, replaced)

    own = load(document)
    if partner := document.partner:
        names = [naming.resource_set(each.name, settings) for each in (document, partner)]
        sides, default, more = [own, load(partner)], Table(), partner.partner
        while more:
            name = naming.resource_set(more.name, settings)
            with suppress(NothingToRead):  # An empty file has no strings to lose.
                (sides[names.index(name)] if name in names else default).update(load(more))
            more = more.partner
        if not any(sides):
            raise NotACorpus(f"{document.name} is {kind} with no strings. Check the file.")
        _check_default_language(names, sides, settings)
        notes.append(f"Paired by key with {partner.name}.")
        if default:
            _fill_gaps(sides, default, settings, notes)
        _use_keys_as_text(sides, settings, notes)
    else:
        side = naming.side(document.name, settings)
        sides = [own if side == each else {} for each in (0, 1)]
        _use_keys_as_text(sides, settings, notes)
        if not all(sides):
            raise NotACorpus(
                f"{document.name} is {kind}, with keys and at most one language, and its other "
                "half was not found. Give two files whose paths differ only in the language, "
                f"such as {settings.source} and {settings.target}; or check --source and --target."
            )
    yield from replaced
    yield from join(sides[0], sides[1], settings)


def table(entries: Iterable[Entry], file: str, replaced: list[Row]) -> Table:
    """Index a file's entries. The last of a key wins, and the others go to `replaced`."""
    found: Table = {}
    entries = list(entries)
    is_key = keys.could_be_key if keys.mostly_keys([x.name for x in entries]) else keys.is_key
    for entry in entries:
        if earlier := found.get(entry.key):
            replaced.append(Unreadable(earlier.line, SET_AGAIN, _text(earlier), file))
        if entry.message in (entry.key, entry.name) and is_key(_text(entry)):
            entry = entry._replace(message=catalogue.marked(entry.message, catalogue.A_KEY))
        found[entry.key] = entry._replace(file=file)
    return found


def join(sources: Table, targets: Table, settings: CorpusSettings) -> Iterator[Row]:
    """Yield the rows of every key, each with its place in the source file if it has one."""
    for key, entry in (sources | {k: v for k, v in targets.items() if k not in sources}).items():
        general = _EXTRA_FORM.sub("other", key)
        found = (side.get(key) or side.get(general) for side in (sources, targets))
        one, other = (each.message if each else "" for each in found)
        if catalogue.is_form_field(key):
            one = catalogue.marked(one, catalogue.NOT_A_TRANSLATION)
        yield from catalogue.rows(entry.line, one, other, settings, entry.file)


def _check_default_language(names: list[str], sides: list[Table], settings: CorpusSettings) -> None:
    """Nothing but its text tells the language of `Base.lproj` or `values`."""
    for side, language in enumerate((settings.source, settings.target)):
        if names[side].casefold() in naming.default_names(names[1 - side], settings):
            texts = list(map(_text, sides[side].values()))
            if texts and not could_be(texts, language):
                raise NothingToRead(
                    f"{names[1 - side]} has no {language_name(language)} half: {names[side]} "
                    f"looks like {language_name(likeliest_language(texts))}. Check --source and "
                    "--target."
                )


def _fill_gaps(
    sides: list[Table], default: Table, settings: CorpusSettings, notes: list[str]
) -> None:
    """An app falls back to its default file, so that language's own file may hold few keys."""
    languages = settings.source, settings.target
    for side in (1, 0):
        shared = [key for key in default if key in sides[1 - side]]
        texts = [[_text(each[key]) for key in shared] for each in (default, sides[1 - side])]
        if direction(texts[0], texts[1], languages[side], languages[1 - side]) > 0 and could_be(
            texts[0], languages[side]
        ):
            if gaps := {key: entry for key, entry in default.items() if key not in sides[side]}:
                sides[side] |= gaps
                notes.append(f"{len(gaps):,} keys come from {default[shared[0]].file}.")
            return


def _use_keys_as_text(sides: list[Table], settings: CorpusSettings, notes: list[str]) -> None:
    """Give the language that the app was written in the keys that its file lacks."""
    entries = (sides[0] | sides[1]).values()
    phrases = [x.original or x.name for x in entries if x.original or _is_phrase(x.name)]
    same = sum(x.name == x.message for side in sides for x in side.values())
    # One word, such as "Name", is text only among keys that are.
    words_too = max(sum(_is_phrase(x.name) for x in entries), same) >= len(entries) / 3
    sample = phrases or [entry.name for entry in entries if words_too and entry.name]
    languages = settings.source, settings.target
    by_habit = sorted((0, 1), key=lambda side: base_code(languages[side]) != "en")
    side = next((x for x in by_habit if sample and could_be(sample, languages[x])), None)
    if side is None or _keys_only_describe(sides[side]):
        return
    added = {
        key: entry._replace(message=entry.original or entry.name)
        for key, entry in sides[1 - side].items()
        if key not in sides[side]
        and (entry.original or _is_phrase(entry.name) or (words_too and _is_text(entry.name)))
    }
    if added:
        sides[side] |= added
        name = language_name(languages[side])
        notes.append(f"For {len(added):,} entries, the key or its comment is the {name} text.")


def _keys_only_describe(own: Table) -> bool:
    """Keys such as "Settings title" read as text, but their language's file says otherwise."""
    phrases = [x for x in own.values() if _is_phrase(x.name) and _text(x)][:_COMPARED_KEYS]
    alike = sum(
        SequenceMatcher(None, x.name[:100].lower(), _text(x)[:100].lower()).ratio() > 0.5
        for x in phrases
    )
    return len(phrases) > 2 and alike <= len(phrases) / 4


def _is_text(name: str) -> bool:
    return bool(name) and not (keys.could_be_key(name) or _ANY_FORM.search(name))


def _is_phrase(name: str) -> bool:
    return (" " in name or not name.isascii()) and _is_text(name)


def _text(entry: Entry) -> str:
    return general_form(entry.message)
