from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pocketmt.config.base import Section


class ReleaseSettings(Section):
    """The gate that a candidate must pass, and where a promoted release goes."""

    margin: float = Field(0.5, ge=0)
    """The dev chrF that a candidate may lose, against the current and the best earlier release."""
    min_chrf: float = Field(0, ge=0, le=100)
    """The lowest dev chrF that may be promoted."""
    max_megabytes: float = Field(25, gt=0)
    """The size budget of both packages together."""
    must_keep: str | None = None
    """A file of pairs that every release must translate exactly so."""
    publish: str | None = None
    """A folder or s3:// location that gets each promoted bundle, and a latest.json."""
    git: str | None = None
    """A git repository that gets each promoted bundle as a tagged commit."""
    data_credit: str | None = None
    """The corpus's licence and attribution, for the model card."""

    @field_validator("publish", "git")
    @classmethod
    def _holds_no_secret(cls, address: str | None) -> str | None:
        parts = urlsplit(address or "")
        if parts.password or parts.query or (parts.username and parts.scheme != "ssh"):
            raise ValueError(
                "this address is stored with the project, so it may not hold a password or token; "
                "use the AWS_* variables, an SSH key or a git credential helper"
            )
        return address
