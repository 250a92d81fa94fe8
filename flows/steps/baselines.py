"""Scoring each test set beside its baselines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from flows.run import Run, log
from flows.steps.export import Exported
from pocketmt.errors import PocketMTError
from pocketmt.evaluation.baselines import write_baselines
from pocketmt.evaluation.other_systems import OtherSystem
from pocketmt.evaluation.results import BaselineKind, ComparedSet, Scores, SetKind
from pocketmt.evaluation.training_text import pair_twins
from pocketmt.release.comparison import System, is_fair
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from tasks import model
from tasks.caching import Input, Result


@dataclass(frozen=True)
class TranslatedSet:
    """A test set, with the candidate's translations and scores."""

    name: str
    kind: SetKind
    rows: pd.DataFrame
    scores: Scores


@dataclass(frozen=True)
class _Rival:
    kind: BaselineKind
    name: str
    translate: Callable[[pd.DataFrame], pd.Series]
    """From a set's rows to translations, by row. Rows that it has none for are null or missing."""


def compare_with_baselines(
    run: Run,
    sets: Sequence[TranslatedSet],
    last: Release | None,
    general: Exported | None,
    systems: Sequence[OtherSystem],
    results: list[Result],
) -> list[ComparedSet]:
    """Score each set beside its baselines, and add the jobs to `results`."""
    rivals = [_Rival("source", "", lambda rows: rows.source)]
    if last:
        rivals.append(_Rival("release", str(last.version), partial(_if_unseen, System.of(last))))
    if general:
        before = System(general.translator(run).translate, general.trained_on)
        rivals.append(_Rival("before_adapting", "", partial(_if_unseen, before)))
    rivals += [_Rival("system", each.name, partial(_look_up, each)) for each in systems]
    return [_compare(run, each, rivals, results) for each in sets]


def last_release(registry: Registry, candidate: Exported) -> Release | None:
    """The current release. If the candidate is that release, the one that it was compared with."""
    current = registry.current()
    if not current or current.record.model_digest != candidate.model_digest:
        return current
    baselines = (each for scored in current.record.scoreboard for each in scored["baselines"])
    version = next((int(each["name"]) for each in baselines if each["kind"] == "release"), None)
    return registry.get(version) if version and version in registry.versions() else None


def _compare(
    run: Run, scored: TranslatedSet, rivals: Sequence[_Rival], results: list[Result]
) -> ComparedSet:
    translated = []
    for rival in rivals:
        try:
            translated.append((rival, rival.translate(scored.rows)))
        except PocketMTError as error:
            # The gate decides whether a damaged release stops the run.
            log.warning("A baseline is left out of %s. %s", scored.name, error)
    with TemporaryDirectory() as folder:
        table = Path(folder) / "baselines.parquet"
        write_baselines(table, scored.rows, [texts for _, texts in translated])
        job = run.job(
            model.score_baselines,
            f"baselines {scored.name}",
            table=Input.of(table),
            language=run.settings.corpus.target,
        )
        results.append(result := job.run())
    return {
        "name": scored.name,
        "kind": scored.kind,
        "sentences": scored.scores["sentences"],
        "bleu": scored.scores["bleu"],
        "chrf": scored.scores["chrf"],
        "baselines": [
            {"kind": rival.kind, "name": rival.name, "scores": scores}
            for (rival, _), scores in zip(translated, result.summary["baselines"], strict=True)
        ],
    }


def _if_unseen(system: System, rows: pd.DataFrame) -> pd.Series:
    sources = rows.source[is_fair(pair_twins(rows), system.trained_on)]
    return pd.Series(system.translate(sources), sources.index, object)


def _look_up(system: OtherSystem, rows: pd.DataFrame) -> pd.Series:
    return system.look_up(rows.source)
