"""gettext catalogues.

polib breaks lines at U+2028, Babel merges repeated entries, and neither reads octal or hex
escapes, so this has its own parser.
"""

import gettext
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys
from pocketmt.corpus.detection import could_be, direction
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text, unescape
from pocketmt.corpus.readers import catalogue, keyed
from pocketmt.corpus.readers.plurals import Choice, Message, parse_icu
from pocketmt.corpus.rows import Row
from pocketmt.errors import InputError

_TOKEN = re.compile(
    r'\s*(?:(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?|domain)|"((?:[^"\\]|\\.)*+)"|#.*)'
)
_OBSOLETE = "obsolete"
_CREDITS = ("NAME OF TRANSLATORS", "EMAIL OF TRANSLATORS")


@dataclass
class _Entry:
    line: int = 0
    skip_reason: str | None = None
    strings: dict[str, str] = field(default_factory=dict)

    @property
    def translations(self) -> list[str]:
        return [text for keyword, text in self.strings.items() if keyword.startswith("msgstr")]


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Pair each msgid with its msgstr, one row for each plural form."""
    if document.partner:
        yield from keyed.read("a gettext catalogue", _keyed_entries, document, settings, notes)
        return
    name = document.name
    header, entries = _load(document, settings, notes)
    if not entries:
        raise catalogue.other_languages(name, [], settings)
    if keys.are_keys(texts := _texts(entries)):
        raise catalogue.only_keys(name, "msgids", (original for original, _ in texts))
    if stated := re.search(r"^Language: *([\w-]+)", header, re.MULTILINE):
        flip = catalogue.is_flipped(None, stated[1], settings)
        if flip is None or _is_monolingual(texts, flip, settings):
            raise catalogue.other_languages(name, [stated[1]], settings)
    else:
        flip = _flipped_by_text(name, texts, settings)
    notes.append(
        f"msgstr is {settings.source if flip else settings.target}, "
        f"going by the {'header' if stated else 'text'}."
    )
    singular = _singular_form(header)
    for entry in entries:
        forms = entry.translations or [""]
        for index, translation in enumerate(forms):
            # A language with one form only is matched with the plural, the general case.
            plural = "msgid_plural" in entry.strings and (index != singular or len(forms) == 1)
            original = entry.strings["msgid_plural" if plural else "msgid"]
            yield from catalogue.bilingual_rows(
                entry.line, original, translation, entry.skip_reason, flip, settings
            )


def holds_keys(document: Document, settings: CorpusSettings) -> bool:
    """Whether its msgids are keys, so that it needs the other language's file."""
    return keys.are_keys(_texts(_load(document, settings, [])[1]))


def share_originals(documents: Sequence[Document], settings: CorpusSettings) -> bool:
    """Whether both files translate the same msgids, which are then in neither one's language."""
    one, other = (
        {x for x, text in _texts(_load(each, settings, [])[1]) if text not in ("", x)}
        for each in documents
    )
    return len(one & other) > max(len(one), len(other)) / 2


def _keyed_entries(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[keyed.Entry]:
    header, entries = _load(document, settings, notes)
    singular = _singular_form(header)
    for entry in entries:
        *special, general = entry.translations or [""]
        message: Message = parse_icu(general)
        if special:
            cases = {"one" if at == singular else str(at): x for at, x in enumerate(special)}
            message = Choice("count", {**cases, "other": general})
        name = entry.strings["msgid"]
        # An obsolete entry must not replace a live one.
        context = _OBSOLETE if entry.skip_reason == _OBSOLETE else entry.strings.get("msgctxt")
        key = f"{context}\4{name}" if context else name
        yield keyed.Entry(entry.line, key, catalogue.marked(message, entry.skip_reason), name)


def _load(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> tuple[str, list[_Entry]]:
    """The header, and the other entries."""
    found = re.search(rb"Content-Type:[^\n]*charset=([\w-]+)", document.start())
    charset = found[1].decode() if found else ""
    text = Text(document, settings, notes, charset)
    try:
        b"a".decode(charset)
    except (LookupError, ValueError):
        charset = "utf-8"  # A template says CHARSET.
    everything = list(_entries(text, document.name, charset))
    header = "".join(e.strings.get("msgstr", "") for e in everything if not e.strings.get("msgid"))
    return header, [entry for entry in everything if entry.strings.get("msgid")]


def _entries(text: Text, name: str, charset: str) -> Iterator[_Entry]:
    entry, keyword = _Entry(), ""
    literals: dict[str, list[str]] = {}

    def finished() -> _Entry:
        entry.strings = {x: unescape(*parts, encoding=charset) for x, parts in literals.items()}
        if entry.strings.get("msgctxt") in _CREDITS:
            entry.skip_reason = catalogue.NOT_A_TRANSLATION
        return entry

    for number, raw in enumerate(text.lines(), start=1):
        line = raw.strip()
        obsolete = line.startswith("#~") and not line.startswith("#~|")
        line, at = line[2:].strip() if obsolete else line, 0
        while at < len(line):
            token = _TOKEN.match(line, at)
            starts = token and (token[1] in ("msgctxt", "msgid") or token[0].startswith("#"))
            if starts and keyword.startswith(("msgstr", "domain")):
                yield finished()
                entry, keyword, literals = _Entry(), "", {}
            if not token or token[1] in literals or (token[2] is not None and not keyword):
                raise InputError(
                    f"{name}, line {number}, is not gettext syntax: {line[:60]!r}. "
                    "Fix it (`msgfmt --check` helps), or check --format."
                )
            at = token.end()
            if token[1]:
                literals[keyword := token[1]] = []
                entry.line = number if keyword == "msgid" else entry.line
                entry.skip_reason = _OBSOLETE if obsolete else entry.skip_reason
            elif token[2] is not None:
                literals[keyword].append(token[2])
            elif line.startswith("#,") and "fuzzy" in line:
                entry.skip_reason = catalogue.FUZZY
    if literals:
        yield finished()


def _texts(entries: list[_Entry]) -> list[tuple[str, str]]:
    return [(entry.strings["msgid"], "".join(entry.translations[:1])) for entry in entries]


def _is_monolingual(texts: list[tuple[str, str]], flip: bool, settings: CorpusSettings) -> bool:
    """Whether the msgids are in the header's language too, as in an English app's en_GB.po."""
    other, stated = (settings.source, settings.target)[:: -1 if flip else 1]
    originals, translations = [x for x, _ in texts], [x for _, x in texts if x]
    return (
        could_be(originals, stated)
        and not could_be(originals, other)
        and not (translations and could_be(translations, other))
    )


def _singular_form(header: str) -> int:
    """Which msgstr goes with a count of one. In Arabic it is the second."""
    rule = re.search(r"\bplural=([^;\n]+)", header)
    try:
        return gettext.c2py(rule[1])(1) if rule else 0
    except (ValueError, ZeroDivisionError):
        return 0


def _flipped_by_text(name: str, texts: list[tuple[str, str]], settings: CorpusSettings) -> bool:
    originals, translations = zip(*texts, strict=True)
    found = direction(originals, translations, settings.source, settings.target)
    if not found and any(translations):
        raise InputError(
            f"{name} does not say which language it translates into, and its text does not show. "
            f'Add a header line such as "Language: {settings.source}\\n".'
        )
    return found < 0
