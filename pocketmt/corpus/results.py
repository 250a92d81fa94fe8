"""What the ingest stage reports."""

from typing_extensions import TypedDict


class FileResult(TypedDict):
    """Row counts for one file, or one pair of line-aligned files."""

    name: str
    role: str
    """`corpus`, `dev` or `test`."""
    format: str | None
    rows_read: int
    pairs: int
    unreadable: int


class IngestResult(TypedDict):
    """Row counts for the whole corpus: `rows_read` is `pairs` plus `unreadable`."""

    rows_read: int
    pairs: int
    unreadable: int
    reasons: dict[str, int]
    """Unreadable rows, by reason."""
    files: list[FileResult]
    notes: list[str]
    """What the readers detected, such as the delimiter. Includes the warnings."""
    warnings: list[str]
