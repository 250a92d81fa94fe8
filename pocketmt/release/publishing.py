"""Publishing the current release. It is idempotent, so every completed run does it."""

import logging
from contextlib import suppress
from functools import partial

from pocketmt.config.release import ReleaseSettings
from pocketmt.errors import InputError, Unreachable
from pocketmt.release.git import Repository
from pocketmt.release.published import require_own_history
from pocketmt.release.registry import Pointers, Registry
from pocketmt.release.results import PublishResult
from pocketmt.release.upload import Upload
from pocketmt.storage.locks import locked

log = logging.getLogger(__name__)


def publish_current(registry: Registry, settings: ReleaseSettings | None = None) -> PublishResult:
    """Where the current release now is. Without settings, the last destinations are used."""
    with locked(registry.project.folder / ".publish.lock", "another upload to end"):
        destinations = _destinations(registry, settings or registry.pointers())
        if not destinations or not (release := registry.current()):
            return {}
        check = partial(require_own_history, registry, version=release.version)
        # Every destination is asked before any is written to.
        for destination in destinations:
            check(destination.published(release.version))
        with registry.changing() as pointers:
            pointers.published = sorted({*pointers.published, *registry.digests(release.version)})
        result: PublishResult = {}
        for destination in destinations:
            result |= destination.publish(release, check)
        return result


def check_destinations(registry: Registry, settings: ReleaseSettings) -> None:
    """Refuse before training what would be refused after it. An outage may be over by then."""
    for destination in _destinations(registry, settings):
        with suppress(Unreachable):
            require_own_history(registry, destination.published(None), None)


def take_over_destinations(registry: Registry, settings: ReleaseSettings) -> None:
    """Take over destinations from a workspace that is gone: number releases after its last."""
    if not (destinations := _destinations(registry, settings)):
        raise InputError("--continue-published needs release.publish or release.git. Set one.")
    for destination in destinations:
        published = destination.published(None)
        try:
            require_own_history(registry, published, None)
        except InputError:
            with registry.changing() as pointers:
                pointers.inherited = max(pointers.inherited, *published.digests)
                pointers.issued = max(pointers.issued, pointers.inherited)
            log.warning(
                "Releases up to %d at %s are another workspace's. This one goes on after them.",
                pointers.inherited,
                destination.location,
            )


def _destinations(
    registry: Registry, given: ReleaseSettings | Pointers
) -> list[Upload | Repository]:
    destinations: list[Upload | Repository] = []
    if given.publish:
        destinations.append(Upload(given.publish, registry.project.name))
    if given.git:
        destinations.append(Repository(given.git, registry.project.name))
    return destinations
