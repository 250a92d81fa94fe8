"""Whether a candidate may become the current release. Every rule looks at dev, never at test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pocketmt.config.release import ReleaseSettings
from pocketmt.corpus.twins import Digests
from pocketmt.release.comparison import compare, side_by_side, trained_twins
from pocketmt.release.record import Facts, Release, Verdict
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.store import read_table

MustKeep = Mapping[str, Sequence[str]]
"""The accepted translations of each source sentence."""

FEWEST_SENTENCES = 10
_EXAMPLES = 3


@dataclass(frozen=True)
class Candidate:
    facts: Facts
    bundle: Path
    model: Path
    train: Path
    dev: Path
    """Dev, with the saved packages' translations."""
    warm_start: Release | None

    @cached_property
    def trained_on(self) -> Digests:
        return trained_twins(self.train, self.warm_start)


def judge(
    candidate: Candidate,
    rivals: Mapping[str, Release],
    withdrawn: Sequence[Release],
    settings: ReleaseSettings,
    must_keep: MustKeep,
) -> Verdict:
    """`rivals` are the releases to hold the margin against, by what to call them."""
    reasons = _limits_broken(candidate.facts, settings)
    for each in withdrawn:
        if each.record.model_digest == candidate.facts.model_digest:
            reasons.append(f"Its models are those of release {each.version}, which was withdrawn.")
    if problems := verify_bundle(candidate.bundle):
        reasons.append(f"It fails verification: {'; '.join(problems[:_EXAMPLES])}.")
    else:
        reasons += _must_keep_broken(candidate.bundle, must_keep)

    comparisons = []
    for role, rival in rivals.items():
        rows = side_by_side(read_table(candidate.dev), candidate.trained_on, rival)
        if len(rows) < FEWEST_SENTENCES:
            reasons.append(
                f"Only {len(rows)} dev sentences are new to both it and {role} ({rival.version}), "
                "too few to compare them. Give --dev sentences that neither trained on."
            )
            continue
        comparisons.append(found := compare(rows, rival))
        if found.gain < -settings.margin:
            reasons.append(
                f"Its dev chrF is {-found.gain:.2f} below {role} ({rival.version}), with a 95% "
                f"interval of {-found.high:.2f} to {-found.low:.2f}; "
                f"release.margin allows {settings.margin:g}."
            )
    return Verdict(reasons=reasons, comparisons=comparisons, margin=settings.margin)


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
