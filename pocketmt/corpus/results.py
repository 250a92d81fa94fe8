"""What the ingest stage reports."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Role = Literal["corpus", "general_dev", "general_test", "dev", "test", "domain"]
"""What rows are for. The general sets have roles of their own only beside a domain."""
TRAINING_ROLES = ("corpus", "domain")


class ReadResult(TypedDict):
    """Row counts for one file, or one pair of line-aligned files."""

    name: str
    format: str | None
    rows_read: int
    pairs: int
    unreadable: int


class FileResult(ReadResult):
    """A file's row counts, and where its rows belong."""

    role: Role
    corpus: str


class PartResult(TypedDict):
    """What one ingest job read. It does not depend on the part's name or role."""

    files: list[ReadResult]
    shards: list[str]
    """The names of its tables of pairs, in order."""
    reasons: dict[str, int]
    notes: list[str]
    nothing_to_read: str | None
    """Why it has no rows. That is an error only if no other part of its role has any."""
    not_a_corpus: bool
    """It has no rows because it is another kind of file. That is an error if the user named it."""
    first_unreadable: str | None
    """The line and reason of the first row that was set aside."""


class CorpusResult(TypedDict):
    """One named corpus, or a dev or test set that the user supplied."""

    name: str
    role: Role
    pairs: int
    credit: str | None
    licence: str | None
    version: str | None
    digests: dict[str, str]
    """The SHA-256 of each of its files, by path."""
    teacher: NotRequired[str]
    """What translated it, if it is machine-made."""


class IngestResult(TypedDict):
    """Row counts for the whole corpus: `rows_read` is `pairs` plus `unreadable`."""

    rows_read: int
    pairs: int
    unreadable: int
    reasons: dict[str, int]
    """Unreadable rows, by reason."""
    files: list[FileResult]
    corpora: list[CorpusResult]
    notes: list[str]
    """What the readers detected, such as the delimiter. Includes the warnings."""
    warnings: list[str]
