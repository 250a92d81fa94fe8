"""Naming corpora after their files.

A name depends on the file's own path, so it survives the arrival of other files. Only a clash
makes it longer.
"""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, takewhile
from pathlib import Path

from pocketmt.config.base import nearest
from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.languages import side_of
from pocketmt.corpus.results import TRAINING_ROLES, Role
from pocketmt.errors import InputError

Files = tuple[Path, ...]

_MONTH = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:]])
# Applied to words joined by hyphens. A number that touches a word, as in tico19, is part of the
# name unless the word counts parts. So is a span of years.
_NUMBERING = re.compile(
    rf"""(?<![^-])(?:
        (?P<years>(?:19|20)\d\d-(?:19|20)\d\d)
      | (?P<counted>part|shard|chunk|batch|file|vol|day|week|month|train|export)\d+
      | (?:(?:{_MONTH})-?)? [qvw]?\d+(?:[tqw]\d+)?z? (?:-of-\d+|-?(?:{_MONTH}))?
    )(?![^-])""",
    re.IGNORECASE | re.VERBOSE,
)
# An underscore that sets off a date, or the key of a folder such as year=2026.
_BESIDE_NUMBER = re.compile(
    rf"(?<=\d)_|_(?=(?:{_MONTH}|[qvw])[-_]?\d)|^\w+=(?=[\d-]+$)", re.IGNORECASE
)
_SPARK_PART = re.compile(r"part-\d+-[0-9a-f]{8}-.*")
_PLAIN_STEMS = ("", "train", "training", "part", "shard", "chunk")
_PLAIN_FOLDERS = (*_PLAIN_STEMS, "data", "raw", "corpus", "corpora", "lproj")


class CorpusNames:
    """Hands out names, each to one corpus. The first to ask for a name keeps it."""

    def __init__(self, settings: CorpusSettings, workspace_data: Path) -> None:
        self._settings, self._workspace_data = settings, workspace_data
        self._taken: set[str] = set()

    def reserve(self, names: Iterable[str]) -> None:
        """Take the names that the user chose."""
        for name in names:
            if name in self._taken:
                raise InputError(f"Two corpora are called {name}. Rename one, as in NAME=X.")
            self._taken.add(name)

    def derive(self, parts: Sequence[tuple[Files, str]], role: Role) -> dict[Files, str]:
        """Name each part, given with the path, glob or URL that it was found by.

        Files whose paths differ only in numbers or dates get one name.
        """
        paths = {files: self._path(files) for files, _ in parts}
        repeats = Counter(paths.values())
        names: dict[Files, str] = {}
        known: dict[tuple[str, ...], str] = {}
        for files, location in parts:
            path = paths[files]
            # Such as news.csv beside news.tsv. Neither gets the short name, which either may mean.
            stem = _words(files[0].name) if repeats[path] > 1 else _unnumbered(path.name)
            folders = [each for each in map(self._folder_name, path.parents[::-1]) if each]
            own = "" if stem.lower() in _PLAIN_STEMS else stem
            place = (*filter(None, map(_unnumbered, path.parent.parts)), own)
            if place not in known:
                name = self._propose(path, stem, location)
                longer = [f"{each}-{name}" for each in (*folders[-1:], role) if each != name]
                choices = chain([name], longer, (f"{name}-{number}" for number in count(2)))
                known[place] = next(each for each in choices if each not in self._taken)
                self._taken.add(known[place])
            names[files] = known[place]
        return names

    def _path(self, files: Files) -> Path:
        """The path without extensions and languages, such as /data/news for news.es-en.tsv.gz."""
        path = Path(naming.without_language([str(file) for file in files], self._settings))
        first, *others = path.name.split(".")
        return path.parent / ".".join([first or "*", *(x for x in others if not self._is_tag(x))])

    def _is_tag(self, text: str) -> bool:
        """Whether it names a language of the pair, or both, as `en-es-LA` does."""
        languages = self._settings.source, self._settings.target
        sides = {side_of(each, *languages) for each in text.split("-")[:2]}
        return text == "*" or sides == {0, 1} or side_of(text, *languages) is not None

    def _propose(self, path: Path, stem: str, location: str) -> str:
        """The folders below the one that was given, then the stem. `train` takes its folder's."""
        root = Path(*takewhile(lambda x: not re.search(r"[*?\[]", x), Path(location).parts))
        root = root.expanduser().absolute()
        below = [each for each in path.parents[::-1] if root in each.parents]
        words = [each for each in map(self._folder_name, below) if each]
        if stem.lower() not in _PLAIN_STEMS:
            return "-".join([*words, stem])
        parent = next((each for each in path.parents if _unnumbered(each.name)), path.parent)
        return "-".join(words) or self._folder_name(parent) or stem or "corpus"

    def _folder_name(self, folder: Path) -> str:
        """Empty if it tells nothing, or is the workspace's, which may be renamed."""
        name = _unnumbered(folder.name)
        is_plain = name.lower() in _PLAIN_FOLDERS or self._workspace_data.is_relative_to(folder)
        return "" if is_plain else name


def check_names(settings: CorpusSettings, roles: Mapping[str, Role]) -> None:
    """Refuse a setting for a corpus that the run does not have. `roles` has every corpus."""
    trained = [name for name, role in roles.items() if role in TRAINING_ROLES]
    uses: list[tuple[str, Iterable[str], Sequence[str]]] = [
        ("corpus.named", settings.named, list(roles)),
        ("corpus.weights", settings.weights, trained),
        *(("corpus.stages", stage.weights, trained) for stage in settings.stages),
    ]
    for setting, names, choices in uses:
        if unknown := [name for name in names if name not in choices]:
            raise InputError(
                f"{setting} names {unknown[0]}, and no corpus is called that. "
                f"{nearest(unknown[0], choices)}"
            )


def _words(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+(?:_[^\W\d_][^\W_]*)*", unicodedata.normalize("NFC", text)))


def _unnumbered(text: str) -> str:
    """`week-01` and `2025-03-01_week` both give `week`."""
    text = "part" if _SPARK_PART.fullmatch(text) else _BESIDE_NUMBER.sub("-", text)
    return _words(_NUMBERING.sub(lambda x: x["years"] or x["counted"] or "", _words(text)))
