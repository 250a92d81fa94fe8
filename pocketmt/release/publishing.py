"""Publishing the current release. It is idempotent, so every completed run does it."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from pocketmt.config.release import ReleaseSettings
from pocketmt.errors import InputError, Unreachable
from pocketmt.release.announcement import Signer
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
        given = settings or registry.pointers()
        destinations = _destinations(registry, given)
        if not destinations or not (release := registry.current()):
            return {}
        check = partial(require_own_history, registry, version=release.version)
        # Every destination is asked before any is written to.
        for destination in destinations:
            check(destination.published(release.version))
        with registry.changing() as pointers:
            pointers.published = sorted({*pointers.published, *registry.digests(release.version)})
            pointers.signing_keys = _key_files(registry, given)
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
        key_files = _key_files(registry, given)
        _require_outside(given.publish, key_files)
        signer = Signer(registry, key_files) if key_files else None
        destinations.append(Upload(given.publish, registry.project.name, signer))
    if given.git:
        destinations.append(Repository(given.git, registry.project.name))
    return destinations


def _key_files(registry: Registry, given: ReleaseSettings | Pointers) -> tuple[str, ...]:
    """Settings that do not mention keys keep the last ones, so signing never stops by omission."""
    is_given = "signing_keys" in given.model_fields_set
    return (given if is_given else registry.pointers()).signing_keys


def _require_outside(location: str, key_files: tuple[str, ...]) -> None:
    folder = Path(location.removeprefix("file://")).resolve()
    for each in key_files:
        if Path(each).resolve().is_relative_to(folder):
            raise InputError(
                f"The signing key {each} is inside {location}, where anyone could download it. "
                "Move it out, and replace it if that folder has been served."
            )
