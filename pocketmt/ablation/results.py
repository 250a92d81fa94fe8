"""What the tasks of a cleaning ablation report. Scores and gains are in dev chrF."""

from typing_extensions import TypedDict

from pocketmt.cleaning.results import EffectResult


class SampleResult(TypedDict):
    """The size of the sample that stands for a large corpus in the experiment."""

    rows: int


class SurveyResult(TypedDict):
    """How much each arm changes the training text."""

    shares: dict[str, float]
    """Share of rows changed, by arm."""


class CleanedResult(TypedDict):
    """How many training rows a cleaning kept and dropped."""

    rows: int
    dropped: int


class ProxyResult(TypedDict):
    """The dev score of one proxy model."""

    sentences: int
    chrf: float
    epochs: float


class JudgeResult(TypedDict):
    """The best cleaning so far."""

    chosen: list[str]
    untested: list[str] | None
    """A combination of the helpful steps that still has to be trained."""


class StalenessResult(TypedDict):
    """Whether the stored findings still apply to the corpus."""

    reasons: list[str]
    """How the corpus has drifted since; empty if they do."""


class BaselineResult(TypedDict):
    """The score with only the forced steps."""

    chrf: float
    chrf_by_seed: list[float]
    sentences: int
    seed_deviation: float
    """Standard deviation between seeds, pooled over all arms."""


class ArmResult(TypedDict):
    """One comparison of `steps` with `against`. The scores are None if it was not trained."""

    arm: str
    steps: list[str]
    against: list[str]
    share_changed: float | None
    """None for a combination, which is not surveyed."""
    chrf: float | None
    chrf_by_seed: list[float] | None
    gain: float | None
    low: float | None
    high: float | None
    """`low` to `high` is the gain's 95% interval, corrected for the number of arms."""
    detectable: float | None
    """The smallest gain that the experiment had 80% power to detect."""
    verdict: str


class Findings(TypedDict):
    """The content of findings.json, which a project keeps between runs."""

    format_version: int
    forced: list[str]
    chosen: list[str]
    baseline: BaselineResult | None
    arms: list[ArmResult]
    effects: dict[str, EffectResult]
    """By arm."""


class AblationResult(TypedDict):
    """The cleaning that was chosen, and the evidence for it."""

    chosen: list[str]
    """The steps to train with, including the forced ones."""
    forced: list[str]
    baseline: BaselineResult | None
    """None if no arm was trained."""
    arms: list[ArmResult]
    rewrites: list[str]
    """The chosen steps that also run at translation time."""
    rows: int
    """Training rows after cleaning."""
    not_tried: list[str]
    reused_from: str | None
    """The date of the findings, if they were made on an earlier corpus."""
