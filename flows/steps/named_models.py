"""Finding the model that a user names as a base or a teacher."""

from pathlib import Path
from typing import NamedTuple

from flows.run import Run
from pocketmt.corpus.languages import language_name
from pocketmt.errors import InputError
from pocketmt.pretrained import hub
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.release.named import find_release
from pocketmt.release.record import Release


class NamedModel(NamedTuple):
    """A release or a checkpoint, and what to call it where no local path may appear."""

    model: Release | Checkpoint
    name: str
    revision: str | None = None

    def translates(self, source: str, target: str) -> bool:
        """False only if it is known to be for other languages."""
        return self.model.translates(source, target)

    def require_pair(self, source: str, target: str) -> None:
        """Refuse another language pair."""
        if isinstance(self.model, Checkpoint):
            self.model.require_pair(source, target, self.name)
        elif not self.translates(source, target):
            names = map(
                language_name, (self.model.record.source, self.model.record.target, source, target)
            )
            raise InputError(
                "The {} translates {} to {}, not {} to {}. Check --source and --target, or choose "
                "another model.".format(self.name, *names)
            )

    @property
    def credit(self) -> str:
        """Its name, with the licence or credit that it carries."""
        if isinstance(self.model, Release):
            return f"{self.name}. {self.model.record.credit or 'Its licence is not stated.'}"
        revision = f" (revision {self.revision[:12]})" if self.revision else ""
        return f"{self.name}{revision}. Licence: {self.model.licence or 'not stated'}."


def find_model(run: Run, name: str) -> NamedModel:
    """Open a release or a Marian folder, or download a model from huggingface.co."""
    if hub.is_hub_name(name):
        folder = hub.download(name, run.workspace.artifacts / "models")
        return NamedModel(Checkpoint.open(folder), name.partition("@")[0], folder.name)
    if release := find_release(run.workspace, name, run.project):
        project = release.folder.resolve().parents[1].name
        return NamedModel(release, f"release {release.version} of the project {project}")
    if not (folder := Path(name)).is_absolute() or not folder.is_dir():
        raise InputError(
            f"{name} is not a folder, a project or a model's name. Give a release's folder, a "
            "Marian model's folder, PROJECT, PROJECT:N, or OWNER/NAME on huggingface.co."
        )
    return NamedModel(Checkpoint.open(folder), folder.name)
