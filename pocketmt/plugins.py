"""Cleaning steps, readers and architectures that installed packages add through entry points."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pocketmt.config.base import nearest
from pocketmt.errors import InputError

log = logging.getLogger(__name__)

T = TypeVar("T")

STEP_GROUP = "pocketmt.cleaning_steps"
READER_GROUP = "pocketmt.readers"
ARCHITECTURE_GROUP = "pocketmt.architectures"
# Names end up in file names, and in lists that commas and plus signs separate.
_VALID_NAME = re.compile(r"[A-Za-z][\w-]*", re.ASCII)


class Registry(Mapping[str, T]):
    """The built-in things of one kind, followed by the plug-ins in alphabetical order.

    A plug-in is imported when it is first needed. Looking up a name that is unknown, or whose
    plug-in is broken, raises `InputError`. Iterating skips broken plug-ins, with a warning.
    """

    def __init__(
        self,
        kind: str,
        group: str,
        built_in: Mapping[str, T | metadata.EntryPoint],
        find_fault: Callable[[str, Any], str | None],
    ) -> None:
        """`find_fault` takes a plug-in's name and object, and says what it should have been."""
        self._kind, self._group, self._find_fault = kind, group, find_fault
        self._built_in = built_in
        self._loaded: dict[str, T] = {}
        self._errors: dict[str, str] = {}
        self._warned: set[str] = set()

    def names(self) -> list[str]:
        """Every name, without importing any plug-in."""
        return list(dict.fromkeys([*self._built_in, *installed_plugins(self._group)]))

    def check(self, name: str, complaint: str) -> None:
        """Refuse a name that the user chose, unless it means exactly one thing that works."""
        if name not in self.names():
            raise InputError(f"{complaint}. {self._suggest(name)}")
        if error := self._load_plugin(name):
            raise InputError(error)

    def working(self) -> dict[str, T]:
        """All that can be used, with no warning about the rest."""
        usable = [x for x in self.names() if x in self._built_in or not self._load_plugin(x)]
        return {name: self[name] for name in usable}

    def __getitem__(self, name: str) -> T:
        if name in self._built_in:
            found = self._built_in[name]
            return found.load() if isinstance(found, metadata.EntryPoint) else found
        self.check(name, f"The {self._kind} {name} is not installed")
        return self._loaded[name]

    def __contains__(self, name: Any) -> bool:
        return name in self.names() and self[name] is not None

    def __iter__(self) -> Iterator[str]:
        for name in self.names():
            if (error := self._load_plugin(name)) and name not in self._warned:
                self._warned.add(name)
                log.warning("%s", error)
            if name in self._built_in or not error:
                yield name

    def __len__(self) -> int:
        return len(self.working())

    def _suggest(self, name: str) -> str:
        return f"{nearest(name, self.names())} If it comes from a plug-in, install that package."

    def _load_plugin(self, name: str) -> str | None:
        """Import the plug-in of this name, if there is one. Returns what is wrong with it."""
        entries = installed_plugins(self._group).get(name)
        tried = name in self._loaded or name in self._errors
        if entries and not tried and (fault := self._try_loading(name, entries)):
            packages = " and ".join(entry.dist.name for entry in entries if entry.dist)
            self._errors[name] = f"The {self._kind} {name}, from {packages}, {fault}"
        return self._errors.get(name)

    def _try_loading(self, name: str, entries: list[metadata.EntryPoint]) -> str | None:
        if name in self._built_in:
            return "has the name of a built-in one. Rename its entry point, or uninstall it."
        if len(entries) > 1:
            return "is defined more than once. Rename or uninstall all but one."
        if not _VALID_NAME.fullmatch(name):
            return "has an invalid name. Use only letters, digits, _ and -."
        try:
            found = entries[0].load()
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            return f"failed to import ({cause}). Fix or uninstall that package."
        if expected := self._find_fault(name, found):
            return f"is not usable: {entries[0].value} must be {expected}."
        self._loaded[name] = found
        return None


@cache
def installed_plugins(group: str) -> dict[str, list[metadata.EntryPoint]]:
    """The group's entry points, by name in alphabetical order. Nothing is imported."""
    found: dict[str, list[metadata.EntryPoint]] = {}
    for entry in sorted(_entry_points().select(group=group), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(entry)
    return found


def locate(top_level: str) -> list[Path]:
    """The folders or the file of a top-level package or module, found without importing it."""
    try:
        spec = find_spec(top_level)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec and spec.has_location and spec.origin else []


_entry_points = cache(metadata.entry_points)
