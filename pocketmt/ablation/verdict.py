"""An experiment's findings: each arm's verdict, and the cleaning that the evidence supports."""

from collections.abc import Mapping, Sequence
from math import sqrt
from pathlib import Path

import numpy as np

from pocketmt.ablation.design import Arm, Steps, arm_name, arm_of, cleaning
from pocketmt.ablation.results import ArmResult, BaselineResult, Findings, JudgeResult
from pocketmt.cleaning.registry import RELEASABLE
from pocketmt.evaluation.significance import Comparison, SeedScores, compare, pooled_seed_noise
from pocketmt.storage.files import read_json, write_json

FORMAT_VERSION = 1
FINDINGS = "findings.json"
TOO_SMALL = "changes too little"
NOT_TRIED = "not tried"


def judge_arms(
    survey: Path,
    arms: Sequence[Arm],
    trained: Sequence[Arm],
    runs: Mapping[str, Sequence[Path]],
    forced: Sequence[str],
    min_share: float,
    out: Path,
) -> JudgeResult:
    """Test each trained arm for significance, choose the cleaning, and write findings.json.

    `runs` maps each cleaning's `arm_name` to its scores.json files, one for each seed. If the
    result names an `untested` combination, train that too and call this again.
    """
    surveyed, baseline = read_json(survey), cleaning(forced)
    systems = {name: read_scores(files) for name, files in runs.items()}
    results = _compare_arms(trained, systems)

    untested = None
    if combination := _combination(results, baseline):
        if _pair(combination)[0] in systems:
            # Earlier verdicts stay as they are; only this one is corrected for the extra arm.
            results[combination] = _compare_arms([*trained, combination], systems)[combination]
            arms = [*arms, combination]
        else:
            untested = list(combination.steps)

    harmful = _harmful(results, baseline)
    winners = [
        arm for arm in _winners(results) if arm.against == baseline and not harmful & {*arm.steps}
    ]
    chosen = max(winners, key=lambda arm: results[arm].gain).steps if winners else baseline
    findings: Findings = {
        "format_version": FORMAT_VERSION,
        "forced": list(baseline),
        "chosen": list(chosen),
        "baseline": _baseline(systems, runs, arm_name(baseline)) if systems else None,
        "arms": [
            _row(arm, results.get(arm), systems, surveyed["shares"], min_share) for arm in arms
        ],
        "effects": surveyed["effects"],
    }
    write_json(out / FINDINGS, findings)
    return {"chosen": list(chosen), "untested": untested}


def read_scores(files: Sequence[Path]) -> SeedScores:
    """Load one cleaning's scores from its scores.json files, one for each seed."""
    seeds = list(map(read_json, files))
    return SeedScores(*(np.array([seed[key] for seed in seeds]) for key in ("chrf", "resampled")))


def _pair(arm: Arm) -> tuple[str, str]:
    return arm_name(arm.steps), arm_name(arm.against)


def _compare_arms(arms: Sequence[Arm], systems: Mapping[str, SeedScores]) -> dict[Arm, Comparison]:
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
    """Combine the steps that helped into a new arm, unless that arm was already trained."""
    winners = _winners(results)
    # In leave-one-out, the arm with all steps counts only if they hide each other's absence.
    winners = [arm for arm in winners if arm.against != baseline] or winners
    steps = {step for arm in winners for step in arm.tested} - _harmful(results, baseline)
    together = arm_of(steps, baseline)
    if not steps or _pair(together) in map(_pair, results):
        return None
    return together.model_copy(update={"name": f"combined: {together.name}"})


def _baseline(
    systems: Mapping[str, SeedScores], runs: Mapping[str, Sequence[Path]], name: str
) -> BaselineResult:
    chrf, by_seed = _round_scores(systems[name])
    return {
        "chrf": chrf,
        "chrf_by_seed": by_seed,
        "sentences": read_json(runs[name][0])["sentences"],
        "seed_deviation": round(sqrt(pooled_seed_noise(list(systems.values())).variance), 2),
    }


def _round_scores(system: SeedScores) -> tuple[float, list[float]]:
    return round(float(system.by_seed.mean()), 2), system.by_seed.round(2).tolist()


def _row(
    arm: Arm,
    result: Comparison | None,
    systems: Mapping[str, SeedScores],
    shares: Mapping[str, float],
    min_share: float,
) -> ArmResult:
    share = shares.get(arm.name)
    row: ArmResult = {
        "arm": arm.name,
        "steps": list(arm.steps),
        "against": list(arm.against),
        "share_changed": share,
        "chrf": None,
        "chrf_by_seed": None,
        "gain": None,
        "low": None,
        "high": None,
        "detectable": None,
        "verdict": NOT_TRIED if share and share >= min_share else TOO_SMALL,
    }
    if result:
        row["chrf"], row["chrf_by_seed"] = _round_scores(systems[arm_name(arm.steps)])
        row["gain"], row["detectable"] = round(result.gain, 2), round(result.detectable, 2)
        row["low"], row["high"] = round(result.low, 2), round(result.high, 2)
        row["verdict"] = result.verdict
    return row
