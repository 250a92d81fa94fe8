"""Tables of rows, and arms whose translations are references with some share spoiled."""

import random
from functools import cache

from pocketmt.ablation.design import (
    arm_name,
    cleaning,
    cleanings_to_train,
    plan_arms,
    select_arms,
)
from pocketmt.ablation.survey import survey
from pocketmt.ablation.verdict import FINDINGS, judge_arms
from pocketmt.config.data import AblationSettings
from pocketmt.corpus.tables import SPLIT
from pocketmt.evaluation.metrics import SentenceStats, chrf_stats
from pocketmt.storage.files import read_json, write_json, write_table
from tests.commands import starter_pairs

PAIRS = starter_pairs(300)


def write_rows(path, rows):
    """Each row is a source, a target, and any flags."""
    columns = {
        "id": range(len(rows)),
        "source": [row[0] for row in rows],
        "target": [row[1] for row in rows],
        "flags": [list(row[2:]) for row in rows],
        "corpus": ["a"] * len(rows),
    }
    write_table(path, columns, SPLIT)
    return path


@cache
def _right_and_wrong():
    references = [target for _, target in PAIRS]
    return chrf_stats(references, references), chrf_stats(references[::-1], references)


@cache
def scores(percent_right, seed):
    right, wrong = _right_and_wrong()
    counts = right.counts.copy()
    spoiled = random.Random(seed).sample(range(len(PAIRS)), 3 * (100 - percent_right))
    counts[spoiled] = wrong.counts[spoiled]
    tally = SentenceStats(right.metric, counts)
    return {"sentences": len(PAIRS), "chrf": tally.score, "resampled": tally.resampled.tolist()}


def experiment(folder, rows, quality, full=True, **settings):
    """The findings, when each cleaning gets this percentage of dev right; by default 40."""
    settings = AblationSettings(**settings)
    arms = plan_arms(settings, "es", full)
    shares = survey(write_rows(folder / "rows", rows), arms, "es", folder)["shares"]
    trained = select_arms(arms, shares, settings.min_share, settings.candidates)
    runs, wanted = {}, cleanings_to_train(trained, cleaning(settings.force))
    while True:
        for name in map(arm_name, wanted):
            runs[name] = [folder / f"{name}-{seed}" for seed in (1, 2)]
            for seed, file in enumerate(runs[name]):
                write_json(file, scores(quality.get(name, 40), seed))
        design = (arms, trained, runs, settings.force, settings.min_share)
        if not (untested := judge_arms(folder / "survey.json", *design, folder)["untested"]):
            return read_json(folder / FINDINGS)
        wanted = [untested]
