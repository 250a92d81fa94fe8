"""The reader for each format, and the format of each document."""

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers import (
    aligned,
    delimited,
    jsonl,
    parquet,
    po,
    strings,
    tmx,
    xcstrings,
    xliff,
    xlsx,
)
from pocketmt.corpus.rows import Row
from pocketmt.errors import InputError
from pocketmt.plugins import READER_GROUP, Registry

Reader = Callable[[Document, CorpusSettings, list[str]], Iterator[Row]]
"""Yields every row of a document, and appends a note to the list for each guess that it made."""

_BUILT_IN: dict[str, Reader] = {
    "tsv": delimited.read,
    "csv": delimited.read,
    "aligned": aligned.read,
    "jsonl": jsonl.read,
    "parquet": parquet.read,
    "xlsx": xlsx.read,
    "tmx": tmx.read,
    "xliff": xliff.read,
    "po": po.read,
    "xcstrings": xcstrings.read,
    "strings": strings.read,
}


def _find_fault(name: str, found: Any) -> str | None:
    try:
        inspect.signature(found).bind("document", "settings", "notes")
    except (TypeError, ValueError):
        return "a function of (document, settings, notes)"
    return None


READERS: Registry[Reader] = Registry("reader", READER_GROUP, _BUILT_IN, _find_fault)

_SIGNATURES: dict[bytes, str] = {
    rb"PAR1": "parquet",
    rb"PK\x03\x04": "xlsx",
    rb"\s*(<[?!][^>]*>\s*)*<tmx": "tmx",
    rb"\s*(<[?!][^>]*>\s*)*<xliff": "xliff",
    rb'\s*\{\s*"sourceLanguage"': "xcstrings",
    rb'[\s\[]*\{\s*"[^"\n]*"\s*:': "jsonl",
    rb'\s*(#[^\n]*\n\s*)*msgid\s+"': "po",
}
_REFUSED = {
    rb"(?i)\s*<(!doctype html|html)": "a web page. Use the address of the file itself",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx, with no password",
    rb"%PDF": "a PDF. Export the sentences as a table",
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull`",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an unsupported kind of archive. Unpack it",
}


def check_format(settings: CorpusSettings) -> None:
    """Refuse a `corpus.format` that names no working reader."""
    named = {f"corpus.named.{name}": each.format for name, each in settings.named.items()}
    for section, chosen in ({"corpus": settings.format} | named).items():
        if chosen:
            READERS.check(chosen, f"{section}.format cannot be {chosen}")


def find_format(document: Document, settings: CorpusSettings) -> str:
    """The format from --format, the first bytes or the name, in that order. The default is TSV."""
    if document.in_archive and naming.is_archive(document.name):
        raise InputError(f"{document.name} is an archive inside another. Unpack the outer one.")
    if settings.format:
        check_format(settings)
        return settings.format
    start = document.start()[:4096]
    for signature, what in _REFUSED.items():
        if re.match(signature, start):
            raise InputError(f"{document.name} is {what}.")
    named = naming.format_of(document.name)
    if document.partner:
        return named or "aligned"
    start = start.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")  # Enough for UTF-16 markup.
    for signature, found in _SIGNATURES.items():
        if re.match(signature, start):
            return found
    half_a_pair = naming.sides(document.name.rpartition(".")[2], settings) and b"\t" not in start
    return named or ("aligned" if half_a_pair else "tsv")
