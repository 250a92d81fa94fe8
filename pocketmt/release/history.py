"""A project's releases scored on the same sentences, so that their scores can be compared."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from pydantic import BaseModel

from pocketmt.errors import PocketMTError
from pocketmt.evaluation.baselines import FEWEST_SENTENCES
from pocketmt.evaluation.metrics import chrf
from pocketmt.evaluation.training_text import pair_twins
from pocketmt.release.comparison import is_fair
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.release.translation_cache import CachedTranslator
from pocketmt.storage.files import value_digest, write_json

log = logging.getLogger(__name__)

# Each may have the whole set to translate, though only once.
_NEWEST = 30
_CACHE_FILE = ".history.json"


class History(BaseModel):
    """chrF on the dev set of one release, without the sentences that any of them trained on."""

    dev_set: int
    sentences: int
    chrf: dict[int, float]
    """By release. One that is damaged, or trained on most of the set, has no score."""


class _Cached(BaseModel):
    key: str
    sentences: str
    history: History


def history(registry: Registry) -> History | None:
    """The newest releases on the current one's dev set, or on the last one's if none is current."""
    releases = registry.releases()[-_NEWEST:]
    if not releases:
        return None
    reference = registry.current() or releases[-1]
    if reference.version < releases[0].version:
        releases.insert(0, reference)

    path, cached = registry.project.folder / _CACHE_FILE, None
    with suppress(OSError, ValueError):
        cached = _Cached.model_validate_json(path.read_bytes())
    key = value_digest([(each.version, each.record.identity) for each in (reference, *releases)])
    # A release with no score may have been restored since.
    if not cached or cached.key != key or len(cached.history.chrf) < len(releases):
        cached = _score(releases, reference, key, cached)
        with suppress(OSError):  # Listing must work in a workspace that is read-only.
            write_json(path, cached.model_dump())
    return cached.history


def _score(
    releases: Sequence[Release], reference: Release, key: str, before: _Cached | None
) -> _Cached:
    dev = reference.read_dev()
    twins, fair, scorable = pair_twins(dev), np.ones(len(dev), bool), []
    fewest = max(FEWEST_SENTENCES, len(dev) / 2)
    for release in releases:
        with _skipping_damage(release):
            unseen = is_fair(twins, release.read_trained_on(), fewest=fewest)
            if (fair & unseen).sum() >= fewest:
                fair &= unseen
                scorable.append(release)

    rows = dev[fair]
    sentences = value_digest([rows.source.tolist(), rows.target.tolist()])
    known = before.history.chrf if before and before.sentences == sentences else {}
    scores = {each.version: known[each.version] for each in scorable if each.version in known}
    for release in scorable:
        if release.version not in scores:
            with _skipping_damage(release):
                texts = CachedTranslator.of(release).translate(rows.source)
                scores[release.version] = round(chrf(texts, rows.target.tolist()), 2)
    found = History(dev_set=reference.version, sentences=len(rows), chrf=scores)
    return _Cached(key=key, sentences=sentences, history=found)


@contextmanager
def _skipping_damage(release: Release) -> Iterator[None]:
    try:
        yield
    except PocketMTError as error:
        log.warning("Release %d cannot be scored. %s", release.version, error)
