"""Writers of one language's strings in each keyed format, and a quick way to read files."""

import json
import plistlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import escape

import javaproperties
import polib
import yaml

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.reading import read_files
from pocketmt.corpus.rows import Pair
from pocketmt.corpus.sources import resolve
from tests.corpus.helpers import PAIRS, save, xliff1

SPANISH, ENGLISH = ({f"shop.k{n}": pair[side] for n, pair in enumerate(PAIRS)} for side in (0, 1))


def android(strings):
    def quoted(text):
        return escape(text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))

    items = "".join(f'  <string name="{k}">"{quoted(v)}"</string>\n' for k, v in strings.items())
    return f'<?xml version="1.0" encoding="utf-8"?>\n<resources>\n{items}</resources>\n'


def apple(strings):
    return "".join(f'/* Note */\n"{k}" = "{polib.escape(v)}";\n' for k, v in strings.items())


def as_json(content):
    return json.dumps(content, indent=2, ensure_ascii=False)


def nested(strings):
    return {"shop": {key.removeprefix("shop."): text for key, text in strings.items()}}


def arb(strings, language):
    notes = {f"@{key}": {"description": "For the translator"} for key in strings}
    return as_json({"@@locale": language} | strings | notes)


def keyed_po(strings, language):
    entries = "".join(f'msgid "{k}"\nmsgstr "{polib.escape(v)}"\n\n' for k, v in strings.items())
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n{entries}'


def keyed_xliff(strings, language):
    units = "".join(
        f'<trans-unit id="{n}"><source>{k}</source><target>{escape(v)}</target></trans-unit>\n'
        for n, (k, v) in enumerate(strings.items())
    )
    return xliff1(units).replace("es-MX", language)


# The Spanish file's name, the English one's, and a function of the strings and their language.
FORMATS = {
    "strings": ("es.lproj/x.strings", "Base.lproj/x.strings", lambda x, _: apple(x)),
    "stringsdict": (
        "es.lproj/x.stringsdict",
        "en.lproj/x.stringsdict",
        lambda x, _: plistlib.dumps(x, sort_keys=False).decode(),
    ),
    "android": ("values-es-rMX/strings.xml", "values/strings.xml", lambda x, _: android(x)),
    "arb": ("app_es.arb", "app_en.arb", arb),
    "json": ("es/shop/cart.json", "en/shop/cart.json", lambda x, _: as_json(nested(x))),
    "extension": (
        "es/messages.json",
        "en_US/messages.json",
        lambda x, _: as_json({k: {"message": v, "description": "A note"} for k, v in x.items()}),
    ),
    "yaml": (
        "es.yml",
        "en.yaml",
        lambda x, tag: yaml.safe_dump(
            {tag: nested(x)}, allow_unicode=True, sort_keys=False, default_style='"'
        ),
    ),
    "properties": (
        "text_es.properties",
        "text.properties",
        lambda x, _: javaproperties.dumps(x, timestamp=False, ensure_ascii=False),
    ),
    "keyed-table": ("x.es", "x.en", lambda x, _: "".join(f"{k}\t{v}\n" for k, v in x.items())),
    "po": ("es/LC_MESSAGES/x.po", "en/LC_MESSAGES/x.po", keyed_po),
    "xliff": ("messages.es.xlf", "messages.en.xlf", keyed_xliff),
}


def write(kind, folder, spanish=SPANISH, english=ENGLISH):
    first, second, dump = FORMATS[kind]
    return save(folder / first, dump(spanish, "es")), save(folder / second, dump(english, "en"))


@cache
def _settings(**options):
    return CorpusSettings(**options)


def rows_of(*paths, **options):
    """Like `helpers.read`, but quicker, since it writes no tables."""
    settings = _settings(**options).model_copy(update={"paths": tuple(map(str, paths))})
    parts = resolve(settings, Path("raw"))
    readings = (x for part in parts for x in read_files(part.files, part.reading(settings)))
    rows = [row for reading in readings for row in reading.rows]
    return SimpleNamespace(
        pairs=[(row.source, row.target) for row in rows if isinstance(row, Pair)],
        reasons=[row.reason for row in rows if not isinstance(row, Pair)],
        rows=rows,
    )


def folder_of(folder, files):
    for name, text in files.items():
        save(folder / name, text)
    return folder
