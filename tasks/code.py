"""The code that a job runs: its stage's, and that of the architecture and plug-ins that it uses."""

import gc
import hashlib
import inspect
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from pocketmt.config.data import CorpusSettings
from pocketmt.config.model import ModelSettings
from pocketmt.errors import InputError
from pocketmt.models.description import read_description
from pocketmt.models.registry import BUILT_IN
from pocketmt.plugins import ARCHITECTURE_GROUP, READER_GROUP, STEP_GROUP, installed_plugins, locate
from pocketmt.storage.files import file_digest
from pocketmt.storage.fingerprint import Codebase, Fingerprint, library_versions

_PACKAGES = ("pocketmt", "pocketmt_prefect", "tasks")
# No stage gives a translator a glossary file, so the corpus readers stay out of their keys.
_OPAQUE = (
    "tasks.caching",
    "tasks.caching.cached_stage",
    "pocketmt.runtime.glossary_file.read_glossary",
)
# These load plug-ins, which count only for the jobs that use them.
_PURE = ("pocketmt.plugins.Registry", "pocketmt.cleaning.registry.STEPS.working")
_STEP_ARGUMENTS = ("steps", "rewrites")


@cache
def codebase(root: Path = Path(__file__).parents[1]) -> Codebase:
    """Our packages. The caching itself shapes no result, so it is not followed."""
    return Codebase((root / name for name in _PACKAGES), _OPAQUE, _PURE)


class _Choices(NamedTuple):
    """All that a job's arguments tell about the code that it runs."""

    kinds: frozenset[type]
    architectures: frozenset[str]
    formats: frozenset[str | None]
    steps: frozenset[str] | None
    """The plug-in steps that are named, or None if the arguments do not name steps."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "_Choices":
        values = list(_leaves(arguments))
        arms = any(isinstance(getattr(value, "steps", None), tuple) for value in values)
        named = arms or any(name in arguments for name in _STEP_ARGUMENTS)
        strings = frozenset(value for value in values if isinstance(value, str))
        return cls(
            frozenset(type(value) for value in values if isinstance(value, BaseModel)),
            frozenset(_architectures(values)),
            frozenset(value.format for value in values if isinstance(value, CorpusSettings)),
            strings.intersection(installed_plugins(STEP_GROUP)) if named else None,
        )


def code_digests(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, str]:
    """Digests of all that a stage's function can run with these arguments, by module or file."""
    return dict(_digests(codebase(), function, _Choices.of(arguments)))


@lru_cache(maxsize=64)
def _digests(code: Codebase, function: Callable[..., Any], choices: _Choices) -> dict[str, str]:
    """Cached, since a stage may have a job for each of hundreds of files."""
    # Syntax trees hold no garbage, and collections while they are built take a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        fingerprint, entries = _trace(code, function, choices)
    finally:
        if collecting:
            gc.enable()
    return fingerprint.digests() | {
        f"{entry.group}:{entry.name}": f"{entry.value} {_versions(entry)}" for entry in entries
    }


def source_digests(modules: Iterable[str]) -> dict[str, str]:
    """Digests of these modules' files as they were when keys were first computed."""
    code = codebase()
    paths = {name: code.paths[name] for name in modules if name in code.paths}
    return {name: hashlib.sha256(code.source(path)).hexdigest() for name, path in paths.items()}


def edited_sources(digests: Mapping[str, str]) -> list[Path]:
    """The files that no longer match `source_digests`."""
    paths = {name: path for name, path in codebase().paths.items() if name in digests}
    return [x for name, x in paths.items() if not x.is_file() or file_digest(x) != digests[name]]


def trace(
    function: Callable[..., Any], arguments: Mapping[str, Any]
) -> tuple[Fingerprint, list[EntryPoint]]:
    """What the function reaches, and the entry points among that.

    Where the arguments do not tell which architecture, steps or reader it uses, all are included.
    """
    return _trace(codebase(), function, _Choices.of(arguments))


def _trace(
    code: Codebase, function: Callable[..., Any], choices: _Choices
) -> tuple[Fingerprint, list[EntryPoint]]:
    code.paths.setdefault(function.__module__, Path(inspect.getfile(function)))
    fingerprint = Fingerprint(code)
    fingerprint.follow(f"{function.__module__}.{function.__qualname__.partition('.')[0]}")
    for kind in choices.kinds:
        fingerprint.follow(f"{kind.__module__}.{kind.__name__}")

    entries: list[EntryPoint] = []
    if fingerprint.reaches("pocketmt.models.registry.ARCHITECTURES"):
        names = {*choices.architectures, *fingerprint.literals("architecture")}
        for name in names & BUILT_IN.keys() if names else BUILT_IN:
            fingerprint.follow(BUILT_IN[name].value.replace(":", "."))
        entries += _plugins(ARCHITECTURE_GROUP, names or None)
    if fingerprint.reaches("pocketmt.corpus.readers.registry.READERS"):
        entries += _plugins(READER_GROUP, choices.formats or None)
    if fingerprint.reaches("pocketmt.plugins.STEP_GROUP"):
        entries += _plugins(STEP_GROUP, choices.steps)
    for entry in entries:
        _include_plugin(fingerprint, entry)
    return fingerprint, entries


def _leaves(value: Any) -> Iterator[Any]:
    """The value and everything inside it."""
    yield value
    if isinstance(value, BaseModel):
        value = dict(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)


def _architectures(values: list[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, ModelSettings):
            yield value.architecture
        elif isinstance(path := getattr(value, "path", None), Path) and path.is_dir():
            with suppress(InputError):  # Most folders hold no model.
                yield read_description(path)["settings"]["architecture"]


def _plugins(group: str, names: Container[Any] | None) -> list[EntryPoint]:
    installed = installed_plugins(group)
    return [x for name in installed if names is None or name in names for x in installed[name]]


def _include_plugin(fingerprint: Fingerprint, entry: EntryPoint) -> None:
    """Its whole package, and the packages that it imports from the same project."""
    shipped = {file.parts[0].partition(".")[0] for file in (entry.dist and entry.dist.files) or ()}
    first = entry.value.replace(":", ".").partition(".")[0]
    # An editable install lists no source files, so its project is whatever lies beside it.
    folders = set() if first in shipped else {path.parent for path in locate(first)}
    pending, seen = [first], {first, *_PACKAGES}
    while pending:
        name = pending.pop()
        for location in locate(name):
            if name in shipped or location.parent in folders:
                fingerprint.include_package(location)
                pending += fingerprint.imports_of(name) - seen
                seen.update(pending)


def _versions(entry: EntryPoint) -> dict[str, str | None]:
    """Of the libraries that a plug-in declares. Our own code is covered by its digests."""
    declared = (entry.dist and entry.dist.requires) or ()
    names = {re.split(r"[^\w.-]", each)[0].lower() for each in declared if "extra ==" not in each}
    return library_versions(sorted(names - {"pocketmt"}))
