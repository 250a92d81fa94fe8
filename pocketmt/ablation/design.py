"""The design of an ablation: its arms, and which of them to train."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel
from typing_extensions import TypedDict

from pocketmt.cleaning.registry import FILTERS, RELEASABLE, REPAIRS, STEPS, check_steps, in_order
from pocketmt.config.data import AblationSettings
from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.text.rewrites import REWRITES

Steps = tuple[str, ...]

ALL_STEPS = "all steps"
REPAIR_AND_DROP = (*REPAIRS, "drop_flagged")


class Arm(BaseModel, frozen=True):
    """A comparison of two cleanings. The verdict is on the steps that only the first has."""

    name: str
    steps: Steps
    against: Steps
    optional: bool = False
    """It is trained only if it is among the optional arms that change the most rows."""

    @property
    def tested(self) -> Steps:
        """The steps in `steps` but not in `against`."""
        return tuple(step for step in self.steps if step not in self.against)


def check_ablation(settings: AblationSettings, language: str) -> None:
    """Raise `InputError` for an unknown step, or a forced one that cannot be released."""
    check_steps(settings.steps, language, "ablation.steps")
    check_steps(_flatten(map(_parse_arm, settings.arms)), language, "ablation.arms")
    check_steps(settings.force, language, "ablation.force")
    for step in settings.force:
        if step not in RELEASABLE:
            raise InputError(
                f"ablation.force cannot hold {step}: the phone could not apply it. "
                "Put it in ablation.steps to measure it."
            )


def cleaning(*parts: Iterable[str]) -> Steps:
    """Merge lists of steps into one tuple, in the order in which they are applied."""
    return tuple(in_order(_flatten(parts)))


def arm_name(steps: Iterable[str]) -> str:
    """Join the steps with `+`. With none, the name is `baseline`."""
    return "+".join(steps) or "baseline"


def arm_of(steps: Iterable[str], baseline: Steps, optional: bool = False) -> Arm:
    """Build the arm that adds `steps` to the baseline."""
    own = [step for step in cleaning(steps) if step not in baseline]
    return Arm(
        name=arm_name(own), steps=cleaning(baseline, own), against=baseline, optional=optional
    )


def plan_arms(settings: AblationSettings, language: str, full: bool) -> list[Arm]:
    """List the arms that the settings ask for, with the forced steps as the baseline.

    If no steps or arms are named, `full` chooses between every step and a short default list.
    """
    baseline = cleaning(settings.force)
    steps: Iterable[str] = settings.steps
    if not settings.steps and not settings.arms:
        if not full:
            rewrites = [arm_of([step], baseline, optional=True) for step in REWRITES]
            return _deduplicate([arm_of(REPAIR_AND_DROP, baseline), *rewrites])
        steps = _every_step(settings.design, language)
    if settings.design == "leave_one_out":
        arms = _leave_one_out(cleaning(baseline, steps), baseline)
    else:
        arms = [arm_of([step], baseline) for step in cleaning(steps)]
    return _deduplicate([*arms, *(arm_of(_parse_arm(each), baseline) for each in settings.arms)])


def select_arms(
    arms: Sequence[Arm], shares: Mapping[str, float], min_share: float, candidates: int
) -> list[Arm]:
    """Keep the arms that change at least `min_share` of the rows, going by `shares`.

    Of the optional arms, keep only the `candidates` that change the most.
    """
    large = [arm for arm in arms if shares[arm.name] and shares[arm.name] >= min_share]
    best = sorted((arm for arm in large if arm.optional), key=lambda arm: -shares[arm.name])
    return [arm for arm in large if not arm.optional or arm in best[:candidates]]


def cleanings_to_train(arms: Sequence[Arm], baseline: Steps) -> list[Steps]:
    """List the distinct cleanings that these arms compare, with the baseline first."""
    needed = [each for arm in arms for each in (arm.against, arm.steps)]
    return list(dict.fromkeys([baseline, *needed])) if arms else []


def _every_step(design: str, language: str) -> Sequence[str]:
    if design == "leave_one_out":
        # Each filter would hide the absence of `drop_flagged`, and the reverse.
        return [step for step in RELEASABLE if step not in FILTERS or step == "drop_flagged"]
    return [name for name, step in STEPS.items() if step.knows(language)]


def _leave_one_out(everything: Steps, baseline: Steps) -> list[Arm]:
    singles = [
        Arm(name=step, steps=everything, against=tuple(each for each in everything if each != step))
        for step in everything
        if step not in baseline
    ]
    return [*singles, Arm(name=ALL_STEPS, steps=everything, against=baseline)]


def _deduplicate(arms: Iterable[Arm]) -> list[Arm]:
    by_cleanings: dict[tuple[Steps, Steps], Arm] = {}
    for arm in arms:
        if any(each.name == arm.name for each in by_cleanings.values()):
            arm = arm.model_copy(update={"name": f"{arm.name} alone"})
        by_cleanings.setdefault((arm.steps, arm.against), arm)
    return [arm for arm in by_cleanings.values() if arm.tested]


def _parse_arm(arm: str) -> list[str]:
    return [step.strip() for step in arm.split("+")]


def _flatten(parts: Iterable[Iterable[str]]) -> list[str]:
    return [step for part in parts for step in part]


class SharedSettings(TypedDict):
    """The arguments of `train_proxy` that come from the release's settings."""

    text: TextSettings
    augmentation: AugmentationSettings
    label_smoothing: float
    language: str


def shared_with_release(settings: Settings) -> SharedSettings:
    """Pick the release's settings that a proxy must share, since they can change a verdict."""
    text = settings.text
    if text.tokenizer in ("bpe", "byte"):
        size = settings.ablation.proxy.vocabulary_size
        text = TextSettings(
            tokenizer=text.tokenizer, vocabulary_size=size, max_length=text.max_length
        )
    return {
        # A smaller vocabulary of words would leave more unknown, and favour steps that merge them.
        "text": text.model_copy(update={"tagger": None}),
        "augmentation": settings.augmentation,
        "label_smoothing": settings.training.label_smoothing,
        "language": settings.corpus.source,
    }
