"""Writing a bundle's SHA-256 checksums, and checking its files against them."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from pocketmt.storage.files import atomic_file, file_digest

# What Swift, Xcode, git and Finder leave in a folder that they have opened.
_IGNORED = {".build", ".swiftpm", "Package.resolved", ".git", ".DS_Store", "__MACOSX"}
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")


def bundle_files(folder: Path) -> list[str]:
    """List the files below `folder` by relative path, skipping those that tools leave there."""
    found = []
    for path in folder.iterdir():
        if path.name in _IGNORED or path.name.startswith("._"):
            continue
        if path.is_dir() and not path.is_symlink():
            found += [f"{path.name}/{name}" for name in bundle_files(path)]
        else:
            found.append(path.name)
    return sorted(found)


def digest_files(folder: Path, but: str) -> dict[str, str]:
    """The SHA-256 of each file below `folder` except `but`, by relative path."""
    return {name: file_digest(folder / name) for name in bundle_files(folder) if name != but}


def write_checksums(path: Path) -> None:
    """Write the checksums of all other files below `path`'s folder, as `shasum -a 256` does."""
    digests = digest_files(path.parent, but=path.name)
    with atomic_file(path) as scratch:
        scratch.write_bytes("".join(f"{digests[name]}  {name}\n" for name in digests).encode())


def read_checksums(path: Path) -> dict[str, str]:
    """Read digests by relative path. Raises ValueError if the file is malformed or truncated."""
    *lines, rest = path.read_bytes().decode().split("\n")
    matches = [_LINE.fullmatch(line) for line in lines]
    if rest or not matches or not all(matches):
        raise ValueError("it is damaged or cut short")
    return {match[2]: match[1] for match in matches if match}


def damaged_files(folder: Path, digests: Mapping[str, str]) -> dict[str, str]:
    """Map each file that does not match its digest to what is wrong with it."""
    faults = {}
    for name, digest in digests.items():
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts:
            faults[name] = "is outside the bundle"
        elif not (folder / name).is_file():
            faults[name] = "is missing"
        elif file_digest(folder / name) != digest:
            faults[name] = "was changed or cut short"
    return faults
