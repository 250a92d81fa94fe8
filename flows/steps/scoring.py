"""The score stage: dev and test, and then each named test set."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from flows.run import Run
from flows.steps.candidate import read_extra_pairs
from flows.steps.validation import Validated
from pocketmt.corpus.tables import PAIRS
from pocketmt.corpus.twins import Digests
from pocketmt.evaluation.breakdown import by_corpus
from pocketmt.evaluation.results import EmptySet, LeftOut, NamedSetScores, ScoreResult
from pocketmt.release.comparison import trained_twins, unseen
from pocketmt.release.record import Release
from pocketmt.storage.files import read_table, write_table
from tasks import model
from tasks.caching import Input, Result


@dataclass(frozen=True)
class NamedSet:
    """One of `evaluation.test_sets`."""

    name: str
    pairs: pd.DataFrame
    unusable: int
    """Rows of its file that are not pairs."""


def read_named_sets(run: Run) -> list[NamedSet]:
    """Read `evaluation.test_sets`. Call it before training, so that a bad file fails early."""
    return [
        NamedSet(name, *read_extra_pairs(run, f"evaluation.test_sets.{name}", file))
        for name, file in run.settings.evaluation.test_sets.items()
    ]


def score(
    run: Run,
    bundle: Input,
    data: Validated,
    named: list[NamedSet],
    train: Input,
    warm_start: Release | None,
) -> Result[ScoreResult]:
    """Score the bundle on dev, test and the named sets, and add the scores to the run's record."""
    corpus = run.settings.corpus
    held_out = {name: data.result[f"{name}.parquet"] for name in ("dev", "test")}
    with run.timed("score") as results:
        languages = (corpus.source, corpus.target)
        job = run.job(
            model.score, "score", bundle=bundle, train=train, **held_out, languages=languages
        )
        results.append(scored := job.run())
        test_sets = {}
        if named:
            trained = trained_twins(train.path, warm_start)
            test_sets = {
                each.name: _score_named_set(run, bundle, each, trained, results) for each in named
            }

        # This uses file names, which must stay out of cache keys, so it is not cached.
        rows, origins = read_table(scored["test.parquet"].path), read_table(data.origins.path)
        corpora = by_corpus(rows, origins, corpus.target)
    summary = scored.summary
    run.note(
        metrics=summary["metrics"],
        samples=summary["samples"],
        analysis={**summary["analysis"], "by_corpus": corpora},
        behaviour=summary["behaviour"],
        typing=summary["typing"],
        test_sets=test_sets,
    )
    return scored


def _score_named_set(
    run: Run, bundle: Input, named: NamedSet, trained: Digests, results: list[Result]
) -> NamedSetScores | EmptySet:
    fresh = unseen(named.pairs, trained)
    left_out: LeftOut = {"twins": len(named.pairs) - len(fresh), "unusable": named.unusable}
    if fresh.empty:
        return {"sentences": 0, **left_out}
    with TemporaryDirectory() as folder:
        write_table(table := Path(folder) / "pairs.parquet", fresh, PAIRS)
        job = run.job(
            model.score_test_set,
            f"score {named.name}",
            bundle=bundle,
            pairs=Input.of(table),
            language=run.settings.corpus.target,
        )
        results.append(result := job.run())
    return {**result.summary, **left_out}
