"""A project's last findings, which stand until its corpus drifts from the one they were made on."""

import logging
import shutil
from pathlib import Path

from pocketmt.ablation.verdict import FINDINGS
from pocketmt.errors import InputError, NewerFormat
from pocketmt.project.workspace import Project
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.drift import SIDES, measure_drift
from pocketmt.quality.snapshot import Snapshot
from pocketmt.storage.files import (
    Summary,
    atomic_folder,
    folder_digests,
    read_versioned,
    write_json,
)

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CORPUS = "corpus"
_ORIGIN = "origin.json"
_ROWS_CHANGED = 0.25
_FLAG_RATE = 0.01
_LENGTH = 0.1
_NEW_WORDS = 0.05


class LastFindings:
    def __init__(self, project: Project) -> None:
        self.folder = project.folder / "cleaning"

    def origin(self) -> Summary | None:
        """The digests of the `experiment` and of its `data`, and the `date`.

        Findings can be made again, so damaged ones count as none.
        """
        if not self.folder.exists():
            return None
        try:
            origin = read_versioned(self.folder / _ORIGIN, FORMAT_VERSION)
            found = folder_digests(self.folder)
            if origin.get("files") == {name: found[name] for name in found if name != _ORIGIN}:
                return origin
        except NewerFormat:
            raise
        except (InputError, OSError):
            pass
        log.warning("%s is damaged, so cleaning is tested again.", self.folder)
        return None

    def replace(self, origin: Summary, findings: Path, corpus: Path) -> None:
        """`corpus` is validation's outline of it. The caller holds the project's lock."""
        with atomic_folder(self.folder) as scratch:
            shutil.copyfile(findings, scratch / FINDINGS)
            shutil.copytree(corpus, scratch / CORPUS)
            stored = {"format_version": FORMAT_VERSION, "files": folder_digests(scratch)}
            write_json(scratch / _ORIGIN, stored | origin)


def drift_between(then: Path, now: Path) -> list[str]:
    """What has changed too much. It is measured from the verdict, so slow drift adds up."""
    before, after = Snapshot.read(then).baseline, Snapshot.read(now).baseline
    assert before and after, "a corpus that can be trained on has an outline"
    measures, reasons = measure_drift(before, after), []
    changed = (measures["rows_added"] + measures["rows_removed"]) / len(before.pairs)
    if changed > _ROWS_CHANGED:
        reasons.append(f"rows added or removed come to {changed:.0%} of the corpus")
    for name in CHECKS:
        if abs(rise := measures.get(f"{name}_rise", 0)) > _FLAG_RATE:
            reasons.append(f"the share of rows flagged {name} moved by {rise:+.1%}")
    for side in SIDES:
        if abs(growth := measures[f"{side}_length_ratio"] - 1) > _LENGTH:
            reasons.append(f"the mean {side} length moved by {growth:+.0%}")
        if (share := measures[f"{side}_new_word_share"]) > _NEW_WORDS:
            reasons.append(f"{share:.0%} of the {side} words are new")
    return reasons
