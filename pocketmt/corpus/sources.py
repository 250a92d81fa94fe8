"""Resolving paths, globs, URLs and corpus names to local files, each in a named corpus."""

import difflib
import glob
import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pocketmt.config.data import CorpusSettings
from pocketmt.config.locations import NAMED_CORPORA, OPUS, split_name
from pocketmt.corpus import naming, pairing
from pocketmt.corpus.corpus_names import CorpusNames, check_names
from pocketmt.corpus.documents import as_document
from pocketmt.corpus.results import TRAINING_ROLES, Role
from pocketmt.errors import InputError
from pocketmt.system.resources import resource

log = logging.getLogger(__name__)

TATOEBA_URL = "https://storage.googleapis.com/download.tensorflow.org/data/spa-eng.zip"
TATOEBA_SHA256 = "0c4fd7825d3d872488d38c157f784e035edab4f2ff0df25a2a208790ecb5b58f"
_MAX_LOGGED_SKIPS = 5
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass(frozen=True)
class Part:
    """One file, pair of files or archive, and the corpus that it belongs to."""

    corpus: str
    role: Role
    files: tuple[Path, ...]
    credit: str | None = None
    """What the place that it came from states. `corpus.named` overrides it, and the licence."""
    licence: str | None = None
    version: str | None = None
    is_known: bool = False
    """It was asked for by name, so the reading flags, which are for the user's files, skip it."""
    is_named: bool = False
    """The user named its file, rather than a folder or a glob that holds it."""
    is_monolingual: bool = False
    teacher: str | None = None
    """What translated a monolingual part, with its credit."""

    def reading(self, settings: CorpusSettings) -> CorpusSettings:
        """The settings that it is read with."""
        if self.is_known:
            return CorpusSettings(paths=(), source=settings.source, target=settings.target)
        own = {"text_column": settings.text_column} if self.is_monolingual else {}
        return settings.reading(self.corpus).model_copy(update=own)


def resolve(settings: CorpusSettings, raw_folder: Path) -> list[Part]:
    """Find or download every file, in order of role. Relative paths start at the current folder."""
    raw_folder = raw_folder.absolute()
    found = {
        role: [_Entry.of(each, settings, raw_folder, name) for each in given]
        for role, (name, given) in _entries(settings).items()
    }
    if not found["corpus"]:
        raise InputError("No corpus was given. Name a file, a URL, opus:CORPUS or `tatoeba`.")
    # A folder may hold the domain, and the dev and test sets, beside the training files.
    monolingual = list(_monolingual_parts(settings, raw_folder))
    for entry in (*found["corpus"], *found["domain"]):
        others = [x for x in entry.files if all(x != part.files[0] for part in monolingual)]
        entry.files = others or entry.files
    _keep_named_files_general(found)
    _leave_out(found, "domain")
    _leave_out(found, "corpus")
    names = CorpusNames(settings, workspace_data=raw_folder)
    names.reserve(name for name, _ in _entries(settings).values() if name)
    planned = [each for role in found for each in _plan(role, found[role], names, settings)]
    names.reserve({part.corpus for part in monolingual})
    planned += [(part, None) for part in monolingual]
    check_names(settings, {part.corpus: part.role for part, _ in planned})
    return [
        _fetch(part, listed, settings, raw_folder) if listed else part for part, listed in planned
    ]


@dataclass
class _Entry:
    """One `[NAME=]X`. A corpus that is known by name has no files until it is downloaded."""

    name: str | None
    location: str
    files: list[Path]

    @classmethod
    def of(cls, given: str, settings: CorpusSettings, raw_folder: Path, name: str | None) -> Self:
        name, location = (name, given) if name else split_name(given)
        if _is_listed(location):
            return cls(name or _listed_name(location), location, [])
        return cls(name, location, _find(location, settings.reading(name), raw_folder))

    def names(self, path: Path) -> bool:
        """Whether this is the file's own path or address."""
        if _URL.match(self.location):
            return len(self.files) == 1 and not self.location.endswith(("/", "*"))
        return path == _absolute(self.location)


def _entries(settings: CorpusSettings) -> dict[Role, tuple[str | None, Sequence[str]]]:
    """Each role's fixed name, if it has one, and its entries."""

    def held_out(name: str, given: str | None) -> tuple[str | None, Sequence[str]]:
        return name, [given] if given else []

    if not settings.domain:
        return {
            "corpus": (None, settings.paths),
            "dev": held_out("general-dev", settings.dev or settings.general_dev),
            "test": held_out("general-test", settings.test or settings.general_test),
            "domain": (None, ()),
        }
    return {
        "corpus": (None, settings.paths),
        "general_dev": held_out("general-dev", settings.general_dev),
        "general_test": held_out("general-test", settings.general_test),
        "dev": held_out("domain-dev", settings.dev),
        "test": held_out("domain-test", settings.test),
        "domain": (None, settings.domain),
    }


