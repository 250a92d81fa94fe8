"""Paths as users write them."""

from pathlib import Path

from pocketmt.errors import InputError


def user_path(path: Path | str) -> Path:
    """The path with a leading `~` expanded. Raises `InputError` if no file could have it."""
    if "\0" in str(path):
        raise InputError(f"The path {str(path)!r} holds a null character. Write / in place of \\.")
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise InputError(
            f"{path} begins with a home folder that is not known. Write ~/ for your own, or ./ "
            "before a name that begins with ~."
        ) from None
