"""TMX translation memories. Inline codes are kept as the text that they stand for."""

from collections.abc import Iterator
from itertools import product

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.readers.catalogue import UNTRANSLATED, other_languages, pick_tags
from pocketmt.corpus.readers.xmlfile import XML, elements, unwrap
from pocketmt.corpus.rows import Pair, Row, Unreadable


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read the source and target variants of each translation unit."""
    picked: dict[tuple[str, ...], tuple[str | None, str | None]] = {}
    pending: list[Row] = []  # Held back until the file proves to have both languages.
    found = False
    for unit in elements(document, ("tu",), settings, notes):
        texts: dict[str, list[str]] = {}
        for segment in unit.iterfind("{*}tuv/{*}seg"):
            variant = segment.getparent()
            tag = variant.get(f"{XML}lang") or variant.get("lang") or ""
            texts.setdefault(tag, []).append(unwrap("".join(segment.itertext()), segment))
        if (tags := tuple(texts)) not in picked:
            picked[tags] = pick_tags(document.name, tags, settings)
        source, target = picked[tags]
        if source and target:
            found = True
            # A unit may give alternatives in one language.
            both = product(texts[source], texts[target])
            pending += [Pair(unit.sourceline, one, other) for one, other in both]
        else:
            text = "\t".join(versions[0] for versions in texts.values())
            pending.append(Unreadable(unit.sourceline, UNTRANSLATED, text))
        if found:
            yield from pending
            pending.clear()
    if not found:
        raise other_languages(document.name, {tag for tags in picked for tag in tags}, settings)
