"""Which code and libraries shape a result, for cache keys and lineage."""

import ast
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from pocketmt.storage.files import file_digest

_ROOT = Path(__file__).parents[2]
_ALIASES = {"tensorflow": ("tensorflow", "tensorflow-cpu")}


def code_digests(source: str) -> dict[str, str]:
    """Digests of the library modules that `source` imports, however indirectly, and their data.

    Settings are left out: a key holds their values, so a new setting invalidates nothing else.
    """
    modules: set[Path] = set()
    pending = _imports(textwrap.dedent(source))
    while pending:
        modules |= pending
        pending = {each for module in pending for each in _imports_of(module)} - modules
    data = {file for folder in {module.parent for module in modules} for file in _data(folder)}
    return {path.relative_to(_ROOT).as_posix(): _digest(path) for path in sorted(modules | data)}


def library_versions(names: Iterable[str]) -> dict[str, str | None]:
    return {name: _version(name) for name in names}


# Files are read once a process, as Python reads them, so a key describes the code that runs.
_digest = cache(file_digest)


@cache
def _imports_of(module: Path) -> set[Path]:
    return _imports(module.read_text("utf-8"))


def _imports(source: str) -> set[Path]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = (name for name in names if name.startswith("pocketmt."))
    paths = (_ROOT / f"{name.replace('.', '/')}.py" for name in ours)
    return {path for path in paths if path.is_file() and path.parent.name != "config"}


def _data(folder: Path) -> Iterator[Path]:
    if folder != _ROOT / "pocketmt":
        for path in folder.rglob("[!.]*"):
            if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts:
                yield path


@cache
def _version(name: str) -> str | None:
    for distribution in _ALIASES.get(name, (name,)):
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return None
