"""The architectures' names, for checking a config without loading Keras."""

from pocketmt.models.registry import ARCHITECTURES


def architecture_names() -> list[str]:
    """The built-in ones, then those of plug-ins."""
    return ARCHITECTURES.names()
