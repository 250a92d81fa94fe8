"""The score stage: dev and test, and then each named test set."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from flows.run import Run
from flows.steps.candidate import pairs_named_by
from flows.steps.validation import Validated
from pocketmt.corpus.tables import PAIRS
from pocketmt.corpus.twins import Digests
from pocketmt.evaluation.breakdown import by_corpus
from pocketmt.release.comparison import trained_twins, unseen
from pocketmt.release.record import Release
from pocketmt.storage.files import Summary, read_table, write_table
from tasks import model
from tasks.caching import Input, Result


@dataclass(frozen=True)
class NamedSet:
    name: str
    pairs: pd.DataFrame
    unusable: int


def named_sets_of(run: Run) -> list[NamedSet]:
    """Read before anything is trained, so that a wrong file costs no time."""
    return [
        NamedSet(name, *pairs_named_by(run, f"evaluation.test_sets.{name}", file))
        for name, file in run.settings.evaluation.test_sets.items()
    ]


def score(
    run: Run,
    bundle: Input,
    data: Validated,
    named: list[NamedSet],
    train: Input,
    warm_start: Release | None,
) -> Result:
    corpus = run.settings.corpus
    held_out = {name: data.result[f"{name}.parquet"] for name in ("dev", "test")}
    with run.timed("score") as results:
        languages = (corpus.source, corpus.target)
        job = run.job(
            model.score, "score", bundle=bundle, train=train, **held_out, languages=languages
        )
        results.append(own := job.run())
        test_sets = {}
        if named:
            trained = trained_twins(train.path, warm_start)
            test_sets = {each.name: _named(run, bundle, each, trained, results) for each in named}

        # Outside the cache, whose keys must not depend on where the files are.
        rows, origins = read_table(own["test.parquet"].path), read_table(data.origins.path)
        corpora = {"by_corpus": by_corpus(rows, origins, corpus.target)}
    run.note(**own.summary | {"analysis": own.summary["analysis"] | corpora}, test_sets=test_sets)
    return own


def _named(
    run: Run, bundle: Input, named: NamedSet, trained: Digests, results: list[Result]
) -> Summary:
    fresh = unseen(named.pairs, trained)
    left_out = {"twins": len(named.pairs) - len(fresh), "unusable": named.unusable}
    if fresh.empty:
        return {"sentences": 0} | left_out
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
    return result.summary | left_out
