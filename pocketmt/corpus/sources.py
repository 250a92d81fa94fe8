"""Resolving paths, globs, URLs and corpus names to local files."""

import difflib
import glob
import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.errors import InputError
from pocketmt.system.resources import resource

log = logging.getLogger(__name__)

TATOEBA_URL = "https://storage.googleapis.com/download.tensorflow.org/data/spa-eng.zip"
TATOEBA_SHA256 = "0c4fd7825d3d872488d38c157f784e035edab4f2ff0df25a2a208790ecb5b58f"
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass(frozen=True)
class CorpusFiles:
    """The local files of a corpus, and of any dev and test sets that the user supplied."""

    corpus: tuple[Path, ...]
    dev: tuple[Path, ...] = ()
    test: tuple[Path, ...] = ()


def resolve(settings: CorpusSettings, raw_folder: Path) -> CorpusFiles:
    """Find or download every file. Relative paths are taken from the current folder."""

    def files(*names: str | None) -> tuple[Path, ...]:
        found = [path for name in names if name for path in _find(name, settings, raw_folder)]
        return tuple(dict.fromkeys(_with_partners(found, settings)))

    corpus, dev, test = files(*settings.paths), files(settings.dev), files(settings.test)
    if not corpus:
        raise InputError("No corpus was given. Name a file, a URL, `starter` or `tatoeba`.")
    # A folder may hold the dev and test sets beside the training files.
    training = tuple(path for path in corpus if path not in dev + test)
    if not training:
        raise InputError(
            f"{corpus[0]} is given both as the corpus and as --dev or --test. Give different "
            "files, or leave out --dev and --test to have them split from the corpus."
        )
    return CorpusFiles(training, dev, test)


def public_name(name: str) -> str:
    """Redact a corpus's name for display or storage: a URL loses its password and query."""
    if not (scheme := _URL.match(name)):
        return name
    address = name[scheme.end() :]
    # A password may hold any character, so it is taken to run to the last "@".
    address = re.sub(r"^[^/?#]*:(?!\d+/).*@|^[^/?#]*@", "", address)
    return scheme[0] + re.split(r"[?#]", address)[0]


def _find(name: str, settings: CorpusSettings, raw_folder: Path) -> list[Path]:
    if name == "starter":
        return [resource("data/starter/starter.es-en.tsv.gz").absolute()]
    if name == "tatoeba" or _URL.match(name):
        return _download(name, settings, raw_folder.absolute())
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


def _download(name: str, settings: CorpusSettings, raw_folder: Path) -> list[Path]:
    from pocketmt.corpus import downloads

    if name == "tatoeba":
        copy = raw_folder / "spa-eng.zip"
        return [downloads.fetch_http(TATOEBA_URL, TATOEBA_URL, copy, TATOEBA_SHA256)]
    return downloads.fetch(name, public_name(name), raw_folder, settings)


def _in_folder(folder: Path, settings: CorpusSettings) -> list[Path]:
    files = []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder).as_posix()
        if path.is_file() and not naming.is_paperwork(relative):
            if naming.looks_like_data(relative, settings):
                files.append(path)
            else:
                log.info("%s is skipped: not a corpus file name.", path)
    if not files:
        raise InputError(
            f"The folder {folder} holds no corpus files. Put them there; if their names are "
            "unusual, name them one by one or pass --format."
        )
    return files


def _with_partners(paths: list[Path], settings: CorpusSettings) -> list[Path]:
    """Add the counterpart of each line-aligned or .strings file that was named alone."""
    names = [str(path) for path in paths]
    pairs = naming.find_pairs(names, settings)
    alone = [
        path
        for path, name in zip(paths, names, strict=True)
        if naming.format_of(name) in (None, "strings")
        and naming.sides(name, settings)
        and name not in pairs
        and name not in pairs.values()
    ]
    nearby = {other for folder in {path.parent for path in alone} for other in folder.glob("*")}
    for path in alone:
        nearby.update(path.parent.parent.glob(f"*/{glob.escape(path.name)}"))
    others = sorted(str(other) for other in nearby - set(paths) if other.is_file())
    partners = naming.find_partners([str(path) for path in alone], others, settings)
    return [Path(file) for name in names for file in partners.get(name, [name])]
