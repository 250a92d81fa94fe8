"""gettext catalogues.

polib breaks lines at U+2028 and Babel merges repeated entries, so this has its own parser.
"""

import gettext
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.detection import direction
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text, unescape
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.rows import NothingToRead, Row
from pocketmt.errors import InputError

_STATEMENT = re.compile(r'(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]|\\.)*+)"')
_KEY = re.compile(r"[A-Za-z][\w-]*(?:[._][A-Za-z0-9]+)++", re.ASCII)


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
    name, data = document.name, document.start()
    charset = re.search(rb"Content-Type:[^\n]*charset=([\w-]+)", data)
    text = Text(document, settings, notes, charset[1].decode() if charset else "")
    everything = list(_entries(text, name))
    entries = [entry for entry in everything if entry.strings.get("msgid")]
    header = "".join(e.strings.get("msgstr", "") for e in everything if not e.strings.get("msgid"))
    stated = re.search(r"^Language: *([\w-]+)", header, re.MULTILINE)
    if not entries:
        raise catalogue.other_languages(name, [], settings)
    keys = [e.strings["msgid"] for e in entries if _KEY.fullmatch(e.strings["msgid"][:200])]
    if len(keys) > max(0.8 * len(entries), 2):
        raise NothingToRead(
            f"{name} holds one language: its msgids are keys such as {keys[0]!r}, not text. "
            "Export both languages together, as XLIFF, TMX or CSV."
        )
    if stated:
        flip = catalogue.is_flipped(None, stated[1], settings)
        if flip is None:
            raise catalogue.other_languages(name, [stated[1]], settings)
    else:
        flip = _flipped_by_text(name, entries, settings)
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
            yield catalogue.entry(entry.line, original, translation, flip, entry.skip_reason)


def _entries(text: Text, name: str) -> Iterator[_Entry]:
    entry, keyword = _Entry(), None
    for number, raw in enumerate(text.lines(), start=1):
        line = raw.strip()
        obsolete = line.startswith("#~") and not line.startswith("#~|")
        line = line[2:].strip() if obsolete else line
        if line.startswith(("#", "msgctxt", "msgid")) and entry.translations:
            yield entry
            entry, keyword = _Entry(), None
        if line.startswith("#,") and "fuzzy" in line:
            entry.skip_reason = catalogue.FUZZY
        if not line or line.startswith("#"):
            continue
        statement = _STATEMENT.fullmatch(line)
        keyword = statement and (statement[1] or keyword)
        if not statement or not keyword or statement[1] in entry.strings:
            raise InputError(
                f"{name}, line {number}, is not gettext syntax: {line[:60]!r}. "
                "Fix it (`msgfmt --check` helps), or check --format."
            )
        entry.strings[keyword] = entry.strings.get(keyword, "") + unescape(statement[2])
        if statement[1] == "msgid":
            entry.line = number
        if obsolete:
            entry.skip_reason = "obsolete"
    if entry.strings:
        yield entry


def _singular_form(header: str) -> int:
    """Which msgstr goes with a count of one. In Arabic it is the second."""
    rule = re.search(r"\bplural=([^;\n]+)", header)
    try:
        return gettext.c2py(rule[1])(1) if rule else 0
    except (ValueError, ZeroDivisionError):
        return 0


def _flipped_by_text(name: str, entries: list[_Entry], settings: CorpusSettings) -> bool:
    originals = [entry.strings["msgid"] for entry in entries]
    translations = ["".join(entry.translations[:1]) for entry in entries]
    found = direction(originals, translations, settings.source, settings.target)
    if not found and any(translations):
        raise InputError(
            f"{name} does not say which language it translates into, and its text does not show. "
            f'Add a header line such as "Language: {settings.source}\\n".'
        )
    return found < 0
