"""The steps for a base model: find it, take its settings, and import it."""

from typing import Any, NamedTuple

from flows.run import Run
from flows.steps.named_models import NamedModel, find_model
from pocketmt.config.defaults import is_set
from pocketmt.config.fine_tuning import for_base
from pocketmt.config.model import ModelSettings
from pocketmt.errors import InputError
from pocketmt.models.description import read_description
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.results import BaseRecord
from pocketmt.release.record import Release
from pocketmt.release.warm_start import inherited_settings
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt.storage.files import value_digest
from tasks.caching import Input
from tasks.training import import_base

_FREE = {"dropout", "recurrent_dropout"}


class Start(NamedTuple):
    """The weights and the text.json that training starts from."""

    model: Input
    text: Input
    release: Release | None
    base: BaseRecord | None

    @classmethod
    def of(cls, release: Release) -> "Start":
        """Raises if the release's model or bundle is damaged."""
        release.check_model()
        Bundle.open(release.bundle)
        text = Input.of(release.bundle / MODEL_FOLDER / TEXT_FILE)
        return cls(Input.of(release.model), text, release, release.record.lineage.base)


def find_base(run: Run) -> NamedModel | None:
    """Open the base, if there is one, and put its shape and a fitting recipe in `run.settings`."""
    if not (name := run.settings.base.model):
        return None
    if name == run.project.name:
        raise InputError(
            f"The base {name} is this run's own project, so every run would train it further. Name "
            f"one release, as {name}:N, or give another --project."
        )
    base = find_model(run, name)
    base.require_pair(run.settings.corpus.source, run.settings.corpus.target)
    run.settings = for_base(run.settings, _fixed_settings(base.model), base.name)
    return base


def start_from_base(run: Run, base: NamedModel, general: Input, domain: Input | None) -> Start:
    """Import a checkpoint for these training rows, or open a release."""
    settings = run.settings
    if isinstance(base.model, Release):
        start = Start.of(base.model)
        digest = start.model.digest
    else:
        files = [Input.of(path) for path in base.model.files]
        trims = is_set(settings, "text.vocabulary_size")
        imported = run.stage(
            import_base,
            files=files,
            # Unless it is needed for trimming, a growing domain must not change the import.
            tables=[general, domain] if domain and trims else [general],
            languages=(settings.corpus.source, settings.corpus.target),
            most=settings.text.vocabulary_size if trims else None,
        )
        run.note(imported=imported.summary)
        start = Start(imported["model"], imported["text.json"], None, None)
        digest = value_digest([each.digest for each in files])
    credit = f"{base.name}. {settings.base.credit}" if settings.base.credit else base.credit
    record: BaseRecord = {
        "name": base.name,
        "revision": base.revision,
        "digest": digest,
        "credit": f"Based on {credit}",
    }
    return start._replace(base=record)


def _fixed_settings(model: Release | Checkpoint) -> dict[str, Any]:
    if isinstance(model, Checkpoint):
        shape, text = model.shape, {"text.tokenizer": "unigram"}
    else:
        model.check_model()
        shape = ModelSettings(**read_description(model.model)["settings"])
        text = inherited_settings(model, ["text.tokenizer", "text.vocabulary_size"])
    return text | {f"model.{key}": x for key, x in shape.model_dump(exclude=_FREE).items()}
