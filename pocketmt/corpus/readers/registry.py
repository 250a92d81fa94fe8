"""The reader for each format, and the format of each document."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys, naming
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers import (
    aligned,
    android,
    apple,
    delimited,
    i18n,
    jsonl,
    keyed,
    parquet,
    po,
    properties,
    sniffing,
    tmx,
    xcstrings,
    xliff,
    xlsx,
)
from pocketmt.corpus.rows import Pair, Row
from pocketmt.errors import InputError
from pocketmt.plugins import READER_GROUP, Registry

Reader = Callable[[Document, CorpusSettings, list[str]], Iterator[Row]]
"""Yields every row of a document, and appends a note to the list for each guess that it made."""

_PROBED_ROWS = 50
_AS_A_HALF = {"jsonl": "json", "tsv": "keyed-table", "csv": "keyed-table"}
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
    "strings": partial(keyed.read, "an Apple .strings file", apple.parse_strings),
    "stringsdict": partial(keyed.read, "a property list", apple.parse_stringsdict),
    "android": partial(keyed.read, "an Android resource file", android.parse),
    "json": i18n.read_json,
    "yaml": i18n.read_yaml,
    "properties": partial(keyed.read, "a properties file", properties.parse),
    "keyed-table": partial(keyed.read, "a list of ids and texts", properties.parse_table),
}


def _find_fault(name: str, found: Any) -> str | None:
    try:
        inspect.signature(found).bind("document", "settings", "notes")
    except (TypeError, ValueError):
        return "a function of (document, settings, notes)"
    return None


READERS: Registry[Reader] = Registry("reader", READER_GROUP, _BUILT_IN, _find_fault)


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
        is_half = settings.format == "aligned" and document.partner
        if (
            is_half
            and (found := sniffing.by_signature(document))
            and naming.format_of(document.name)
        ):
            raise InputError(f"{document.name} is not plain lines. Pass --format {found}.")
        return settings.format
    named = naming.format_of(document.name)
    found = sniffing.by_signature(document) or named
    if (found, named) == ("json", "xcstrings"):
        return "xcstrings"
    if document.partner:
        return _AS_A_HALF.get(found, found) if found else sniffing.by_lines(document)
    if found:
        # Alone, JSON is rows until it proves to be a catalogue.
        return "jsonl" if found == "json" else found
    half_a_pair = naming.sides(document.name.rpartition(".")[2], settings)
    return "aligned" if half_a_pair and "\t" not in sniffing.top(document)[:4096] else "tsv"


def are_halves(documents: Sequence[Document], settings: CorpusSettings) -> bool:
    """Whether files whose names make a pair need each other, or each has both languages."""
    if settings.format in ("aligned", *naming.KEYED):
        return True
    return not any(_has_both_languages(each, documents, settings) for each in documents)


def _has_both_languages(
    document: Document, both: Sequence[Document], settings: CorpusSettings
) -> bool:
    """Errors are left for the reader to report."""
    kind = settings.format or naming.format_of(document.name)
    try:
        kind = settings.format or sniffing.by_signature(document) or kind
        if kind in naming.BILINGUAL:
            holds_keys = po.holds_keys if kind == "po" else xliff.holds_keys
            if any(holds_keys(each, settings) for each in both):
                return False
            return not (kind == "po" and po.share_originals(both, settings))
        if kind in ("json", "jsonl"):
            return jsonl.holds_pairs(document, settings)
        if kind in ("tsv", "csv"):
            return not sniffing.is_keyed_table(document)
        if kind is None and delimited.is_regular(sniffing.top(document), settings):
            rows = islice(delimited.read(document, settings, []), _PROBED_ROWS)
            return _look_like_translations([row for row in rows if isinstance(row, Pair)])
    except InputError:
        return kind in naming.BILINGUAL
    return kind not in (None, *naming.KEYED)


def _look_like_translations(pairs: Sequence[Pair]) -> bool:
    """An id or a name beside each sentence can pass for the other language."""
    texts = [(pair.source, pair.target) for pair in pairs]
    sizes = [sum(len(x[side].encode(errors="replace")) for x in texts) for side in (0, 1)]
    has_keys = keys.are_keys(texts) or keys.are_keys([x[::-1] for x in texts])
    return max(sizes) < 3 * min(sizes) and not has_keys
