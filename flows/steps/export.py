"""The steps from trained weights to a bundle: evaluate and export."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from flows.run import Run
from flows.steps.adaptation import Adapted
from flows.steps.training import TrainingInputs
from flows.steps.validation import Validated
from pocketmt.config.release import DecodingSettings
from pocketmt.corpus.twins import Digests
from pocketmt.evaluation.results import EvaluationResult
from pocketmt.evaluation.training_text import TrainingText
from pocketmt.export.results import ExportResult
from pocketmt.release.comparison import trained_twins
from pocketmt.release.record import Release
from pocketmt.release.translation_cache import CachedTranslator, cache_file
from pocketmt.runtime.manifest import MODEL_FOLDER
from pocketmt.system.resources import SWIFT_PACKAGE, resource
from pocketmt.training.results import TrainingResult
from tasks import model
from tasks.caching import Input, Result


@dataclass(frozen=True)
class Exported:
    """A trained model, the search that was chosen for it, and its bundle."""

    trained: Result[TrainingResult]
    evaluated: Result[EvaluationResult]
    result: Result[ExportResult]
    indexes: list[Input]
    """The folders of its `TrainingText`."""
    started_from: Release | None

    @property
    def bundle(self) -> Input:
        """The Swift package."""
        return self.result["bundle"]

    @property
    def model_digest(self) -> str:
        """Equal for bundles that translate alike."""
        return self.result[f"bundle/{MODEL_FOLDER}"].digest

    @cached_property
    def trained_on(self) -> Digests:
        """The twin digests of every sentence that its weights have seen."""
        return trained_twins(TrainingText([each.path for each in self.indexes]), self.started_from)

    def translator(self, run: Run, known: Mapping[str, str] = {}) -> CachedTranslator:
        """Its packages, behind the project's cache of translations, to which `known` is added."""
        file = cache_file(run.project.folder, self.model_digest)
        translator = CachedTranslator(self.bundle.path, file, {})
        translator.add(known)
        return translator


def export_model(
    run: Run,
    data: Validated,
    inputs: TrainingInputs,
    weights: Result[TrainingResult] | Adapted,
    glossary: Mapping[str, str],
    general: Exported | None = None,
) -> Exported:
    """Tune search and export: the general model, or one that was adapted from `general`.

    The general model's jobs are the same with and without a domain, so they share the cache.
    """
    settings, corpus = run.settings, run.settings.corpus
    if isinstance(weights, Adapted):
        trained, rows, encoded = weights
        dev, test = data.result["dev.parquet"], data.result["test.parquet"]
    else:
        trained, rows, encoded = weights, inputs.train, inputs.tokenized.tokens
        dev, test = data.general_dev, data.general_test
    suffix = " general" if data.domain and not general else ""
    decoder = {"model": trained["model"], "text": encoded["text.json"], "dev": dev}

    with run.timed(label := f"evaluate{suffix}") as results:
        evaluated = run.job(
            model.evaluate,
            label,
            **decoder,
            test=test,
            language=corpus.target,
            settings=settings.decoding,
            rows=settings.export.rows,
            general=general and DecodingSettings(**general.evaluated.summary["decoding"]),
        ).run()
        results.append(evaluated)

    with run.timed(label := f"export{suffix}") as results:
        parts = encoded["parts.parquet"]
        indexed = run.job(model.index, f"index{suffix}", rows=rows, parts=parts).run()
        results.append(indexed)
        indexes = [*(general.indexes if general else []), indexed[""]]
        exported = run.job(
            model.export,
            label,
            **decoder,
            trained=indexes,
            swift=[Input.of(resource("ios") / name) for name in SWIFT_PACKAGE],
            languages=(corpus.source, corpus.target),
            decoding=DecodingSettings(**evaluated.summary["decoding"]),
            settings=settings.export.model_copy(update={"glossary": None}),
            glossary=glossary,
            general=general and general.result.summary["precision"],
        ).run()
        results.append(exported)
    return Exported(
        trained, evaluated, exported, indexes, inputs.start.release if inputs.start else None
    )
