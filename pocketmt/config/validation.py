from pydantic import Field

from pocketmt.config.base import Section


class ValidationSettings(Section):
    """Data checks and the held-out sets."""

    dev_size: int = Field(2000, ge=10)
    """Rows to hold out for making choices; fewer if the corpus is small."""
    test_size: int = Field(3000, ge=10)
    """Rows to hold out for the reported scores; fewer if the corpus is small."""
    suites: str | None = None
    """A folder of edited Great Expectations suites. `pocketmt init` writes the built-in ones."""
