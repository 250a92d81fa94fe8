"""A project's last ablation findings, which are reused until its corpus drifts."""

import logging
import shutil
from pathlib import Path
from typing import cast

from typing_extensions import TypedDict

from pocketmt.ablation.verdict import FINDINGS
from pocketmt.errors import InputError, NewerFormat
from pocketmt.project.workspace import Project
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.drift import SIDES, measure_drift
from pocketmt.quality.snapshot import Snapshot
from pocketmt.storage.files import (
    atomic_folder,
    folder_digests,
    read_versioned,
    write_json,
)

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CORPUS = "corpus"
_ORIGIN = "origin.json"
_MAX_ROWS_CHANGED = 0.25
_MAX_FLAG_RATE_CHANGE = 0.01
_MAX_LENGTH_CHANGE = 0.1
_MAX_NEW_WORDS = 0.05


class Origin(TypedDict):
    """What a set of findings was made from, and when."""

    experiment: str
    """A digest of the arms, settings and code."""
    data: str
    """A digest of the train, dev and test sets."""
    date: str


class LastFindings:
    """The findings stored in a project's `cleaning` folder, with a snapshot of their corpus."""

    def __init__(self, project: Project) -> None:
        self.folder = project.folder / "cleaning"

    def origin(self) -> Origin | None:
        """Return None if there are no findings, or damaged ones: they can be made again."""
        if not self.folder.exists():
            return None
        try:
            origin = read_versioned(self.folder / _ORIGIN, FORMAT_VERSION)
            found = folder_digests(self.folder)
            if origin.get("files") == {name: found[name] for name in found if name != _ORIGIN}:
                return cast(Origin, origin)
        except NewerFormat:
            raise
        except (InputError, OSError):
            pass
        log.warning("%s is damaged, so cleaning is tested again.", self.folder)
        return None

    def replace(self, origin: Origin, findings: Path, corpus: Path) -> None:
        """Store new findings, and the snapshot `corpus`. The caller holds the project's lock."""
        with atomic_folder(self.folder) as scratch:
            shutil.copyfile(findings, scratch / FINDINGS)
            shutil.copytree(corpus, scratch / CORPUS)
            stored = {"format_version": FORMAT_VERSION, "files": folder_digests(scratch)}
            write_json(scratch / _ORIGIN, {**stored, **origin})


def drift_between(then: Path, now: Path) -> list[str]:
    """List the measures that changed too much between two snapshots.

    `then` is the corpus of the findings rather than the previous one, so slow drift adds up.
    """
    before, after = Snapshot.read(then).baseline, Snapshot.read(now).baseline
    assert before and after, "a corpus that can be trained on has a profile"
    measures, reasons = measure_drift(before, after), []
    changed = (measures["rows_added"] + measures["rows_removed"]) / len(before.pairs)
    if changed > _MAX_ROWS_CHANGED:
        reasons.append(f"rows added or removed come to {changed:.0%} of the corpus")
    for name in CHECKS:
        if abs(rise := measures.get(f"{name}_rise", 0)) > _MAX_FLAG_RATE_CHANGE:
            reasons.append(f"the share of rows flagged {name} moved by {rise:+.1%}")
    for side in SIDES:
        if abs(growth := measures[f"{side}_length_ratio"] - 1) > _MAX_LENGTH_CHANGE:
            reasons.append(f"the mean {side} length moved by {growth:+.0%}")
        if (share := measures[f"{side}_new_word_share"]) > _MAX_NEW_WORDS:
            reasons.append(f"{share:.0%} of the {side} words are new")
    return reasons
