"""Comparing a candidate on the dev sets of earlier releases, to catch what it has forgotten."""

import logging
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from pocketmt.evaluation.baselines import FEWEST_SENTENCES
from pocketmt.evaluation.translations import stable_sample
from pocketmt.release.comparison import System, compare, side_by_side
from pocketmt.release.record import Comparison, Release
from pocketmt.storage.files import value_digest

log = logging.getLogger(__name__)

GENERAL_SENTENCES = 1000
"""An adapted model is judged on this many rows of a general dev set."""

Load = Callable[[Release], System]


def compare_on_earlier_sets(
    system: System, releases: Sequence[Release], current: Release, load: Load
) -> Iterator[Comparison]:
    """On each different dev set of `releases`, against the release that did best there.

    That is the current release or one that was made with the set. Holding to the latter too keeps
    small losses from adding up.
    """
    for owner in _owners(releases, Release.read_dev, "dev"):
        yield from _compare_on_set(system, owner.read_dev(), owner, current, load)


def compare_on_general_sets(
    system: System, own: pd.DataFrame, releases: Sequence[Release], current: Release, load: Load
) -> Iterator[Comparison]:
    """The same on general text: the candidate's `own` general dev set, and those of `releases`.

    The dev set of a release that was not adapted is general text.
    """
    # An adapted release is scored on a sample, so its score and the others' cannot be ranked.
    adapted = [each for each in releases if each.record.general_model]
    unadapted = [each for each in releases if not each.record.general_model]
    owners = [
        *_owners(unadapted, Release.read_dev, "dev"),
        *_owners(adapted, Release.read_general_dev, "general_dev"),
    ]
    compared = set()
    for owner in owners:
        dev = stable_sample(owner.read_general_dev(), GENERAL_SENTENCES)
        compared.add(_digest(dev))
        yield from _compare_on_set(system, dev, owner, current, load)
    if _digest(own) not in compared:
        rows = side_by_side(own, system, load(current))
        if len(rows) >= FEWEST_SENTENCES:
            yield compare(rows, current.version)


def _owners(
    releases: Sequence[Release], read: Callable[[Release], pd.DataFrame], name: str
) -> list[Release]:
    """For each different set that `read` gives, the release that scored highest on it."""
    made_with: dict[str, list[Release]] = {}
    for release in releases:
        made_with.setdefault(_digest(read(release)), []).append(release)
    return [
        max(group, key=lambda each: (each.record.metrics[name]["chrf"], each.version))
        for group in made_with.values()
    ]


def _compare_on_set(
    system: System, dev: pd.DataFrame, owner: Release, current: Release, load: Load
) -> Iterator[Comparison]:
    found = []
    for rival in {each.version: each for each in (owner, current)}.values():
        if len(rows := side_by_side(dev, system, load(rival))) >= FEWEST_SENTENCES:
            found.append(compare(rows, rival.version, dev_set=owner.version))
    if found:
        yield min(found, key=lambda each: each.high)
    else:
        log.warning("The dev set of release %d was trained on, so it is no test.", owner.version)


def _digest(pairs: pd.DataFrame) -> str:
    return value_digest(sorted(pairs[["source", "target"]].to_numpy().tolist()))
