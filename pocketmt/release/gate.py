"""Whether a candidate may become the current release. Every rule looks at dev, never at test."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pocketmt.config.release import ReleaseSettings
from pocketmt.release.comparison import (
    FEWEST_SENTENCES,
    System,
    compare,
    side_by_side,
    trained_twins,
)
from pocketmt.release.record import Comparison, Facts, Release, Verdict
from pocketmt.release.sanity import sanity_faults
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_table, value_digest

log = logging.getLogger(__name__)

MustKeep = Mapping[str, Sequence[str]]
"""The accepted translations of each source sentence."""

_EXAMPLES = 3
_NEW_SUBJECT_ADVICE = (
    " If that kind of text no longer matters, run once with --new-subject, or promote it by hand."
)


@dataclass(frozen=True)
class Candidate:
    """What a run offers to the gate. The paths lie in the cache."""

    facts: Facts
    bundle: Path
    model: Path
    train: Path
    dev: Path
    """Dev, with the saved packages' translations."""
    memory: Path
    """The record of held-out sentences that its split left."""
    warm_start: Release | None
    new_subject: bool = False
    """The user said that the dev sets of earlier releases no longer count."""

    @cached_property
    def system(self) -> System:
        """The candidate, ready to be compared."""
        return System(self.bundle, read_table(self.dev), trained_twins(self.train, self.warm_start))


@dataclass(frozen=True)
class Rivals:
    """The earlier releases that a candidate is judged by."""

    current: Release | None = None
    best: Release | None = None
    watched: Sequence[Release] = ()
    """Those whose dev sets count, oldest first."""
    withdrawn: Sequence[Release] = ()


def judge(
    candidate: Candidate, rivals: Rivals, settings: ReleaseSettings, must_keep: MustKeep
) -> Verdict:
    """Apply every rule of the gate. The candidate passes if the verdict has no reasons."""
    system, margin = candidate.system, settings.margin
    reasons = [*_limits_broken(candidate.facts, settings), *sanity_faults(system.dev)]
    for each in rivals.withdrawn:
        if each.record.model_digest == candidate.facts.model_digest:
            reasons.append(f"Its models are those of release {each.version}, which was withdrawn.")
    if problems := verify_bundle(candidate.bundle):
        reasons.append(f"It fails verification: {'; '.join(problems[:_EXAMPLES])}.")
    else:
        reasons += _must_keep_broken(candidate.bundle, must_keep)

    comparisons = []
    roles = {"the current release": rivals.current, "the best earlier release": rivals.best}
    for role, rival in roles.items():
        if not rival:
            continue
        name = f"{role} ({rival.version})"
        rows = side_by_side(system.dev, system, System.of(rival))
        if len(rows) < FEWEST_SENTENCES:
            reasons.append(
                f"Only {len(rows)} dev sentences are new to both it and {name}, "
                "too few to compare them. Give --dev sentences that neither trained on."
            )
            continue
        comparisons.append(found := compare(rows, rival.version))
        if found.gain < -margin:
            reasons.append(
                f"Its dev chrF is {_loss(found, name)}; release.margin allows {margin:g}."
            )

    # A bundle that fails verification may not translate at all.
    skip = problems or candidate.new_subject
    earlier = [] if skip else list(_compare_on_earlier_sets(system, rivals.watched))
    if losses := [each for each in earlier if each.high < -margin]:
        # Changing the subject is the way out only if nothing else is wrong with it.
        reasons.append(_describe_losses(losses) + ("" if reasons else _NEW_SUBJECT_ADVICE))
    return Verdict(
        reasons=reasons,
        comparisons=comparisons,
        earlier_sets=earlier,
        margin=margin,
        new_subject=candidate.new_subject,
    )


def _compare_on_earlier_sets(system: System, watched: Sequence[Release]) -> Iterator[Comparison]:
    """On each different dev set, against the release that did best there.

    That is the current release or one that was made with the set. Holding to the latter too keeps
    small losses from adding up.
    """
    if not watched:
        return
    current = System.of(watched[-1])
    made_with: dict[str, list[Release]] = {}
    for release in watched:
        pairs = release.read_dev()[["source", "target"]].to_numpy().tolist()
        made_with.setdefault(value_digest(sorted(pairs)), []).append(release)

    for releases in made_with.values():
        owner = max(releases, key=lambda each: (each.record.metrics["dev"]["chrf"], each.version))
        dev, found = owner.read_dev(), []
        for version, rival in {
            owner.version: System.of(owner),
            watched[-1].version: current,
        }.items():
            if len(rows := side_by_side(dev, system, rival)) >= FEWEST_SENTENCES:
                found.append(compare(rows, version, dev_set=owner.version))
        if found:
            yield min(found, key=lambda each: each.high)
        else:
            log.warning(
                "The dev set of release %d was trained on, so it is no test.", owner.version
            )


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
