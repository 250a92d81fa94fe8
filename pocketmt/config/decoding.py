from typing import Any

from pydantic import Field, field_validator

from pocketmt.config.base import Section

WIDEST_BEAM = 64


class DecodingSettings(Section):
    """What one beam search is told. These are written into the bundle."""

    beam: int = Field(4, ge=1, le=WIDEST_BEAM)
    """Hypotheses kept at each step; 1 is greedy search."""
    alpha: float = Field(0.7, ge=0, le=2)
    """Hypotheses are compared by log probability / length ** alpha."""


class TuningSettings(Section):
    """Beam search. Whatever is left unset is chosen on dev, and written into the bundle."""

    beam: int | None = Field(None, ge=1, le=WIDEST_BEAM)
    """Hypotheses kept at each step; 1 is greedy search. By default chosen on dev."""
    alpha: float | None = Field(None, ge=0, le=2)
    """Hypotheses are compared by log probability / length ** alpha. By default chosen on dev."""
    max_slowdown: float = Field(1.5, ge=1)
    """The latency budget of that choice: decoder calls, as a multiple of greedy search's."""

    @field_validator("beam", "alpha", mode="before")
    @classmethod
    def _auto_is_unset(cls, value: Any) -> Any:
        return None if value == "auto" else value
