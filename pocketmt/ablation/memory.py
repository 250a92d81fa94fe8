"""A project's last findings, which stand until its corpus drifts from the one they were made on."""

import logging
import shutil
from pathlib import Path

from pocketmt.ablation.verdict import FINDINGS
from pocketmt.errors import InputError, NewerFormat
from pocketmt.store import Summary, atomic_folder, folder_digests, read_versioned, write_json
from pocketmt.workspace import Project

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CORPUS = "corpus"
_ORIGIN = "origin.json"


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
