"""Files that live outside the Python package in a checkout, and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

SWIFT_PACKAGE = (".gitattributes", "Package.swift", "README.md", "Sources", "Tests")
"""The files and folders of `ios` that are copied into each bundle."""


def resource(relative: str) -> Path:
    """Locate a shipped file or folder, such as `ios`, by its path from the repository root."""
    in_wheel = _PACKAGE / "_resources" / relative
    return in_wheel if in_wheel.exists() else _PACKAGE.parent / relative
