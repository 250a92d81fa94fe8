"""An experiment's findings: each arm's verdict, and the cleaning that the evidence supports."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import sqrt
from pathlib import Path

import numpy as np

from pocketmt.ablation.design import Arm, Steps, arm_name, arm_of, cleaning
from pocketmt.cleaning.registry import RELEASABLE
from pocketmt.evaluation.significance import Comparison, Scores, compare, pooled_seed_noise
from pocketmt.storage.files import Summary, read_json, write_json

FORMAT_VERSION = 1
FINDINGS = "findings.json"
TOO_SMALL = "changes too little"
PASSED_OVER = "not tried"


def judge_arms(
    survey: Path,
    arms: Sequence[Arm],
    trained: Sequence[Arm],
    runs: Mapping[str, Sequence[Path]],
    forced: Sequence[str],
    min_share: float,
    out: Path,
) -> Summary:
    """`runs` holds each seed's scores, by the `arm_name` of the steps that it was trained with.

    If the summary names an `untested` combination, train that too, and call this again.
    """
    surveyed, baseline = read_json(survey), cleaning(forced)
    systems = {name: read_scores(files) for name, files in runs.items()}
    results = _compared(trained, systems)

    untested = None
    if combination := _combination(results, baseline):
        if _pair(combination)[0] in systems:
            # The verdicts that led to it stand, so only its own is corrected for one more arm.
            results[combination] = _compared([*trained, combination], systems)[combination]
            arms = [*arms, combination]
        else:
            untested = combination.steps

    harmful = _harmful(results, baseline)
    winners = [
        arm for arm in _winners(results) if arm.against == baseline and not harmful & {*arm.steps}
    ]
    chosen = max(winners, key=lambda arm: results[arm].gain).steps if winners else baseline
    findings = {
        "format_version": FORMAT_VERSION,
        "forced": baseline,
        "chosen": chosen,
        "baseline": _baseline(systems, runs, arm_name(baseline)) if systems else None,
        "arms": [_row(arm, results.get(arm), systems, surveyed, min_share) for arm in arms],
        "effects": surveyed["effects"],
    }
    write_json(out / FINDINGS, findings)
    return {"chosen": chosen, "untested": untested}


def read_scores(files: Sequence[Path]) -> Scores:
    seeds = list(map(read_json, files))
    return Scores(*(np.array([seed[key] for seed in seeds]) for key in ("chrf", "resampled")))


def _pair(arm: Arm) -> tuple[str, str]:
    return arm_name(arm.steps), arm_name(arm.against)


def _compared(arms: Sequence[Arm], systems: Mapping[str, Scores]) -> dict[Arm, Comparison]:
    if not arms:
        return {}
    pairs = list(map(_pair, arms))
    used = {name: systems[name] for pair in pairs for name in pair}
    return dict(zip(arms, compare(used, pairs), strict=True))


def _winners(results: Mapping[Arm, Comparison]) -> list[Arm]:
    helpful = (arm for arm, result in results.items() if result.verdict == "helps")
    return [arm for arm in helpful if set(arm.tested) <= set(RELEASABLE)]


def _harmful(results: Mapping[Arm, Comparison], baseline: Steps) -> set[str]:
    """The steps that leave-one-out showed to hurt on top of the others."""
    hurting = (arm for arm, result in results.items() if result.verdict == "hurts")
    return {step for arm in hurting if arm.against != baseline for step in arm.tested}


def _combination(results: Mapping[Arm, Comparison], baseline: Steps) -> Arm | None:
    """Every step that helped, unless an arm has already tried just those against the baseline."""
    winners = _winners(results)
    # In leave-one-out, the arm with all steps counts only if they hide each other's absence.
    winners = [arm for arm in winners if arm.against != baseline] or winners
    steps = {step for arm in winners for step in arm.tested} - _harmful(results, baseline)
    together = arm_of(steps, baseline)
    if not steps or _pair(together) in map(_pair, results):
        return None
    return together.model_copy(update={"name": f"combined: {together.name}"})


def _baseline(
    systems: Mapping[str, Scores], runs: Mapping[str, Sequence[Path]], name: str
) -> Summary:
    return _scores(systems[name]) | {
        "sentences": read_json(runs[name][0])["sentences"],
        "seed_deviation": round(sqrt(pooled_seed_noise(list(systems.values())).variance), 2),
    }


def _scores(system: Scores) -> Summary:
    by_seed = system.by_seed.round(2).tolist()
    return {"chrf": round(float(system.by_seed.mean()), 2), "chrf_by_seed": by_seed}


def _row(
    arm: Arm,
    result: Comparison | None,
    systems: Mapping[str, Scores],
    surveyed: Summary,
    min_share: float,
) -> Summary:
    share = surveyed["shares"].get(arm.name)
    row = {"arm": arm.name, "steps": arm.steps, "against": arm.against, "share_changed": share}
    if result is None:
        blank = dict.fromkeys(("chrf", "chrf_by_seed", "gain", "low", "high", "detectable"))
        return row | blank | {"verdict": PASSED_OVER if share and share >= min_share else TOO_SMALL}
    figures = {
        name: value if name == "verdict" else round(value, 2)
        for name, value in asdict(result).items()
    }
    return row | _scores(systems[arm_name(arm.steps)]) | figures
