"""Whether a candidate may become the current release. Every rule looks at dev, never at test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pocketmt.config.release import ReleaseSettings
from pocketmt.evaluation.baselines import FEWEST_SENTENCES
from pocketmt.release.behaviour import behaviour_falls
from pocketmt.release.comparison import System, compare, side_by_side
from pocketmt.release.earlier_sets import compare_on_earlier_sets, compare_on_general_sets
from pocketmt.release.record import Comparison, Facts, Release, Verdict
from pocketmt.release.sanity import sanity_faults
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_table

MustKeep = Mapping[str, Sequence[str]]
"""The accepted translations of each source sentence."""

_EXAMPLES = 3
_NEW_SUBJECT_ADVICE = (
    " If that kind of text no longer matters, run once with --new-subject, or promote it by hand."
)
_FORGETTING_ADVICE = (
    " Mix more general text into adapting, or raise the margin if the domain is all that matters."
)


@dataclass(frozen=True)
class Adaptation:
    """What the gate also needs to judge a candidate that is adapted to a domain."""

    before: System
    """The model before adapting."""
    general_dev: Path
    """A sample of the general dev set, with the candidate's translations."""


@dataclass(frozen=True)
class Candidate:
    """What a run offers to the gate. The paths lie in the cache."""

    facts: Facts
    bundle: Path
    model: Path
    system: System
    dev: Path
    """Dev, with the saved packages' translations."""
    memory: Path
    """The record of held-out sentences that its split left."""
    adaptation: Adaptation | None = None
    new_subject: bool = False
    """The user said that the dev sets of earlier releases no longer count."""


@dataclass(frozen=True)
class Rivals:
    """The earlier releases that a candidate is judged by."""

    current: Release | None = None
    best: Release | None = None
    watched: Sequence[Release] = ()
    """Those whose dev sets count, oldest first."""
    withdrawn: Sequence[Release] = ()
    before_adapting: bool = False
    """An adapted candidate is the first of its line, so its own general model is a rival too."""

    def load(self, release: Release) -> System:
        """A release, ready to be compared. Only the current one is kept: each may be large."""
        is_current = self.current and release.version == self.current.version
        return self._current_system if is_current else System.of(release)

    @cached_property
    def _current_system(self) -> System:
        assert self.current
        return System.of(self.current)


def judge(
    candidate: Candidate, rivals: Rivals, settings: ReleaseSettings, must_keep: MustKeep
) -> Verdict:
    """Apply every rule of the gate. The candidate passes if the verdict has no reasons."""
    system, adaptation, margin = candidate.system, candidate.adaptation, settings.margin
    dev = read_table(candidate.dev)
    reasons = [*_limits_broken(candidate.facts, settings), *sanity_faults(dev)]
    for each in rivals.withdrawn:
        if each.record.model_digest == candidate.facts.model_digest:
            reasons.append(f"Its models are those of release {each.version}, which was withdrawn.")
    if problems := verify_bundle(candidate.bundle):
        reasons.append(f"It fails verification: {'; '.join(problems[:_EXAMPLES])}.")
    else:
        reasons += _must_keep_broken(candidate.bundle, must_keep)
    if (current := rivals.current) and not candidate.new_subject:
        own = candidate.facts.behaviour
        reasons += behaviour_falls(own, current.record.behaviour, current.version)

    def compare_on_dev(other: System, version: int | None, name: str) -> Comparison | None:
        rows = side_by_side(dev, system, other)
        if len(rows) < FEWEST_SENTENCES:
            reasons.append(
                f"Only {len(rows)} dev sentences are new to both it and {name}, "
                "too few to compare them. Give --dev sentences that neither trained on."
            )
            return None
        found = compare(rows, version)
        # A domain's dev set can be so small that noise alone exceeds the margin.
        if found.gain < -margin and (not adaptation or found.high < 0):
            reasons.append(
                f"Its dev chrF is {_loss(found, name)}; release.margin allows {margin:g}."
            )
        return found

    roles = {"the current release": rivals.current, "the best earlier release": rivals.best}
    comparisons = [
        compare_on_dev(rivals.load(rival), rival.version, f"{role} ({rival.version})")
        for role, rival in roles.items()
        if rival
    ]
    before = None
    if adaptation and rivals.before_adapting:
        before = compare_on_dev(adaptation.before, None, _rival_name(None))

    # A bundle that fails verification may not translate at all.
    watched = [] if problems or candidate.new_subject else rivals.watched
    general = []
    if adaptation and not problems:
        general = _compare_on_general_text(system, adaptation, rivals, watched)
        if losses := [each for each in general if each.high < -settings.general_margin]:
            reasons.append(_describe_forgetting(losses, settings.general_margin))
        # The other releases' dev sets are general text, which has just been judged.
        watched = [each for each in watched if each.record.general_model]

    earlier = []
    if rivals.current:
        earlier = list(compare_on_earlier_sets(system, watched, rivals.current, rivals.load))
    if losses := [each for each in earlier if each.high < -margin]:
        # Changing the subject is the way out only if nothing else is wrong with it.
        reasons.append(_describe_losses(losses) + ("" if reasons else _NEW_SUBJECT_ADVICE))
    return Verdict(
        reasons=reasons,
        comparisons=list(filter(None, comparisons)),
        earlier_sets=earlier,
        before_adapting=before,
        general=general,
        margin=margin,
        general_margin=settings.general_margin if adaptation else None,
        new_subject=candidate.new_subject,
    )


