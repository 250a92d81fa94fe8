"""Refusing a destination that two projects of a workspace would both publish to."""

import os
from contextlib import suppress

from pocketmt.config.loading import load_settings
from pocketmt.config.release import ReleaseSettings
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.release.registry import Pointers, Registry


def require_own_destinations(workspace: Workspace, settings: Settings) -> None:
    """Raise if another listed project has the better claim to one of this one's destinations.

    That is the one which has used it, or else the first in the file, so one of them keeps running.
    """
    name, listed = settings.project_name, workspace.listed_projects()
    if name not in listed:
        return
    wanted = {name: _places(settings.release)}
    for other in set(listed) - {name}:
        with suppress(InputError):  # With wrong settings it publishes nothing.
            theirs = load_settings(workspace.config, {"project": other}, workspace.root)
            wanted[other] = _places(theirs.release)
    for place, setting in wanted[name].items():
        rivals = [each for each in listed if place in wanted.get(each, ())]
        owner = next((each for each in rivals if place in _used(workspace, each)), rivals[0])
        if owner != name:
            raise InputError(
                f"The projects {owner} and {name} would both publish to {place}, which can hold "
                f"only one. Give {name} its own {setting} under `projects` in {workspace.config}."
            )


def _used(workspace: Workspace, name: str) -> dict[str, str]:
    try:
        return _places(Registry(workspace.project(name)).stored_pointers())
    except (InputError, OSError):
        return {}


def _places(given: ReleaseSettings | Pointers) -> dict[str, str]:
    """The setting that names each place, by its address in a standard form."""
    places = {}
    for setting, address in (("release.publish", given.publish), ("release.git", given.git)):
        if address:
            address = address.removeprefix("file://").rstrip("/")
            is_local = address.startswith("/")
            places[os.path.realpath(address) if is_local else address.removesuffix(".git")] = (
                setting
            )
    return places
