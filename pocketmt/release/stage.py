"""The release stage: judge the candidate, keep it under a number, and promote it if it passed."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from pocketmt.config.release import ReleaseSettings
from pocketmt.project.snapshots import copy_snapshot
from pocketmt.release.archive import write_archive
from pocketmt.release.comparison import write_twins
from pocketmt.release.gate import Candidate, MustKeep, Rivals, judge
from pocketmt.release.record import Record, Release, Verdict
from pocketmt.release.registry import Pointers, Registry
from pocketmt.release.results import ReleaseResult
from pocketmt.runtime.bundle import seal
from pocketmt.runtime.manifest import MODEL_CARD_FILE
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import atomic_folder

log = logging.getLogger(__name__)

CardWriter = Callable[[Release, Release | None], str]
"""From a new release and the current one to the model card's text."""


def release(
    registry: Registry,
    candidate: Candidate,
    settings: ReleaseSettings,
    must_keep: MustKeep,
    model_card: CardWriter,
) -> ReleaseResult:
    """Judge a candidate, keep it under a number, and promote it if it passed.

    The caller holds the project's lock. `promote` and `rollback` do not, so if one of them runs
    meanwhile, the candidate is judged again.
    """
    existing = registry.versions()
    # Written before the first release, so that a release without it means that it was lost.
    with registry.changing():
        pass
    while True:
        before = registry.pointers()
        kept, verdict = _judge_and_keep(
            registry, before, candidate, settings, must_keep, model_card
        )
        with registry.changing() as pointers:
            if pointers.promoted != before.promoted:
                continue
            pointers.issued = max(pointers.issued, kept.version)
            # A run that names no destination keeps the last one. One that turns it off clears it.
            for name in {"publish", "git", "signing_keys"} & settings.model_fields_set:
                setattr(pointers, name, getattr(settings, name))
            promoted = bool(verdict and not verdict.reasons and not pointers.held)
            if verdict and promoted:
                pointers.make_current(kept.version)
                if verdict.sets_the_bar(pointers.best):
                    pointers.best = kept.version
        return {
            **registry.describe(kept),
            **(verdict or kept.record.verdict).result(),
            "new": kept.version not in existing,
            "changed": promoted,
        }


def _judge_and_keep(
    registry: Registry,
    pointers: Pointers,
    candidate: Candidate,
    settings: ReleaseSettings,
    must_keep: MustKeep,
    model_card: CardWriter,
) -> tuple[Release, Verdict | None]:
    """The candidate as a release, and its verdict unless it is current or withdrawn already."""
    same = _same_release(registry, candidate)
    if same and same.version in (pointers.current, *pointers.withdrawn):
        for reason in judge(candidate, Rivals(), settings, must_keep).reasons:
            log.warning("Release %d would not pass the gate today. %s", same.version, reason)
        return _with_verdict(same, _as_shipped(same, candidate)), None

    verdict = judge(candidate, _rivals(registry, pointers, candidate), settings, must_keep)
    if not same:
        return _add(registry, candidate, verdict, model_card), verdict
    shipped = same.version in pointers.promoted
    return _with_verdict(same, _as_shipped(same, candidate) if shipped else verdict), verdict


def _as_shipped(release: Release, candidate: Candidate) -> Verdict:
    """A release that has shipped keeps its verdict, but the user may yet call it a new subject."""
    verdict = release.record.verdict
    return verdict.model_copy(update={"new_subject": verdict.new_subject or candidate.new_subject})


def _with_verdict(release: Release, verdict: Verdict) -> Release:
    if verdict != release.record.verdict:
        release = replace(release, record=release.record.model_copy(update={"verdict": verdict}))
        release.save()
    return release


def _same_release(registry: Registry, candidate: Candidate) -> Release | None:
    """One that is damaged, or whose number another workspace published, is made again."""
    inherited = registry.pointers().inherited
    for each in reversed(registry.releases()):
        same = each.record.identity == candidate.facts.identity and each.version > inherited
        if same and each.bundle.is_dir() and not verify_bundle(each.bundle):
            return each
    return None


def _rivals(registry: Registry, pointers: Pointers, candidate: Candidate) -> Rivals:
    releases = {each.version: each for each in registry.releases()}
    best = pointers.best if pointers.best != pointers.current else None
    if best and best not in releases:
        log.warning("Release %s was the best so far, and has been deleted.", best)
    current = registry.current()
    return Rivals(
        current=current,
        best=releases.get(best or 0),
        watched=registry.watched(),
        withdrawn=[releases[each] for each in pointers.withdrawn if each in releases],
        before_adapting=candidate.new_subject or not (current and current.record.general_model),
    )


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
        if candidate.adaptation:
            shutil.copyfile(candidate.adaptation.general_dev, new.general_dev)
        write_twins(new.trained_on, candidate.system.trained_on)
        copy_snapshot(candidate.memory, folder)
        (new.bundle / MODEL_CARD_FILE).write_text(model_card(new, registry.current()), "utf-8")
        seal(new.bundle, version)
        write_archive(new.bundle, new.archive)
        new.save()
    return registry.get(version)
