"""Projects to sign, made from the stored workspace so that nothing is trained."""

import json
import shutil
from dataclasses import replace
from functools import cache

import fsspec

from pocketmt.config.release import ReleaseSettings
from pocketmt.project.workspace import Workspace
from pocketmt.release.archive import write_archive
from pocketmt.release.publishing import publish_current
from pocketmt.release.registry import Registry
from pocketmt.runtime.bundle import seal
from tests.stored.archives import ARCHIVES, unpack


def stored_registries(folder):
    """Two Spanish to English projects, each with one release from before updates were signed."""
    workspace = Workspace(unpack(ARCHIVES[0], folder)[0])
    return [Registry(workspace.project(name)) for name in ("es-en", "words")]


def add_release(registry, bundle=None, edit=lambda bundle: None):
    """Promote a copy of release 1, with another bundle if one is given. `edit` precedes sealing."""
    first, version = registry.get(1), registry.next_version()
    record = first.record.model_copy(update={"version": version})
    new = replace(first, folder=registry.folder(version), record=record)
    shutil.copytree(bundle or first.bundle, new.bundle)
    seal(new.bundle, version)
    edit(new.bundle)
    seal(new.bundle)
    write_archive(new.bundle, new.archive)
    new.save()
    with registry.changing() as pointers:
        pointers.issued = version
    registry.promote(version)


def publish(registry, location, *keys):
    """As a run does, which leaves the destination for later commands."""
    with registry.changing() as pointers:
        pointers.publish = str(location)
    settings = ReleaseSettings(publish=str(location), signing_keys=tuple(map(str, keys)))
    return publish_current(registry, settings)


@cache  # An S3 client is slow to make.
def _filesystem(location):
    return fsspec.url_to_fs(str(location), skip_instance_cache=True)


def read(location, name):
    files, root = _filesystem(location)
    return files.cat_file(f"{root}/{name}")


def announced(location):
    return json.loads(json.loads(read(location, "update.json"))["announcement"])


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))
