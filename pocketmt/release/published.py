"""What a destination has published, and whether this workspace may add to it.

Only the workspace that made a destination's releases has judged its candidates against them, so
only it may publish there, and never under a number that is taken.
"""

from dataclasses import dataclass, field

from pocketmt.errors import InputError
from pocketmt.release.registry import Registry


@dataclass(frozen=True)
class Published:
    """The releases at one destination that decide who may publish there."""

    location: str
    digests: dict[int, str] = field(default_factory=dict)
    """By release: the one that apps get, the highest, and the one to be published if it is there.

    Each is the digest of a zip, or in git of a bundle's checksums file.
    """


def require_own_history(registry: Registry, published: Published, version: int | None) -> None:
    """Refuse to publish `version` beside releases that this workspace does not know."""
    pointers = registry.pointers()
    for number, digest in sorted(published.digests.items(), reverse=True):
        inherited = number <= pointers.inherited and number != version
        if inherited or digest in pointers.published or digest in registry.digests(number):
            continue
        raise InputError(
            f"{published.location} holds a release {number} that this workspace did not make, and "
            "a published release never changes, so nothing was published. To go on from the "
            f"published history, restore {registry.project.folder} from the workspace that made "
            "it. If that one is gone, `pocketmt run --continue-published` numbers releases after "
            "the published ones, without comparing with them. Or publish to another place."
        )