def _monolingual_parts(settings: CorpusSettings, raw_folder: Path) -> Iterator[Part]:
    """One for each file. Its pairs will be the domain's, if there is one."""
    role: Role = "domain" if settings.domain else "corpus"
    names = CorpusNames(settings, workspace_data=raw_folder)
    for name, location in map(split_name, settings.monolingual):
        is_remote = _URL.match(location)
        paths = (
            _find(location, settings, raw_folder) if is_remote else _find_local(location, settings)
        )
        for files, own in names.derive([((path,), location) for path in paths], role).items():
            yield Part(name or f"{own}-machine", role, files, is_monolingual=True)


def _keep_named_files_general(found: dict[Role, list[_Entry]]) -> None:
    """A file that is named as general text stays so, though it lies in the domain's folder."""
    named = {_absolute(entry.location) for entry in found["corpus"]}
    for entry in found["domain"]:
        others = [x for x in entry.files if x not in named or x == _absolute(entry.location)]
        entry.files = others or entry.files


def _leave_out(found: dict[Role, list[_Entry]], role: Role) -> None:
    """Take the files of the held-out sets, and of the domain, out of a role's entries."""
    others = [each for x in found if x not in (role, "corpus") for each in found[x]]
    taken = {path for entry in others for path in entry.files}
    first = next((path for entry in found[role] for path in entry.files), None)
    for entry in found[role]:
        entry.files = [path for path in entry.files if path not in taken]
    if first and not any(each.files or _is_listed(each.location) for each in found[role]):
        flags = "--domain, --dev or --test" if role == "corpus" else "--dev or --test"
        raise InputError(
            f"{first} is given both as the {role} and as {flags}. Give different files; "
            "without --dev and --test, those sets are split off for you."
        )


def _plan(
    role: Role, entries: list[_Entry], names: CorpusNames, settings: CorpusSettings
) -> Iterator[tuple[Part, str | None]]:
    """A role's parts in the order given, each with the name to download if it is `_is_listed`."""
    entries = list({(each.name, each.location): each for each in entries}.values())
    owners = _owners(entries)
    named = {str(path) for entry in entries for path in entry.files if entry.names(path)}
    groups: dict[Path, tuple[Path, ...]] = {}
    for name in dict.fromkeys(entry.name for entry in entries):
        own = [str(path) for path, entry in owners.items() if entry.name == name]
        reading = settings.reading(name)
        paired, others = pairing.group_files(own, reading, _are_halves(reading), named)
        groups |= {Path(files[0]): tuple(map(Path, files)) for files in paired}
        for other, reason in others.items():
            if other in named:
                log.warning("%s is skipped: %s.", other, reason)
        for reason in dict.fromkeys(others.values()):
            _log_skipped([x for x in others if others[x] == reason and x not in named], reason)
    if role in TRAINING_ROLES:
        names.reserve(dict.fromkeys(entry.name for entry in entries if entry.name))
    unnamed = [(files, owners[x].location) for x, files in groups.items() if not owners[x].name]
    derived = names.derive(unnamed, role)
    for entry in entries:
        if _is_listed(entry.location):
            yield Part(str(entry.name), role, ()), entry.location
        for path in entry.files:
            if owners[path] is entry and (files := groups.pop(path, None)):
                is_named = not named.isdisjoint(map(str, files))
                yield Part(entry.name or derived[files], role, files, is_named=is_named), None


def _owners(entries: list[_Entry]) -> dict[Path, _Entry]:
    """The entry that each file is read for: one that has a name, or else the first."""
    owners: dict[Path, _Entry] = {}
    for entry in entries:
        for path in entry.files:
            owner = owners.setdefault(path, entry)
            if entry.name and not owner.name:
                owners[path] = entry
            elif entry.name and entry.name != owner.name:
                raise InputError(f"{path} is in both {owner.name} and {entry.name}. Give it once.")
    return owners


def _is_listed(location: str) -> bool:
    return location in NAMED_CORPORA or location.startswith(OPUS)


def _listed_name(location: str) -> str:
    return location.removeprefix(OPUS).partition("@")[0]


def _fetch(part: Part, location: str, settings: CorpusSettings, raw_folder: Path) -> Part:
    part = replace(part, is_known=True)
    if location == "starter":
        return replace(part, files=(resource("data/starter/starter.es-en.tsv.gz").absolute(),))
    from pocketmt.corpus import downloads, opus

    if location.startswith(OPUS):
        languages = settings.source, settings.target
        path, found = opus.fetch(location.removeprefix(OPUS), languages, raw_folder / "opus")
        credit = f"{found.corpus} {found.version}, from OPUS (opus.nlpl.eu)"
        return replace(
            part, files=(path,), credit=credit, licence=found.licence, version=found.version
        )
    copy = downloads.fetch_http(
        TATOEBA_URL, TATOEBA_URL, raw_folder / "spa-eng.zip", TATOEBA_SHA256
    )
    return replace(part, files=(copy,))


def public_name(name: str) -> str:
    """Redact a corpus's name for display or storage: a URL loses its password and query."""
    if not (scheme := _URL.match(name)):
        return name
    address = name[scheme.end() :]
    # A password may hold any character, so it is taken to run to the last "@".
    address = re.sub(r"^[^/?#]*:(?!\d+/).*@|^[^/?#]*@", "", address)
    return scheme[0] + re.split(r"[?#]", address)[0]


