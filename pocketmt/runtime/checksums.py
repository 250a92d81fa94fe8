"""Which of a bundle's files are not as they were sealed."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from pocketmt.storage.files import atomic_file, file_digest

# What Swift, Xcode, git and Finder leave in a folder that they have opened.
_LEFT_BEHIND = {".build", ".swiftpm", "Package.resolved", ".git", ".DS_Store", "__MACOSX"}
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")


def is_left_behind(name: str) -> bool:
    return name in _LEFT_BEHIND or name.startswith("._")


def bundle_files(folder: Path) -> list[str]:
    """Every file below `folder` that belongs there, by relative path."""
    found = []
    for path in folder.iterdir():
        if is_left_behind(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            found += [f"{path.name}/{name}" for name in bundle_files(path)]
        else:
            found.append(path.name)
    return sorted(found)


def digests_of(folder: Path, but: str) -> dict[str, str]:
    return {name: file_digest(folder / name) for name in bundle_files(folder) if name != but}


def write_checksums(path: Path) -> None:
    """Cover every other file in and below its folder, in the format of `shasum -a 256`."""
    digests = digests_of(path.parent, but=path.name)
    with atomic_file(path) as scratch:
        scratch.write_bytes("".join(f"{digests[name]}  {name}\n" for name in digests).encode())


def read_checksums(path: Path) -> dict[str, str]:
    """Raises ValueError if the file is not whole."""
    *lines, rest = path.read_bytes().decode().split("\n")
    matches = [_LINE.fullmatch(line) for line in lines]
    if rest or not matches or not all(matches):
        raise ValueError("it is damaged or cut short")
    return {match[2]: match[1] for match in matches if match}


def damaged_files(folder: Path, digests: Mapping[str, str]) -> dict[str, str]:
    """What is wrong with each file that does not match its digest."""
    faults = {}
    for name, digest in digests.items():
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts:
            faults[name] = "lies outside the bundle"
        elif not (folder / name).is_file():
            faults[name] = "is missing"
        elif file_digest(folder / name) != digest:
            faults[name] = "was changed or cut short"
    return faults
