"""What a file's name tells: its format, its language, and whether it is data."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.languages import is_language, side_of

_FORMATS: dict[str, str] = {
    ".tsv": "tsv", ".tab": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx", ".xlsm": "xlsx",
    ".tmx": "tmx", ".xliff": "xliff", ".xlf": "xliff", ".sdlxliff": "xliff", ".mqxliff": "xliff",
    ".mxliff": "xliff", ".po": "po", ".xcstrings": "xcstrings", ".strings": "strings",
    ".stringsdict": "stringsdict", ".xml": "android", ".json": "json", ".arb": "json",
    ".jsonc": "json", ".yml": "yaml", ".yaml": "yaml", ".properties": "properties",
}  # fmt: skip
KEYED = ("strings", "stringsdict", "android", "json", "yaml", "properties", "keyed-table")
"""Formats with one language to a file, which are joined by key."""
BILINGUAL = ("po", "xliff")
"""Formats that hold both languages, unless keys stand in for the original text."""
UNSUPPORTED: dict[str, str] = {
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa", ".sbv", ".ttml"), "subtitles"),
    **dict.fromkeys((".sgm", ".sgml"), "SGML"),
    **dict.fromkeys((".resx", ".resw"), "a .NET resource file"),
    ".ftl": "a Fluent file", ".toml": "TOML", ".ini": "an INI file", ".php": "PHP",
    ".js": "JavaScript", ".mo": "a compiled gettext catalogue",
}  # fmt: skip
"""What files of strings that have no reader are called in messages."""
ROLES = {"src": 0, "source": 0, "tgt": 1, "trg": 1, "target": 1}

_COMPRESSED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_ARCHIVES = (".zip", ".tar", ".tgz", ".mqxlz", ".sdlppx", ".sdlrpx")
_DATA_SUFFIXES = (*_FORMATS, *_ARCHIVES, ".txt")
_PAPERWORK = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$)|(^|/)_?(readme|licen[cs]e|copying|notice|about|changelog|citation)"
    r"(\.(txt|md))?$|(^|/)(contents|dataset_infos?|dataset_dict|state)\.json$",
    re.IGNORECASE,
)
# Other people's strings, copies of the app's own, and store listings.
_NOT_THE_APPS = re.compile(
    r"(^|/)(node_modules|Pods|Carthage|DerivedData|fastlane|Source Contents|[^/]*\.xcassets"
    r"|build/(([^/]+/)?(intermediates|generated)|resources|ios|web|[^/]*-iphone(os|simulator))"
    r"|flutter_assets|target/classes)/"
)
_PROJECT_FILE = re.compile(
    r".*\.(xcodeproj|xcworkspace)|Package\.swift|(build|settings)\.gradle(\.kts)?|pubspec\.yaml"
    r"|pom\.xml|Gemfile|CMakeLists\.txt|angular\.json|tsconfig\.json"
)
# Extensions of plain sentences, as in spa.devtest or x.es.tok; not x.es-en.ids.
_SENTENCES = re.compile(
    r"|\.(\d+|(train|dev|devtest|valid|test)\d*|text|raw|all|ref|clean|norm|(de)?tok|lc|tc|bpe|snt)"
)
_ANDROID_RESOURCE = re.compile(r"((?:.*/)?values(?:-[^/]+)?/)([^/]+\.xml)", re.IGNORECASE)
_CODE = (".js", ".php", ".mo")
_CATALOGUE_DEPTH = 4  # As in es/LC_MESSAGES/x.po, or es/shop/cart/x.json.
_TAG_WORDS = 3


class Slot(NamedTuple):
    """A place in a path that names one of the two languages."""

    before: str
    label: str
    after: str
    side: int
    """0 for the source, 1 for the target."""

    @property
    def pattern(self) -> str:
        """The path with `*` for the language."""
        return f"{self.before}*{self.after}"


def format_of(name: str) -> str | None:
    """Look up the format by extension, ignoring a compression suffix such as `.gz`."""
    return _FORMATS.get(suffix_of(name))


def suffix_of(name: str) -> str:
    """The extension in lower case, ignoring a compression suffix."""
    return PurePath(uncompressed(name)).suffix.lower()


def uncompressed(name: str) -> str:
    """The name without a compression suffix."""
    return _COMPRESSED.sub("", name)


def is_archive(name: str) -> bool:
    """Whether the extension is that of a zip or tar archive."""
    return suffix_of(name) in _ARCHIVES


def is_paperwork(relative_name: str) -> bool:
    """Whether a file is hidden, or is a README, a licence, other metadata or a dependency's."""
    return bool(_PAPERWORK.search(relative_name) or _NOT_THE_APPS.search(relative_name))


