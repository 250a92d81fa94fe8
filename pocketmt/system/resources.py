"""Files that live outside the Python package in a checkout, and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

SWIFT_PACKAGE = ("Package.swift", "README.md", "Sources", "Tests")
"""What each bundle takes from `ios`."""


def resource(relative: str) -> Path:
    """Find a path such as `ios` or `data/starter`, given from the checkout's root."""
    in_wheel = _PACKAGE / "_resources" / relative
    return in_wheel if in_wheel.exists() else _PACKAGE.parent / relative
