"""Character rewrites as the tables that the text contract stores.

This stays apart from the registry of steps, so that editing another step retrains nothing.
"""

from pocketmt.errors import InputError
from pocketmt.plugins import STEP_GROUP, installed_plugins
from pocketmt.text.normalise import CharacterMap, character_map
from pocketmt.text.rewrites import REWRITES


def rewrite_table(name: str) -> CharacterMap:
    """The table of a built-in rewrite, or of a plug-in's `CharacterRewrite`."""
    if name in REWRITES:
        return REWRITES[name].table
    for entry in installed_plugins(STEP_GROUP).get(name, ()):
        if of_character := getattr(entry.load(), "of_character", None):
            return character_map(of_character)
    raise InputError(f"There is no rewrite {name!r}. Choose from {', '.join(REWRITES)}.")
