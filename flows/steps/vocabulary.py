"""The steps from cleaned text to token ids: vocabulary, encoding and embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flows.run import Run, log
from flows.steps.validation import Validated
from pocketmt.config.defaults import open_settings, with_values
from pocketmt.config.model import TRAINING_METHODS
from pocketmt.config.settings import Settings
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.reports.run.vocabulary import encoding_sentence
from pocketmt.vocabulary.left_out import list_left_out
from pocketmt.vocabulary.results import LeftOutList, VocabularyResult
from pocketmt.vocabulary.sampling import shards
from tasks import vocabulary as stages
from tasks.caching import Input, Result
from tasks.execution.fan_out import run_independent


@dataclass(frozen=True)
class Tokenized:
    """The results of the vocabulary and embeddings stages."""

    tokens: Result[VocabularyResult]
    matrix: Result[EmbeddingsResult]
    files: list[Input]
    """The user's files that were read, such as word vectors."""
    data: Validated
    settings: Settings
    """The settings that were given, with the length that the rows were encoded for."""
    length_was_open: bool


def prepare_tokens(
    run: Run,
    settings: Settings,
    data: Validated,
    train: Input,
    rewrites: Sequence[str] = (),
    keep: Input | None = None,
    least_length: int | None = None,
) -> Tokenized:
    """Run the vocabulary and embeddings stages on the general rows `train`.

    `keep` is an earlier text.json to reuse. An open length is chosen, from `least_length` up.
    """
    chosen, languages = settings.embeddings, (settings.corpus.source, settings.corpus.target)
    source, target = _vectors(chosen.vectors), _vectors(chosen.target_vectors)
    treebank = Input.of(Path(settings.text.tagger)) if settings.text.tagger else None
    # Only the word tokenizer reads these, so keep them out of the other tokenizers' cache keys.
    word_inputs = {
        "source_language": languages[0],
        "treebank": treebank,
        "source_vectors": source if isinstance(source, Input) else None,
        "target_vectors": target if isinstance(target, Input) else None,
        "extra_words": chosen.extra_words,
    }
    is_open = "text.max_length" in open_settings(settings)
    if is_open and least_length:
        settings = with_values(settings, {"text.max_length": least_length})
    tokens = encode_table(
        run,
        "vocabulary",
        train,
        held_out=[data.general_dev, data.general_test],
        dev=data.general_dev,
        rewrites=rewrites,
        settings=settings.text.model_copy(update={"tagger": None}),
        keep=keep,
        augmentation=settings.augmentation,
        raise_length=is_open,
        languages=languages,
        **({"words": word_inputs} if settings.text.tokenizer == "word" else {}),
    )
    matrix = run.stage(
        stages.embeddings,
        text=tokens["text.json"],
        vocabulary=tokens["vocabulary.parquet"],
        train=train if source or target else None,
        train_ids=tokens["train_ids.parquet"] if source or target else None,
        vectors=source,
        target_vectors=target,
        unknown=chosen.unknown,
        width=settings.model.width,
        seed=settings.training.seed,
        languages=languages,
    )
    files = [each for each in (source, target, treebank) if isinstance(each, Input)]
    settings = with_values(settings, {"text.max_length": tokens.summary["max_length"]})
    return Tokenized(tokens, matrix, files, data, settings, is_open)


def _vectors(value: str | None) -> Input | str | None:
    return Input.of(Path(value)) if value and value not in TRAINING_METHODS else value


def encode_domain(
    run: Run, tokenized: Tokenized, rows: Input, dev: Input
) -> Result[VocabularyResult]:
    """Encode the domain's training rows and dev set with the vocabulary of the general text.

    An open length is raised if the domain needs more than the general text.
    """
    data, settings = tokenized.data, tokenized.settings
    own = [data.result[f"{name}.parquet"] for name in ("dev", "test")]
    tokens = encode_table(
        run,
        "encode_domain",
        rows,
        held_out=[*own, data.general_dev, data.general_test],
        dev=dev,
        rewrites=(),
        settings=settings.text.model_copy(update={"tagger": None}),
        keep=tokenized.tokens["text.json"],
        augmentation=settings.augmentation,
        raise_length=tokenized.length_was_open,
        languages=(settings.corpus.source, settings.corpus.target),
    )
    run.note(domain_vocabulary=tokens.summary)
    note_left_out(run, "domain", tokens, data)
    return tokens


def note_left_out(run: Run, kind: str, tokens: Result[VocabularyResult], data: Validated) -> None:
    """List what was left out of the `general` or `domain` rows, with file and line."""
    if not tokens.summary["too_long"] + tokens.summary["twins"]:
        return
    path = run.folder / f"left_out_{kind}.csv"
    first = list_left_out(tokens["left_out.parquet"].path, data.origins.path, path)
    listed: LeftOutList = {"file": path.name, "first": first}
    run.note(left_out=run.record.get("left_out", {}) | {kind: listed})
    log.info("What was left out is listed in %s.", path)


def encode_table(
    run: Run, name: str, train: Input, held_out: list[Input], **learning: Any
) -> Result[VocabularyResult]:
    """Run the vocabulary stage as `name`: as one job, or for a large table as one a shard."""
    groups = shards(train.path)
    with run.timed(name) as results:
        if len(groups) == 1:
            last = run.job(stages.vocabulary, name, train=train, held_out=held_out, **learning)
        else:
            learned = run.job(stages.learn_vocabulary, f"{name}: learn", train=train, **learning)
            results.append(plan := learned.run())
            shared = {"learned": plan[""], "train": train, "held_out": held_out}
            jobs = [
                run.job(stages.encode_shard, f"{name}: shard {number}", groups=own, **shared)
                for number, own in enumerate(groups, 1)
            ]
            results += (encoded := run_independent(jobs, run.settings.cluster))
            last = run.job(
                stages.join_shards,
                f"{name}: join",
                learned=plan[""],
                summary=plan.summary,
                shards=[each[""] for each in encoded],
            )
        results.append(tokens := last.run())
        if learning["raise_length"]:
            length = tokens.summary["max_length"]
            log.info("Chosen to fit nearly every row: text.max_length=%d.", length)
        log.info("%s", encoding_sentence(tokens.summary))
    return tokens
