"""Finding a release by what a user calls it."""

import re
from pathlib import Path

from pocketmt.project.workspace import Project, Workspace
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry

_NAME = re.compile(r"(?:([^/:]+):)?([0-9]{1,9})|([^/:]+)")


def find_release(workspace: Workspace, name: str, project: Project) -> Release | None:
    """The release that `name` is: `PROJECT`, `PROJECT:N`, `N` of `project`, or a folder.

    The folder may be a release's, its bundle or a project's. None if `name` is anything else.
    """
    if (folder := Path(name)).is_absolute():
        if (folder / "registry.json").exists():
            return Registry(Project(folder)).require_current()
        return Release.holding(folder / "bundle") or Release.holding(folder.resolve())
    if not (found := _NAME.fullmatch(name)):
        return None
    named = found[1] or found[3]
    registry = Registry(workspace.existing_project(named) if named else project)
    return registry.get(int(found[2])) if found[2] else registry.require_current()
