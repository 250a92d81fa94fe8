"""A config file's `projects` section: which projects it lists, and which one is meant."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pocketmt.config.base import nearest
from pocketmt.config.settings import FORMAT_VERSION
from pocketmt.config.yaml_files import read_yaml
from pocketmt.errors import InputError
from pocketmt.storage.files import require_format

SECTION = "projects"
EMPTY = ("", "null", "~")
"""How YAML's null reads, since values are left as text."""


@dataclass(frozen=True)
class ConfigFile:
    """A config file's content, with no setting checked yet."""

    path: Path
    shared: dict[str, Any]
    projects: dict[str, Any]
    """Each listed project's own settings, in the file's order. Empty in a one-project file."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises `InputError` for a fault that is not one project's alone."""
        try:
            shared = read_yaml(path) or {}
        except OSError as error:
            raise InputError(f"The config file {path} cannot be read: {error.strerror}.") from error
        if not isinstance(shared, dict):
            raise InputError(
                f"{path} must hold `name: value` lines, as `pocketmt init` writes them."
            )
        if (version := str(shared.get("format_version"))).isdecimal():
            require_format(path, int(version), FORMAT_VERSION)
        projects = {} if shared.get(SECTION) in EMPTY else shared.get(SECTION, {})
        shared.pop(SECTION, None)
        if not isinstance(projects, dict) or any(key.startswith(f"{SECTION}.") for key in shared):
            raise InputError(
                f"In {path}, write `{SECTION}:` on a line of its own, each project's `NAME:` "
                "indented below it, and its settings below that."
            )
        return cls(path, shared, projects)

    def choose(self, name: str | None) -> str:
        """The listed project that is meant: the named one, the file's default, or the only one."""
        names = list(self.projects)
        if not name and (default := self.shared.get("project", "")) not in EMPTY:
            name = str(default)
        if not name and len(names) > 1:
            raise InputError(
                f"{self.path} lists several projects. Choose one with --project: "
                f"{', '.join(names)}."
            )
        name = name or names[0]
        if name not in names:
            raise InputError(
                f"There is no project {name} in {self.path}. {nearest(name, names)} "
                "`pocketmt init --project NAME` adds one."
            )
        return name

    def own_settings(self, name: str) -> dict[str, Any]:
        """What a listed project lays over the shared settings."""
        own = {} if self.projects[name] in EMPTY else self.projects[name]
        where = f"{SECTION}.{name} in {self.path}"
        if not isinstance(own, dict):
            raise InputError(f"{where} must hold `name: value` lines, such as corpus.paths.")
        if "project" in own:
            raise InputError(f"{where} already names the project. Delete its `project` line.")
        first = next(each for each in self.projects if each.lower() == name.lower())
        if first != name:
            raise InputError(f"{where} would share a folder with {first} on macOS. Rename it.")
        return own
