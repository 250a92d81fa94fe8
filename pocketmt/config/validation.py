from pydantic import Field

from pocketmt.config.base import Section


class ValidationSettings(Section):
    """Data checks and the held-out sets."""

    dev_size: int = Field(2000, ge=10)
    """Rows to hold out at first for making choices; at most a tenth of the corpus."""
    test_size: int = Field(3000, ge=10)
    """Rows to hold out at first for the reported scores; at most a tenth of the corpus."""
    suites: str | None = None
    """A folder of edited Great Expectations suites. `pocketmt init` writes the built-in ones."""
    max_characters: int = Field(1000, ge=1)
    """A row with a longer side is flagged."""
    max_length_ratio: float = Field(2.0, gt=1)
    """A row is flagged if one side is this many times longer than is usual beside the other."""
    language_margin: float = Field(1.0, gt=0)
    """How clearly a side must read as another language to be flagged. Higher flags fewer."""
    misalignment_probability: float = Field(0.5, gt=0, le=1)
    """A row is flagged if it is more likely than this to be misaligned."""
