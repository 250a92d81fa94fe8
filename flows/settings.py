"""A flow's settings, with everything checked that can be before any work starts."""

import os
from pathlib import Path
from typing import Any

from pocketmt.ablation.design import check_ablation
from pocketmt.config.loading import Flat, load_settings
from pocketmt.config.model import TRAINING_METHODS, TextSettings
from pocketmt.config.settings import Settings
from pocketmt.corpus.readers.registry import check_format
from pocketmt.errors import InputError
from pocketmt.models.registry import ARCHITECTURES, BUILT_IN
from pocketmt.project.workspace import Workspace
from pocketmt.release.shared_destinations import require_own_destinations
from pocketmt.system.environment import import_tensorflow_quietly
from pocketmt.system.paths import user_path

WORKSPACE_VARIABLE = "POCKETMT_WORKSPACE"


def flow_workspace(given: str | None) -> Workspace:
    """A flow's workspace. It must be absolute, since a worker starts runs in a temporary folder."""
    folder = user_path(given or os.environ.get(WORKSPACE_VARIABLE, ""))
    if not folder.is_absolute():
        raise InputError(
            f"Give the flow's `workspace` as an absolute path, or set {WORKSPACE_VARIABLE} "
            "where the worker runs."
        )
    return Workspace(folder)


def given(**values: Any) -> Flat:
    """The values that were set, with `corpus__dev` read as `corpus.dev`."""
    return {
        name.replace("__", "."): value for name, value in values.items() if value not in (None, [])
    }


def load_checked_settings(workspace: Workspace, config: str | None, overrides: Flat) -> Settings:
    """Load the settings, and check the files, steps and plug-ins that they name."""
    file = workspace.root / config if config else workspace.config
    listing = workspace.config if workspace.listing() else None
    settings = load_settings(file, overrides, workspace.root, listing)
    require_own_destinations(workspace, settings)
    check_ablation(settings.ablation, settings.corpus.source)
    _check_vectors(settings)
    _check_tagger(settings.text)
    if (suites := settings.validation.suites) and not Path(suites).is_dir():
        raise InputError(f"validation.suites is {suites}, which is not a folder. Check the path.")
    check_format(settings.corpus)
    _check_architecture(settings.model.architecture)
    _check_base(settings)
    if bool(settings.corpus.monolingual) != bool(settings.corpus.teachers):
        raise InputError("--monolingual is the text, and --teacher translates it. Give both.")
    return settings


def _check_base(settings: Settings) -> None:
    is_marian = settings.model.architecture == "marian" or settings.text.tokenizer == "unigram"
    if is_marian and not settings.base.model:
        raise InputError("`marian` and `unigram` come from a pretrained model. Give it as --base.")
    if settings.base.model and (settings.embeddings.vectors or settings.embeddings.target_vectors):
        raise InputError("A base model has its own embeddings. Unset the vectors in `embeddings`.")


def _check_architecture(name: str) -> None:
    if name in ARCHITECTURES.names() and name not in BUILT_IN:
        import_tensorflow_quietly()  # Checking a plug-in imports it.
    ARCHITECTURES.check(name, f"model.architecture cannot be {name}")


def _check_vectors(settings: Settings) -> None:
    sides = settings.embeddings.model_dump(include={"vectors", "target_vectors"})
    chosen = {f"embeddings.{name}": value for name, value in sides.items() if value}
    if settings.embeddings.frozen and not chosen:
        raise InputError("embeddings.frozen has no vectors to freeze. Set embeddings.vectors too.")
    if settings.embeddings.unknown != "random" and not chosen:
        raise InputError(
            "embeddings.unknown has no vectors to average. Set embeddings.vectors too."
        )
    has_file = settings.embeddings.vectors not in (None, *TRAINING_METHODS)
    if settings.embeddings.extra_words and not (has_file and settings.text.tokenizer == "word"):
        raise InputError(
            "embeddings.extra_words needs text.tokenizer=word and a file in embeddings.vectors. "
            "Set those, or set it to 0."
        )
    for name, vectors in chosen.items():
        from pocketmt.embeddings.trained import require_word2vec
        from pocketmt.embeddings.vector_file import check_vector_file

        if settings.model.one_hot:
            raise InputError(f"model.one_hot leaves no table for {name} to fill. Unset one.")
        if settings.text.tokenizer == "byte":
            raise InputError(f"Bytes are not words, so {name} has nothing for them. Unset one.")
        if vectors == "word2vec":
            require_word2vec()
        elif vectors not in TRAINING_METHODS:
            if not Path(vectors).is_file():
                raise InputError(f"{name} is {vectors}, which is not a file. Check the path.")
            check_vector_file(Path(vectors))


def _check_tagger(text: TextSettings) -> None:
    if not text.tagger:
        return
    from pocketmt.tokenizers.word.tagger_training import read_conllu

    if text.tokenizer != "word" or not text.unknown_tags:
        raise InputError(
            "text.tagger is used only with text.tokenizer=word and text.unknown_tags=true. "
            "Set those, or unset it."
        )
    if not Path(text.tagger).is_file():
        raise InputError(f"text.tagger is {text.tagger}, which is not a file. Check the path.")
    next(read_conllu(Path(text.tagger)))
