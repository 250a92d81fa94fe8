"""Which code, data files and libraries shape a result, for cache keys and lineage.

Starting from a function, this follows every name to the top-level statement that defines it.
A stale result is worse than a wasted run, so whatever cannot be ruled out is included.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from pocketmt.storage.files import file_digest, value_digest
from pocketmt.storage.source import Module, Statement, parse_module

_ALIASES = {"tensorflow": ("tensorflow", "tensorflow-cpu")}
# Calls that only make a value. Any other call at import time counts as a side effect.
_PURE = re.compile(
    r"(bytes|chr|classmethod|dict|enumerate|float|frozenset|int|len|list|map|max|min|object|ord"
    r"|property|range|set|sorted|staticmethod|str|sum|tuple|zip|isinstance"
    r"|collections|contextlib|contextvars|dataclasses|datetime|enum|itertools|math|pathlib|struct"
    r"|typing|typing_extensions|pydantic|re|regex\.(compile|escape)|logging\.getLogger|prefect\.task"
    r"|functools\.(cache|cached_property|lru_cache|partial|wraps)|numpy\.(array|dtype|finfo)"
    r"|pyarrow\.(schema|field|list_|(large_)?string|bool_|binary)|(pyarrow|numpy)\.(u?int|float)\d+"
    r"|json\.JSONDecoder|threading\.R?Lock|importlib\.metadata\.EntryPoint|pkgutil\.iter_modules"
    r"|.+\.(items|keys|values|field))(\..*)?"
)
_CONSTRUCTORS = {"__new__", "__init__", "__post_init__", "model_post_init"}
_LOOKS_UP_GLOBALS = {"globals", "eval", "exec", "sys.modules", "sys.modules.get"}
_IMPORTS_BY_NAME = {"__import__", "importlib.import_module", "pkgutil.resolve_name"}
_READS_DATA = re.compile(
    r"__file__|__path__|importlib\.resources.*|pkgutil\.get_data|.*PackageLoader"
)
_READS_DOCSTRINGS = {"__doc__", "inspect.getdoc", "model_json_schema"}


class Codebase:
    """The packages whose source is followed. Each file is read once, as Python reads it."""

    def __init__(
        self, locations: Iterable[Path], opaque: Iterable[str] = (), pure: Iterable[str] = ()
    ) -> None:
        """`locations` are top-level packages or modules.

        `opaque` definitions are not followed, nor are the side effects of `opaque` modules.
        `pure` callables have no side effects.
        """
        self.opaque, self._pure = frozenset(opaque), {*opaque, *pure}
        self.prefixes: set[str] = set()
        """Every module and package, those without an `__init__.py` too."""
        self.paths: dict[str, Path] = {}
        self._modules: dict[str, Module] = {}
        self._sources: dict[Path, bytes] = {}
        self._effects: dict[str, list[Statement]] = {}
        self._digests: dict[Path, str] = {}
        self._splits: dict[str, list[tuple[str, list[str]]]] = {}
        self._locations: set[Path] = set()
        for location in locations:
            self.add(location)

    def add(self, location: Path) -> None:
        """Follow this top-level package or module too."""
        if location not in self._locations:
            self._locations.add(location)
            self._splits.clear()
            for path in _walk(location):
                parts = path.relative_to(location.parent).with_suffix("").parts
                if path.suffix == ".py" and all(part.isidentifier() for part in parts):
                    self.paths[".".join(parts).removesuffix(".__init__")] = path
                    self.source(path)  # Now, so that an edit during the run cannot enter a key.
                    self.prefixes.update(".".join(parts[: n + 1]) for n in range(len(parts)))

    def source(self, path: Path) -> bytes:
        """A source file as it was when it was first seen."""
        if path not in self._sources:
            self._sources[path] = path.read_bytes() if path.is_file() else b""
        return self._sources[path]

    def module(self, name: str) -> Module:
        """The parsed module. One that cannot be parsed cannot run, so it counts as empty."""
        if name not in self._modules:
            path = self.paths[name]
            try:
                module = parse_module(name, self.source(path), path.name == "__init__.py")
            except (SyntaxError, ImportError):
                module = parse_module(name, b"", False)
            self._modules[name] = module
        return self._modules[name]

    def digest(self, path: Path) -> str:
        """A data file's digest."""
        if path not in self._digests:
            self._digests[path] = file_digest(path)
        return self._digests[path]

    def split(self, dotted: str) -> list[tuple[str, list[str]]]:
        """Each known module that a dotted name passes through, with the rest of the name."""
        if dotted not in self._splits:
            parts = dotted.split(".")
            cuts = ((".".join(parts[:n]), parts[n:]) for n in range(1, len(parts) + 1))
            self._splits[dotted] = [(name, rest) for name, rest in cuts if name in self.paths]
        return self._splits[dotted]

    def effects(self, name: str) -> list[Statement]:
        """The module's statements that may change something outside it when it is imported."""
        if name not in self._effects:
            self._effects[name] = [
                statement
                for statement in self.module(name).statements
                if not statement.only_defines
                or not all(map(self._is_pure, statement.calls))
                or any("__init_subclass__" in self._methods(base) for base in statement.bases)
            ]
        return self._effects[name]

    def _is_pure(self, called: str) -> bool:
        if called in self._pure or _PURE.fullmatch(called):
            return True
        methods = self._methods(called)
        return bool(methods) and methods.isdisjoint(_CONSTRUCTORS)

    def _methods(self, dotted: str, seen: tuple[str, ...] = ()) -> set[str]:
        """The name and members of one of our classes and of its bases. Empty for anything else."""
        module, _, name = dotted.rpartition(".")
        found: set[str] = set()
        if module in self.paths and dotted not in seen:
            related = list(self.module(module).scope.get(name, ()))
            for statement in self.module(module).definitions.get(name, ()):
                found |= statement.members
                related += statement.bases
            found = found.union(*(self._methods(each, (*seen, dotted)) for each in related))
        return found