def _compare_on_general_text(
    system: System, adaptation: Adaptation, rivals: Rivals, watched: Sequence[Release]
) -> list[Comparison]:
    own, found = read_table(adaptation.general_dev), []
    if rivals.before_adapting:
        rows = side_by_side(own, system, adaptation.before)
        found += [compare(rows, None)] if len(rows) >= FEWEST_SENTENCES else []
    if rivals.current:
        found += compare_on_general_sets(system, own, watched, rivals.current, rivals.load)
    return found


def _rival_name(version: int | None) -> str:
    return f"release {version}" if version else "the model before adapting"


def _describe_forgetting(losses: Sequence[Comparison], margin: float) -> str:
    worst = min(losses, key=lambda each: each.gain)
    reason = (
        f"On general text its dev chrF is {_loss(worst, _rival_name(worst.version))}; "
        f"release.general_margin allows {margin:g}."
    )
    # Against an earlier release, the cause may be the general corpus and not the adapting.
    return reason + (_FORGETTING_ADVICE if any(not each.version for each in losses) else "")


def _describe_losses(losses: Sequence[Comparison]) -> str:
    worst = min(losses, key=lambda each: each.gain)
    loss = _loss(worst, f"release {worst.version}")
    reason = f"On the dev set of release {worst.dev_set}, its chrF is {loss}."
    if others := ", ".join(str(each.dev_set) for each in losses if each is not worst):
        reason += f" It is clearly worse on the dev sets of these releases too: {others}."
    return reason


def _loss(found: Comparison, rival: str) -> str:
    return (
        f"{-found.gain:.2f} below {rival}, with a 95% interval of "
        f"{-found.high:.2f} to {-found.low:.2f}"
    )


def _limits_broken(facts: Facts, settings: ReleaseSettings) -> list[str]:
    reasons = []
    if (chrf := facts.metrics["dev"]["chrf"]) < settings.min_chrf:
        reasons.append(f"Its dev chrF is {chrf:.2f}, under release.min_chrf={settings.min_chrf:g}.")
    if (megabytes := facts.export["package_bytes"] / 1e6) > settings.max_megabytes:
        reasons.append(
            f"Its packages take {megabytes:.2f} MB, "
            f"over release.max_megabytes={settings.max_megabytes:g}."
        )
    return reasons


def _must_keep_broken(bundle: Path, must_keep: MustKeep) -> list[str]:
    if not must_keep:
        return []
    translator = Translator.load(bundle)
    normalise = translator.contract.normalise
    broken = [
        f"“{source}” gives “{result.text}”, not “{must_keep[source][0]}”"
        for source, result in zip(must_keep, translator.translate_many(must_keep), strict=True)
        if normalise(result.text) not in map(normalise, must_keep[source])
    ]
    if not broken:
        return []
    return [
        f"It breaks {len(broken)} of {len(must_keep)} must-keep translations: "
        f"{'; '.join(broken[:_EXAMPLES])}."
    ]
