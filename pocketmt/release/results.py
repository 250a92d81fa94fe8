"""What the release and publish stages report."""

from typing import Literal

from typing_extensions import TypedDict

Status = Literal["current", "superseded", "rejected", "held", "withdrawn"]


class ComparisonResult(TypedDict):
    """A chrF difference from another release, with its 95% interval."""

    version: int | None
    """The other release, or None for the model before adapting."""
    dev_set: int | None
    """The release whose dev set was used, if not the candidate's own."""
    sentences: int
    gain: float
    low: float
    high: float


class GeneralModel(TypedDict):
    """The model that a release was adapted from, as Core ML packages."""

    model_digest: str
    precision: str
    package_bytes: int
    steps: int
    """Its training steps."""
    epochs: float


class VerdictResult(TypedDict):
    """The gate's decision."""

    reasons: list[str]
    """Why the candidate was rejected; empty if it passed."""
    comparisons: list[ComparisonResult]
    earlier_sets: list[ComparisonResult]
    before_adapting: ComparisonResult | None
    """A first adapted release against the model that it was adapted from, on the domain."""
    general: list[ComparisonResult]
    """An adapted release's comparisons on general text."""
    margin: float
    general_margin: float | None
    new_subject: bool


class ReleaseState(VerdictResult):
    """A release's verdict, and where it stands in its project."""

    version: int
    status: Status
    promoted: bool
    """It is the current release."""
    current: int | None
    path: str
    archive: str


class ReleaseResult(ReleaseState):
    """What became of a run's candidate."""

    new: bool
    """This run gave it its number."""
    changed: bool
    """This run made it current."""


class PublishResult(TypedDict, total=False):
    """Where the current release was published."""

    latest: str
    """The address of latest.json."""
    update: str
    """The address of update.json, if it was signed."""
    tag: str
    """The git tag."""