def _find(name: str, settings: CorpusSettings, raw_folder: Path) -> list[Path]:
    if _URL.match(name):
        from pocketmt.corpus import downloads

        return downloads.fetch(name, public_name(name), raw_folder, settings)
    return _with_partners(_find_local(name, settings), _absolute(name), settings)


def _find_local(name: str, settings: CorpusSettings) -> list[Path]:
    path = _absolute(name)
    if path.is_dir():
        return _in_folder(path, settings)
    if path.is_file():
        return [path]
    if path.exists():
        raise InputError(f"{name} is not a regular file. Save its content to a file first.")
    # Path.glob cannot take an absolute pattern.
    matches = sorted(map(_absolute, glob.glob(str(Path(name).expanduser()), recursive=True)))  # noqa: PTH207
    files = [match for match in matches if match.is_file()]
    folders = [match for match in matches if match.is_dir()]
    if "**" not in name:
        files += [file for folder in folders for file in _in_folder(folder, settings)]
    if files := [file for file in files if not naming.is_paperwork(file.name)]:
        return files
    nearby = [entry.name for entry in path.parent.glob("*")]
    close = difflib.get_close_matches(path.name, [*nearby, "starter", "tatoeba"], n=1)
    hint = f"Did you mean {close[0]}?" if close else "Check the path."
    raise InputError(f"{name} was not found (looked for {path}). {hint}")


def _absolute(name: str) -> Path:
    """Links are not followed: a link's own name may be what tells the format and language."""
    return Path(os.path.normpath(Path(name).expanduser().absolute()))


def _in_folder(folder: Path, settings: CorpusSettings) -> list[Path]:
    files, skipped = [], []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder).as_posix()
        if path.is_file() and not naming.is_paperwork(relative):
            if naming.looks_like_data(relative, settings):
                files.append(path)
            else:
                skipped.append(relative)
    _log_skipped(skipped, "not a corpus file name")
    if any(naming.marks_project(path.name) for path in folder.iterdir()):
        files = _strings_of_project(folder, files, settings)
    if not files:
        raise InputError(
            f"The folder {folder} holds no corpus files. Put them there; if their names are "
            "unusual, name them one by one or pass --format."
        )
    return files


def _strings_of_project(folder: Path, files: list[Path], settings: CorpusSettings) -> list[Path]:
    """The tables, archives and text deep in an app's source are fixtures, assets and licences."""
    names = {path: path.relative_to(folder).as_posix() for path in files}
    defaults = {x for name in names.values() for x in naming.default_names(name, settings)}
    strings = {x for x in files if naming.is_catalogue(names[x], settings)}
    if settings.format or not any(
        naming.sides(names[x], settings) or naming.format_of(x.name) == "xcstrings" for x in strings
    ):
        return files
    strings |= {x for x in files if x.parent == folder or names[x].casefold() in defaults}
    if others := [names[path] for path in files if path not in strings]:
        log.warning(
            "%s is an app's project, so only its strings are read, and %d other files are skipped, "
            "such as %s. Give any that hold pairs by name.",
            *(folder, len(others), ", ".join(others[:_MAX_LOGGED_SKIPS])),
        )
    return [path for path in files if path in strings]


def _log_skipped(names: Sequence[str], reason: str) -> None:
    """An app's folder has thousands of such files."""
    for name in names[:_MAX_LOGGED_SKIPS]:
        log.info("%s is skipped: %s.", name, reason)
    if names[_MAX_LOGGED_SKIPS:]:
        log.info("So are %s more files.", f"{len(names) - _MAX_LOGGED_SKIPS:,}")


def _with_partners(paths: list[Path], given: Path, settings: CorpusSettings) -> list[Path]:
    """Add the counterparts of each file with one language, if they lie outside what was given."""
    names, are_halves = list(map(str, paths)), _are_halves(settings)
    groups, _ = pairing.group_files(names, settings, are_halves, named=set(names))
    alone = [
        name for name, *partners in groups if not partners and pairing.can_pair(name, settings)
    ]
    places = {
        (varied.parent, Path("*", glob.escape(str(Path(name).relative_to(varied)))))
        for name in alone
        for varied in pairing.varying_parts(Path(name), settings)
        if not varied.parent.is_relative_to(given)
    }
    nearby = {x for folder, pattern in places for x in folder.glob(str(pattern))} - set(paths)
    others = sorted(str(other) for other in nearby if other.is_file())
    found = pairing.find_groups(alone, others, settings, are_halves)
    return list(dict.fromkeys(Path(file) for name in names for file in found.get(name, [name])))


def _are_halves(settings: CorpusSettings) -> pairing.AreHalves:
    def look_inside(*names: str) -> bool:
        from pocketmt.corpus.readers.registry import are_halves

        is_archive = any(map(naming.is_archive, names))
        return is_archive or are_halves([as_document(Path(name)) for name in names], settings)

    return look_inside
