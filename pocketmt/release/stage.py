"""The release stage: judge the candidate, keep it under a number, and promote it if it passed."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from pocketmt.config.release import ReleaseSettings
from pocketmt.release.archive import write_archive
from pocketmt.release.comparison import write_twins
from pocketmt.release.gate import Candidate, MustKeep, judge
from pocketmt.release.record import Record, Release, Verdict
from pocketmt.release.registry import Registry
from pocketmt.runtime.bundle import seal
from pocketmt.runtime.manifest import MODEL_CARD_FILE
from pocketmt.store import Summary, atomic_folder

log = logging.getLogger(__name__)

CardWriter = Callable[[Release, Release | None], str]
"""From a new release and the current one to the model card's text."""


def release(
    registry: Registry,
    candidate: Candidate,
    settings: ReleaseSettings,
    must_keep: MustKeep,
    model_card: CardWriter,
) -> Summary:
    """The caller holds the project's lock. A rollback does not, and may come at any moment."""
    pointers = registry.pointers()
    identity = candidate.facts.identity
    same = next((each for each in registry.releases() if each.record.identity == identity), None)
    if same and same.version in (pointers.current, *pointers.withdrawn):
        kept, contender = same, False
        for reason in judge(candidate, {}, settings, must_keep).reasons:
            log.warning("Release %d would not pass the gate today. %s", same.version, reason)
    else:
        verdict = judge(candidate, _rivals(registry), settings, must_keep)
        kept = _rejudged(same, verdict) if same else _add(registry, candidate, verdict, model_card)
        contender = not verdict.reasons

    with registry.changing() as pointers:
        pointers.publish, pointers.git = settings.publish, settings.git
        promoted = contender and not pointers.held
        if promoted:
            pointers.make_current(kept.version)
            gains = {each.version: each.gain for each in kept.record.verdict.comparisons}
            if gains.get(pointers.best or 0, 0) >= 0:
                pointers.best = kept.version
    return registry.describe(kept) | {"new": same is None, "changed": promoted}


def _rivals(registry: Registry) -> dict[str, Release]:
    pointers = registry.pointers()
    roles = {pointers.best: "the best earlier release", pointers.current: "the current release"}
    return {role: registry.get(version) for version, role in reversed(roles.items()) if version}


def _rejudged(release: Release, verdict: Verdict) -> Release:
    updated = replace(release, record=release.record.model_copy(update={"verdict": verdict}))
    updated.save()
    return updated


def _add(
    registry: Registry, candidate: Candidate, verdict: Verdict, model_card: CardWriter
) -> Release:
    version = registry.next_version()
    created = datetime.now(UTC).isoformat(timespec="seconds")
    record = Record(**dict(candidate.facts), version=version, created=created, verdict=verdict)
    with atomic_folder(registry.folder(version)) as folder:
        new = Release(folder, record)
        shutil.copytree(candidate.bundle, new.bundle)
        shutil.copytree(candidate.model, new.model)
        shutil.copyfile(candidate.dev, new.dev)
        write_twins(new.trained_on, candidate.trained_on)
        (new.bundle / MODEL_CARD_FILE).write_text(model_card(new, registry.current()), "utf-8")
        seal(new.bundle, version)
        write_archive(new.bundle, new.archive)
        new.save()
    return registry.get(version)