def marks_project(name: str) -> bool:
    """Whether a file of this name makes its folder the source of an app."""
    return _PROJECT_FILE.fullmatch(name) is not None


def is_catalogue(name: str, settings: CorpusSettings) -> bool:
    """Whether a file may hold an app's strings. JSON does only if its path has a language."""
    kind = format_of(name)
    if kind == "json":
        words = re.split(r"[/._-]", uncompressed(name))[-_CATALOGUE_DEPTH - 2 :]
        return bool(sides(name, settings)) or any(len(x) == 2 and is_language(x) for x in words)
    return kind in (*KEYED, *BILINGUAL, "tmx", "xcstrings")


def looks_like_data(name: str, settings: CorpusSettings) -> bool:
    """Whether to read a file that was found in a folder or an archive, rather than named."""
    suffix = suffix_of(name)
    if settings.format is not None or suffix in _DATA_SUFFIXES:
        return True
    # A format with no reader is taken only to say so, and not if it is mostly used for code.
    by_name = _SENTENCES.fullmatch(suffix) or (suffix in UNSUPPORTED and suffix not in _CODE)
    return bool(sides(PurePath(name).name if by_name else suffix, settings))


def sides(name: str, settings: CorpusSettings) -> set[int]:
    """The sides that a path names."""
    return {slot.side for slot in slots(name, settings)}


def side(name: str, settings: CorpusSettings) -> int | None:
    """The side that a path names last."""
    return next((slot.side for slot in reversed(list(slots(name, settings)))), None)


def slots(name: str, settings: CorpusSettings) -> Iterator[Slot]:
    """Yield each place where a file's name, or a folder just above it, holds a language."""
    name = uncompressed(name)
    in_app = format_of(name) in KEYED + BILINGUAL
    # In an app, `src` and `target` are folders of code.
    roles, depth = ({}, _CATALOGUE_DEPTH) if in_app else (ROLES, 2)
    tail = "/".join(PurePath(name).parts[-depth:])
    for part in re.compile(r"[^./\\]+").finditer(name, max(len(name) - len(tail), 0)):
        for start, end in _spans(part[0]):
            label = part[0][start:end]
            found = roles.get(label, side_of(label, settings.source, settings.target))
            if found is not None:
                yield Slot(name[: part.start() + start], label, name[part.start() + end :], found)
                break


def default_names(name: str, settings: CorpusSettings) -> list[str]:
    """Where an app would keep this catalogue in its default language, in lower case.

    That is `Base.lproj` for `es.lproj`, `values` for `values-es` and `x.json` for `x_es.json`.
    """
    if (settings.format or format_of(name)) not in KEYED + BILINGUAL:
        return []
    return list(filter(None, map(default_name, slots(name, settings))))


def default_name(slot: Slot) -> str | None:
    """The one of `default_names` that lacks this mention of the language."""
    before, _, after, _ = slot
    if after.lower().startswith(".lproj"):
        return f"{before}Base{after}".casefold()
    return (before[:-1] + after).casefold() if before.endswith(("-", "_", ".")) else None


def resource_set(name: str, settings: CorpusSettings) -> str:
    """One name for all the files of a `values` folder, which Android reads as one."""
    found = _ANDROID_RESOURCE.fullmatch(name)
    is_member = found and settings.format in (None, "android") and not sides(found[2], settings)
    return f"{found[1]}strings.xml" if found and is_member else name


def without_language(names: Sequence[str], settings: CorpusSettings) -> str:
    """A file's path, or a pair's with `*` in place of the language, without its extensions."""
    path = uncompressed(names[0])
    if names[1:] or format_of(path) in ("strings", "stringsdict"):
        both = names[0], names[:2][-1]
        ours, theirs = ([slot.pattern for slot in slots(x, settings)] for x in both)
        path = next(iter([x for x in ours if x in theirs] or ours[-1:] or theirs[-1:]), path)
    suffix = PurePath(path).suffix
    return path.removesuffix(suffix) if suffix.lower() in _DATA_SUFFIXES else path


def _spans(part: str) -> list[tuple[int, int]]:
    """Runs of words that may be a tag: the whole, then ends, beginnings and middles."""
    cuts = [cut.start() for cut in re.finditer(r"[-_ ]", part)]
    spans = [(0, len(part)), *((cut + 1, len(part)) for cut in cuts)]
    spans += [(0, cut) for cut in cuts[::-1]]
    for at, cut in enumerate(cuts):
        spans += [(cut + 1, end) for end in cuts[at + 1 : at + 1 + _TAG_WORDS][::-1]]
    return spans
