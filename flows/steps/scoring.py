"""The score stage: dev and test, general text, each named test set, and their baselines."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from flows.run import Run
from flows.steps.baselines import TranslatedSet, compare_with_baselines, last_release
from flows.steps.export import Exported
from flows.steps.extra_files import NamedSet
from flows.steps.validation import Validated
from pocketmt.evaluation.breakdown import by_corpus, origins_of
from pocketmt.evaluation.other_systems import OtherSystem
from pocketmt.evaluation.results import (
    EmptySet,
    LeftOut,
    NamedSetScores,
    ScoreResult,
    SetKind,
    SetScores,
)
from pocketmt.evaluation.training_text import unseen
from pocketmt.evaluation.translations import stable_sample
from pocketmt.release.comparison import System
from pocketmt.release.earlier_sets import GENERAL_SENTENCES
from pocketmt.release.registry import Registry
from pocketmt.storage.files import read_table, write_table
from tasks import model
from tasks.caching import Input, Result

_PAIRS = pa.schema([("id", pa.int64()), ("source", pa.string()), ("target", pa.string())])
_TRANSLATED = "translations.parquet"


@dataclass(frozen=True)
class Scored:
    """What the gate needs of the score stage. The scores themselves are in the run's record."""

    result: Result[ScoreResult]
    system: System
    general_dev: Input | None
    """With a domain, a sample of the general dev set with its translations."""


def score(
    run: Run,
    registry: Registry,
    data: Validated,
    candidate: Exported,
    general: Exported | None,
    named: list[NamedSet],
    systems: list[OtherSystem],
) -> Scored:
    """Score the candidate on every set, and add the scores to the run's record.

    `general` is the model that it was adapted from, if there is a domain.
    """
    corpus = run.settings.corpus
    with run.timed("score") as results:
        scored = run.job(
            model.score,
            "score",
            bundle=candidate.bundle,
            trained=candidate.indexes,
            **{name: data.result[f"{name}.parquet"] for name in ("dev", "test")},
            languages=(corpus.source, corpus.target),
        ).run()
        results.append(scored)
        metrics, test = dict(scored.summary["metrics"]), read_table(scored["test.parquet"].path)
        sets = [TranslatedSet("test", _kind_of_test(run), test, metrics["test"])]
        dev_sets, general_dev = [scored["dev.parquet"]], None

        def score_set(name: str, kind: SetKind, pairs: pd.DataFrame) -> SetScores:
            results.append(result := _score_pairs(run, candidate, name, pairs))
            rows = read_table(result[_TRANSLATED].path)
            sets.append(TranslatedSet(name, kind, rows, result.summary))
            return result.summary

        if general:
            sample = stable_sample(read_table(data.general_dev.path), GENERAL_SENTENCES)
            results.append(sampled := _score_pairs(run, candidate, "general_dev", sample))
            dev_sets.append(general_dev := sampled[_TRANSLATED])
            metrics["general_dev"] = sampled.summary
            pairs = read_table(data.general_test.path)
            metrics["general_test"] = score_set("general_test", "general", pairs)

        test_sets: dict[str, NamedSetScores | EmptySet] = {}
        for each in named:
            fresh = unseen(each.pairs, candidate.trained_on)
            left_out: LeftOut = {"twins": len(each.pairs) - len(fresh), "unusable": each.unusable}
            if fresh.empty:
                test_sets[each.name] = {"sentences": 0, **left_out}
            else:
                test_sets[each.name] = {**score_set(each.name, "named", fresh), **left_out}

        # Saved now, so that this model need not translate them again as next week's baseline.
        tables = [*(read_table(each.path) for each in dev_sets), *(each.rows for each in sets)]
        known = {row.source: row.translation for rows in tables for row in rows.itertuples()}
        system = System(candidate.translator(run, known).translate, candidate.trained_on)
        last = last_release(registry, candidate)
        scoreboard = compare_with_baselines(run, sets, last, general, systems, results)

        # This uses file names, which must stay out of cache keys, so it is not cached.
        corpora = by_corpus(test, origins_of(test, data.origins.path), corpus.target)
    summary = scored.summary
    run.note(
        metrics=metrics,
        scoreboard=scoreboard,
        samples=summary["samples"],
        analysis={**summary["analysis"], "by_corpus": corpora},
        behaviour=summary["behaviour"],
        confidence=summary["confidence"],
        typing=summary["typing"],
        test_sets=test_sets,
    )
    return Scored(scored, system, general_dev)


def _kind_of_test(run: Run) -> SetKind:
    corpus = run.settings.corpus
    if corpus.domain:
        return "domain"
    return "supplied" if corpus.test or corpus.general_test else "held_out"


def _score_pairs(
    run: Run, candidate: Exported, name: str, pairs: pd.DataFrame
) -> Result[SetScores]:
    with TemporaryDirectory() as folder:
        table = Path(folder) / "pairs.parquet"
        write_table(table, pairs.assign(id=range(len(pairs))), _PAIRS)
        return run.job(
            model.score_test_set,
            f"score {name}",
            bundle=candidate.bundle,
            pairs=Input.of(table),
            language=run.settings.corpus.target,
        ).run()
