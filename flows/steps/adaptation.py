"""The step from the general model to the domain's."""

from typing import NamedTuple

from flows.run import Run
from flows.steps.ablation import clean_domain
from flows.steps.training import TrainingInputs, corpus_mix
from flows.steps.validation import Validated
from flows.steps.vocabulary import encode_domain
from pocketmt.ablation.results import AblationResult
from pocketmt.training.results import TrainingResult
from pocketmt.vocabulary.results import VocabularyResult
from tasks.caching import Input, Result
from tasks.training import adapt

_TABLES = ("train_ids.parquet", "variants.parquet")


class Adapted(NamedTuple):
    """An adapted model, and the domain's text as it was trained on."""

    trained: Result[TrainingResult]
    rows: Input
    encoded: Result[VocabularyResult]


def adapt_model(
    run: Run,
    data: Validated,
    inputs: TrainingInputs,
    cleaning: Result[AblationResult] | None,
    trained: Result[TrainingResult],
) -> Adapted | None:
    """Run the adapt stage on the general model `trained`. Returns None if there is no domain."""
    if not data.domain:
        return None
    rows = clean_domain(run, data, cleaning)
    encoded = encode_domain(run, inputs.tokenized, rows, data.result["dev.parquet"])
    stays_frozen = run.settings.embeddings.frozen == 1
    adapted = run.stage(
        adapt,
        general_model=trained["model"],
        general=[inputs.tokenized.tokens[name] for name in _TABLES],
        domain=[encoded[name] for name in _TABLES],
        dev_ids=encoded["dev_ids.parquet"],
        max_length=encoded.summary["max_length"],
        weights=corpus_mix(run, "corpus")[-1].weights | corpus_mix(run, "domain")[-1].weights,
        training=run.settings.training.model_copy(update={"warm_start": False}),
        settings=run.settings.adaptation,
        frozen_matrix=inputs.tokenized.matrix["matrix.parquet"] if stays_frozen else None,
    )
    return Adapted(adapted, rows, encoded)
