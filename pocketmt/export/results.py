"""What the export and measure stages report."""

from typing import NotRequired

from typing_extensions import TypedDict

from pocketmt.evaluation.results import HeadlineScores


class PrecisionResult(TypedDict):
    """The size and dev chrF of the packages in one precision."""

    precision: str
    bytes: int
    chrf: float
    chrf_loss: float
    """The drop from float32."""


class VerificationResult(TypedDict):
    """How closely the saved packages match the Keras model on dev sentences."""

    sentences: int
    identical_translations: int
    largest_logit_difference: float
    typical_logit_error: float
    """The RMS error, as a share of the logits' standard deviation."""
    description: str


class ExportResult(TypedDict):
    """The bundle that was made."""

    precision: str
    package_bytes: int
    """The encoder and the decoder together."""
    precisions: list[PrecisionResult]
    """Those that were tried and not ruled out, float32 first."""
    sentences: NotRequired[int]
    """The dev rows that they were scored on. Missing in releases that used the whole set."""
    verification: VerificationResult


class MeasureResult(TypedDict):
    """A model's size, speed and quality as Core ML packages."""

    precision: str
    package_bytes: int
    sentences_per_second: float
    """Per second of CPU time, in the NumPy interpreter."""
    metrics: dict[str, HeadlineScores]
    """By held-out set."""
