"""The Swift runtime and its tests, which every bundle and package gets a copy of."""

import shutil
from pathlib import Path

from pocketmt.runtime.checksums import bundle_files
from pocketmt.system.resources import SWIFT_PACKAGE, resource


def copy_swift_package(root: Path) -> None:
    """Write all of the Swift package but its models and golden cases to `root`."""
    template = resource("ios")
    for name in bundle_files(template):
        # In a checkout, an editor's swap file or a log may lie among the sources.
        is_source = name.split("/")[0] in SWIFT_PACKAGE and name.endswith(".swift")
        if name in SWIFT_PACKAGE or is_source:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(template / name, root / name)
