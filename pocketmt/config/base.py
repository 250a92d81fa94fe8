"""What all settings share."""

import difflib
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A group of settings. Each field's docstring is its help text in `pocketmt init`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def nearest(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the closest valid name, or lists them all."""
    choices = list(choices)
    if close := difflib.get_close_matches(name, choices, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(choices)}."
