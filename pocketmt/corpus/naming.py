"""What file names tell: the format, whether a file is data, and which two files form a pair."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.languages import best_labels, is_language, side_of
from pocketmt.errors import InputError

_FORMATS: dict[str, str] = {
    ".tsv": "tsv", ".tab": "tsv", ".csv": "csv",
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
    ".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx", ".xlsm": "xlsx",
    ".tmx": "tmx", ".xliff": "xliff", ".xlf": "xliff", ".sdlxliff": "xliff", ".mqxliff": "xliff",
    ".po": "po", ".xcstrings": "xcstrings", ".strings": "strings",
}  # fmt: skip
_COMPRESSED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_ARCHIVES = (".zip", ".tar", ".tgz")
_DATA_SUFFIXES = (*_FORMATS, *_ARCHIVES, ".txt")
_PAPERWORK = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$)|(^|/)_?(readme|licen[cs]e|copying|notice|about|changelog|citation)"
    r"(\.(txt|md))?$|(^|/)(contents|dataset_infos?|dataset_dict|state)\.json$",
    re.IGNORECASE,
)
# Extensions of plain sentences, as in spa.devtest or x.es.tok; not x.es-en.ids or es.yml.
_SENTENCES = re.compile(
    r"|\.(\d+|(train|dev|devtest|valid|test)\d*|text|raw|all|ref|clean|norm|(de)?tok|lc|tc|bpe|snt)"
)
_ROLES = {"src": 0, "source": 0, "tgt": 1, "trg": 1, "target": 1}


def format_of(name: str) -> str | None:
    """Look up the format by extension, ignoring a compression suffix such as `.gz`."""
    return _FORMATS.get(_suffix(name))


def is_archive(name: str) -> bool:
    """Whether the extension is that of a zip or tar archive."""
    return _suffix(name) in _ARCHIVES


def is_paperwork(relative_name: str) -> bool:
    """Whether a file is hidden, or is a README, a licence or other metadata."""
    return _PAPERWORK.search(relative_name) is not None


def looks_like_data(name: str, settings: CorpusSettings) -> bool:
    """Whether to read a file that was found in a folder or an archive, rather than named."""
    suffix = _suffix(name)
    return (
        settings.format is not None
        or suffix in _DATA_SUFFIXES
        or bool(sides(name if _SENTENCES.fullmatch(suffix) else suffix, settings, 1))
    )


def sides(name: str, settings: CorpusSettings, depth: int = 2) -> set[int]:
    """The sides, 0 for source and 1 for target, that the last `depth` parts of a path name."""
    return {side for _, _, side in _language_slots(_tail(name, depth), settings)}


def group_files(
    names: Sequence[str], settings: CorpusSettings
) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each file alone, or as (source, target); and the files left out as other languages'."""
    pairs = find_pairs(names, settings)
    if settings.format in ("aligned", "strings") and len(names) == 2 and not pairs:
        pairs = {names[0]: names[1]}
    others = _other_languages(names, pairs, settings)
    left_out = others | set(pairs.values())
    kept = [name for name in names if name not in left_out]
    return [(name, pairs[name]) if name in pairs else (name,) for name in kept], sorted(others)


def without_language(names: Sequence[str], settings: CorpusSettings) -> str:
    """A file's path, or a pair's with `*` in place of the language, without its extensions."""
    patterns = [[pattern for pattern, _ in _patterns(name, settings)] for name in names]
    shared = [each for each in patterns[0] if each in patterns[1]] if names[1:] else []
    path = _COMPRESSED.sub("", shared[0] if shared else names[0])
    suffix = PurePath(path).suffix
    return path.removesuffix(suffix) if suffix.lower() in _DATA_SUFFIXES else path


def find_pairs(names: Sequence[str], settings: CorpusSettings) -> dict[str, str]:
    """Match source files to target files whose names differ only in the language."""
    candidates = [
        name
        for name in names
        if (settings.format or format_of(name)) in (None, "aligned", "strings")
    ]
    pairs: dict[str, str] = {}
    for whole_path in (True, False):
        taken = {*pairs, *pairs.values()}
        groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in candidates:
            if name not in taken:
                tail = _tail(name, 2 if whole_path else 1)
                folder = name.removesuffix(tail) if whole_path else ""
                for pattern, label, _ in _language_slots(tail, settings):
                    groups[folder + pattern][label].append(name)
        for group in groups.values():
            found = best_labels(group, settings.source, settings.target)
            sources, targets = (
                [
                    name
                    for label in found[side] or [x for x in group if _ROLES.get(x) == side]
                    for name in group[label]
                ]
                for side in (0, 1)
            )
            if len(sources) == len(targets) == 1:
                pairs.setdefault(sources[0], targets[0])
            elif sources and targets and whole_path:
                raise InputError(
                    f"{', '.join(sources + targets)} could be paired in more than one way. "
                    "Give the exact tags with --source and --target, such as es-MX."
                )
    return pairs


def find_partners(
    names: Sequence[str], others: Sequence[str], settings: CorpusSettings
) -> dict[str, tuple[str, str]]:
    """Map each name whose counterpart is in `others` to its (source, target) files."""
    by_slot = defaultdict(list)
    for other in others:
        for pattern, side in _patterns(other, settings):
            by_slot[pattern, side].append(other)
    partners = {}
    for name in names:
        opposite = [
            other
            for pattern, side in _patterns(name, settings)
            for other in by_slot[pattern, 1 - side]
        ]
        for pair in find_pairs([name, *opposite], settings).items():
            if name in pair:
                partners[name] = pair
    return partners


def _other_languages(
    names: Sequence[str], pairs: dict[str, str], settings: CorpusSettings
) -> set[str]:
    """Find the files that differ from a pair only in language, such as x.de beside x.es."""
    around = {
        pattern.rpartition("*")[::2] for name in pairs for pattern, _ in _patterns(name, settings)
    }
    found = set()
    for name in set(names) - {*pairs, *pairs.values()}:
        plain = _COMPRESSED.sub("", name)
        labels = [
            plain[len(before) : len(plain) - len(after)]
            for before, after in around
            if plain.startswith(before) and plain.endswith(after)
        ]
        if any(label == "Base" or is_language(label) for label in labels):
            found.add(name)
    return found


def _patterns(name: str, settings: CorpusSettings) -> list[tuple[str, int]]:
    """The whole path with `*` for its language, and the side that the language is."""
    tail = _tail(name, 2)
    folder = name.removesuffix(tail)
    return [(folder + pattern, side) for pattern, _, side in _language_slots(tail, settings)]


def _language_slots(tail: str, settings: CorpusSettings) -> Iterator[tuple[str, str, int]]:
    """Each place where a name holds a language: the name without it, the label, and its side."""
    tail = _COMPRESSED.sub("", tail)
    for part in re.finditer(r"[^./\\]+", tail):
        cuts = [cut.start() for cut in re.finditer(r"[-_ ]", part[0])]
        spans = [(0, len(part[0]))]
        spans += [(cut + 1, len(part[0])) for cut in cuts] + [(0, cut) for cut in cuts[::-1]]
        for start, end in spans:
            label = part[0][start:end]
            side = _ROLES.get(label, side_of(label, settings.source, settings.target))
            if side is not None:
                yield f"{tail[: part.start() + start]}*{tail[part.start() + end :]}", label, side
                break


def _tail(name: str, depth: int) -> str:
    return str(PurePath(*PurePath(name).parts[-depth:]))


def _suffix(name: str) -> str:
    return PurePath(_COMPRESSED.sub("", name)).suffix.lower()