class Fingerprint:
    """The statements and data files that some starting points can reach."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.statements: set[Statement] = set()
        self._pending: list[Statement] = []
        self._followed: set[str] = set()
        self._imported: set[str] = set()
        self._whole: set[str] = set()
        self._data_readers: set[str] = set()
        self._files: dict[str, Path] = {}
        self._reexports: dict[str, list[str]] = {}

    def follow(self, dotted: str) -> None:
        """Include a definition or a whole module, and all that it uses."""
        self._follow(dotted)
        while self._pending:
            self._include_uses(self._pending.pop())

    def include_package(self, location: Path) -> None:
        """Include every module and data file of a top-level package, used or not."""
        self._codebase.add(location)
        self.follow(location.name.partition(".")[0])
        for path in _data_files(location):
            self._files[path.relative_to(location.parent).as_posix()] = path

    def reaches(self, dotted: str) -> bool:
        """Whether the definition with this full name is included."""
        module, _, name = dotted.rpartition(".")
        definitions = self._codebase.module(module).definitions[name]
        return not self.statements.isdisjoint(definitions)

    def literals(self, keyword: str) -> set[str]:
        """The literal strings that the included code passes as this keyword argument."""
        pairs = (pair for each in self.statements for pair in each.contents.keywords)
        return {value for name, value in pairs if name == keyword}

    def imports_of(self, package: str) -> set[str]:
        """The top-level names that the included part of a package imports."""
        names = {name for name in self._imported if name.partition(".")[0] == package}
        modules = [self._codebase.module(name) for name in names & self._codebase.paths.keys()]
        found = {name for module in modules for name in module.imports}
        for statement in self.statements:
            if statement.module.name in names:
                found |= statement.contents.imports
        return {name.partition(".")[0] for name in found}

    def digests(self) -> dict[str, str]:
        """A digest for each module that has included statements, and for each data file."""
        with_docstrings = any(map(_reads_docstrings, self.statements))
        found = {}
        for module in {statement.module for statement in self.statements}:
            included = [each.contents for each in module.statements if each in self.statements]
            parts = [each.digest for each in included]
            rebinds = any(len(each) > 1 for each in module.definitions.values())
            if not rebinds and not self._codebase.effects(module.name):
                parts.sort()  # The order of plain definitions changes nothing.
            if with_docstrings:
                parts += [module.docstring or "", *(x for e in included for x in e.docstrings)]
            found[module.name] = value_digest(parts)
        if self._reexports:
            found["re-exports"] = value_digest(self._reexports)
        files = self._files | dict(self._data())
        found |= {name: self._codebase.digest(path) for name, path in files.items()}
        return dict(sorted(found.items()))

    def _follow(self, dotted: str) -> None:
        if dotted in self._followed or dotted in self._codebase.opaque:
            return
        self._followed.add(dotted)
        self._import(dotted)
        for name, rest in self._codebase.split(dotted):
            if rest and rest[0] in self._codebase.module(name).scope:
                self._follow_name(self._codebase.module(name), *rest)
            elif not rest or f"{name}.{rest[0]}" not in self._codebase.prefixes:
                self._include_whole(name)  # The module is used as a value, or in some dynamic way.
        if dotted in self._codebase.prefixes:
            self._include_whole(dotted)  # A namespace package has no module of its own.

    def _follow_name(self, module: Module, name: str, *attributes: str) -> None:
        self._include(module.definitions.get(name, ()))
        for meaning in module.scope.get(name, ()):
            # An import is no statement, and both its old and its new target may be included.
            self._reexports[f"{module.name}.{name}"] = sorted(module.scope[name])
            self._follow(".".join([meaning, *attributes]))

    def _import(self, dotted: str) -> None:
        for name, _ in self._codebase.split(dotted):
            if name not in self._imported and name not in self._codebase.opaque:
                self._imported.add(name)
                self._include(self._codebase.effects(name))
                for each in self._codebase.module(name).imports:
                    self._import(each)

    def _include_whole(self, prefix: str) -> None:
        for name in [each for each in self._codebase.paths if f"{each}.".startswith(f"{prefix}.")]:
            if name not in self._whole:
                self._whole.add(name)
                self._import(name)
                module = self._codebase.module(name)
                self._include(module.statements)
                for bound in module.scope:
                    self._follow_name(module, bound)

    def _include(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if statement not in self.statements:
                self.statements.add(statement)
                self._pending.append(statement)

    def _include_uses(self, statement: Statement) -> None:
        module, contents = statement.module, statement.contents
        for name in contents.names:
            self._include(module.definitions.get(name, ()))
        for name in contents.quoted_names:
            self._follow_name(module, name)
        for dotted in contents.imported_names:
            self._follow(dotted)
        for dotted in contents.imports:
            self._import(dotted)
        used = contents.names | contents.imported_names
        if used & _LOOKS_UP_GLOBALS:
            self._include_whole(module.name)
        if used & _IMPORTS_BY_NAME:
            self._include_whole(module.name.partition(".")[0])
        if any(map(_READS_DATA.fullmatch, used | contents.attributes)):
            self._data_readers.add(module.name)
        for text in contents.strings:
            if text.endswith(".py"):  # A script beside it, run in a child process.
                self._include_whole(f"{module.package}.{text.removesuffix('.py')}")

    def _data(self) -> Iterator[tuple[str, Path]]:
        """Files below a module that reads data, but for those of subpackages that go unused."""
        strings = " ".join(text for each in self.statements for text in each.contents.strings)
        for reader in self._data_readers:
            package, folder = (
                self._codebase.module(reader).package,
                self._codebase.paths[reader].parent,
            )
            if not package:
                # A lone module's folder is not its own, so only the files that it names count.
                yield from (
                    (x.name, x) for x in folder.glob("*.*") if x.name in strings and x.is_file()
                )
                continue
            unused = {path.relative_to(folder).as_posix(): path for path in _data_files(folder)}
            mentions = strings.encode(errors="replace")
            while found := [
                name
                for name in unused
                if name.encode() in mentions or self._owner(package, name) in self._imported
            ]:
                for name in found:
                    yield f"{package.replace('.', '/')}/{name}", unused[name]
                    mentions += unused.pop(name).read_bytes()  # A template can include another.

    def _owner(self, package: str, file: str) -> str:
        dotted = ".".join([package, *file.split("/")[:-1]])
        return max((name for name, _ in self._codebase.split(dotted)), key=len, default=package)


def library_versions(names: Iterable[str]) -> dict[str, str | None]:
    """The installed version of each distribution, or None."""
    return {name: _version(name) for name in names}


def _reads_docstrings(statement: Statement) -> bool:
    contents = statement.contents
    used = contents.names | contents.imported_names | contents.attributes | contents.strings
    # A setting's docstring is its field's description.
    return bool(used & _READS_DOCSTRINGS) or {"model_fields", "description"} <= contents.attributes


def _walk(location: Path) -> list[Path]:
    """Unlike `rglob`, this enters linked folders, as imports do."""
    if not location.is_dir():
        return [location]
    tree = os.walk(location, followlinks=True)
    return [Path(folder, name) for folder, _, names in tree for name in names]


def _data_files(location: Path) -> Iterator[Path]:
    for path in _walk(location):
        parts = path.relative_to(location.parent).parts
        hidden = any(part.startswith(".") or part == "__pycache__" for part in parts)
        if path.suffix != ".py" and not hidden and path.is_file():
            yield path


@cache
def _version(name: str) -> str | None:
    for distribution in _ALIASES.get(name, (name,)):
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return None
