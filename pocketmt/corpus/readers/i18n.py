"""Catalogues in JSON and YAML: Flutter's ARB, i18next, Rails, browser extensions and the like."""

import re
from collections.abc import Callable, Iterator, Sequence

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.languages import base_code, is_language, side_of, without_variant
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.readers import catalogue, keyed
from pocketmt.corpus.readers.plurals import parse_icu
from pocketmt.corpus.readers.trees import Leaf, Path, json_leaves, yaml_leaves
from pocketmt.corpus.rows import Row
from pocketmt.errors import InputError

# Where each key holds an object, one of these is the text and the rest is for the translator.
_TEXT_FIELDS = ("message", "defaultMessage", "string", "translation", "value", "text")
_NOTE_FIELDS = ("description", "placeholders", "comment", "context", "developer_comment", "meaning")
_SLUG = re.compile(r"[a-z][\w.-]*", re.ASCII)
_MAX_PREFIX_CHARACTERS = 10_000


def read_json(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Join two JSON catalogues, or the two languages of one."""
    return _read("JSON", json_leaves, document, settings, notes)


def read_yaml(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Join two YAML catalogues, or the two languages of one."""
    return _read("YAML", yaml_leaves, document, settings, notes)


def _read(
    kind: str,
    walk: Callable[[str, str], Iterator[Leaf]],
    document: Document,
    settings: CorpusSettings,
    notes: list[str],
) -> Iterator[Row]:
    def load(each: Document) -> list[Leaf]:
        text = Text(each, settings, notes).read()
        return [x for x in walk(text, each.name) if not _is_metadata(x)] if text.strip() else []

    def parse(each: Document, *_: object) -> Iterator[keyed.Entry]:
        return _entries(_below_language(own if each is document else load(each), settings), each)

    own = load(document)
    if document.partner or not (sides := _by_language(own, document.name, settings)):
        yield from keyed.read(kind, parse, document, settings, notes)
        return
    notes.append("Its two languages are paired by key.")
    replaced: list[Row] = []
    sources, targets = (keyed.table(_entries(x, document), document.name, replaced) for x in sides)
    yield from replaced
    yield from keyed.join(sources, targets, settings)


def _is_metadata(leaf: Leaf) -> bool:
    """ARB's `@@locale` and `@key` objects, Angular's `locale`, and the like."""
    path, first = leaf.path, str(leaf.path[0])
    if path == ("locale",) and len(base_code(leaf.value)) == 2:
        return True
    return first.startswith(("@@", "$schema")) or (first.startswith("@") and len(path) > 1)


def _below_language(leaves: list[Leaf], settings: CorpusSettings) -> list[Leaf]:
    """Rails puts everything under the file's language."""
    roots = {str(leaf.path[0]) if leaf.path[1:] else "" for leaf in leaves}
    if len(roots) == 1 and side_of(roots.pop(), settings.source, settings.target) is not None:
        return [leaf._replace(path=leaf.path[1:]) for leaf in leaves]
    return leaves


def _by_language(leaves: list[Leaf], name: str, settings: CorpusSettings) -> list[list[Leaf]]:
    """Split a file whose first or last keys are languages. Empty if they are not."""
    for at, rest in ((0, slice(1, None)), (-1, slice(-1))):
        labels = [str(leaf.path[at])[:80] for leaf in leaves]
        languages = {label for label in set(labels) if is_language(without_variant(label))}
        if sum(label in languages for label in labels) > len(labels) / 2:
            tags = catalogue.pick_tags(name, sorted(languages), settings)
            if all(tags):
                return [
                    [leaf._replace(path=leaf.path[rest]) for leaf in leaves if leaf.path[at] == tag]
                    for tag in tags
                ]
    return []


def _entries(leaves: Sequence[Leaf], document: Document) -> Iterator[keyed.Entry]:
    leaves = _without_notes(leaves)
    lengths: dict[Path, int] = {}
    ids: dict[Path, str] = {}
    for path, _, value, _ in leaves:
        lengths |= {path[:at]: x + 1 for at, x in enumerate(path) if isinstance(x, int)}
        if _is_id(path, value):
            ids[path[:-1]] = value

    def step(path: Path, at: int) -> str:
        if isinstance(name := path[at], str):
            return name
        # Lists of different lengths do not correspond item by item.
        return ids.get(path[: at + 1]) or f"{name}/{lengths[path[:at]]}"

    for path, line, value, is_text in leaves:
        if is_text and not _is_id(path, value):
            steps = [step(path, at) for at in range(len(path))]
            if sum(map(len, steps[:-1])) > _MAX_PREFIX_CHARACTERS:
                raise InputError(
                    f"{document.name}, line {line}, lies under keys that are over the limit of "
                    f"{_MAX_PREFIX_CHARACTERS:,} characters. Shorten them."
                )
            name = path[-1] if path and isinstance(path[-1], str) else ""
            yield keyed.Entry(line, ".".join(steps), parse_icu(value), name)


def _without_notes(leaves: Sequence[Leaf]) -> Sequence[Leaf]:
    """Keep only the text, if nearly every key holds an object of a text and notes on it."""
    texts = [x for x in leaves if len(x.path) < 2 or x.path[1] not in _NOTE_FIELDS]
    count = sum(not _is_id(leaf.path, leaf.value) for leaf in texts)
    for field in _TEXT_FIELDS:
        if sum(leaf.path[1:2] == (field,) for leaf in texts) > 0.8 * count:
            return [
                x._replace(path=x.path[:1] + x.path[2:]) if x.path[1:2] == (field,) else x
                for x in texts
            ]
    return leaves


def _is_id(path: Path, value: str) -> bool:
    if len(path) < 2 or not isinstance(path[-2], int):
        return False
    may_be_text = path[-1] in ("name", "slug", "code")
    return path[-1] in ("id", "key") or (may_be_text and _SLUG.fullmatch(value) is not None)
