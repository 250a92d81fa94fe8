"""The ablate step: try cleaning steps on small models, or reuse the last findings."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic_core import to_jsonable_python

from flows.run import Run, log
from pocketmt.ablation.design import (
    Arm,
    Steps,
    arm_name,
    cleaning,
    cleanings_of,
    planned_arms,
    shared_with_release,
    worth_training,
)
from pocketmt.ablation.last_findings import CORPUS, LastFindings
from pocketmt.ablation.verdict import FINDINGS, FORMAT_VERSION
from pocketmt.cleaning.registry import rewrites_among
from pocketmt.reports.ablation.wording import cleaning_sentence
from pocketmt.storage.files import Summary, read_versioned, value_digest
from tasks import ablation as tasks
from tasks.caching import Input, Job, Result, Stage
from tasks.execution.fan_out import run_independent

_SEEDS_IN_RETRAINING = 2
_FOR_READERS = ("report.html", "arms.parquet", "dropped.parquet")


def ablate(run: Run, splits: Result) -> Result | None:
    """The chosen cleaning and its training set, or nothing if there is none to try or force.

    The caller holds the project's lock, since the project remembers the findings.
    """
    arms = arms_of(run, full=False)
    if not arms and not run.settings.ablation.force:
        run.skip("ablate")
        run.note(ablation=None, ablation_report=None)
        return None
    with run.timed("ablate") as results:
        experiment = Experiment(run, splits, results)
        if not arms:
            return experiment.conclude(experiment.findings([], _SEEDS_IN_RETRAINING))
        return _remembered_or_new(experiment, arms)


def arms_of(run: Run, full: bool) -> list[Arm]:
    settings, language = run.settings.ablation, run.settings.corpus.source
    return planned_arms(settings, language, full) if settings.enabled else []


def _remembered_or_new(experiment: "Experiment", arms: Sequence[Arm]) -> Result:
    run, splits = experiment.run, experiment.splits
    last, now = LastFindings(run.project), experiment.origin(arms)
    then = last.origin() if run.settings.ablation.reuse else None
    if then and then["experiment"] == now["experiment"]:
        remembered = Input.of(last.folder / FINDINGS)
        if then["data"] == now["data"]:
            return experiment.conclude(remembered)
        corpora = {"then": Input.of(last.folder / CORPUS), "now": splits["memory"]}
        if not (reasons := experiment.do(tasks.drift, **corpora).summary["reasons"]):
            return experiment.conclude(remembered, reused_from=then["date"])
        log.info("Cleaning is tested again: since %s, %s.", then["date"], "; ".join(reasons))

    findings = experiment.findings(arms, _SEEDS_IN_RETRAINING)
    last.replace(now, findings.path, splits["memory"].path)
    return experiment.conclude(findings)


class Experiment:
    """Runs the experiment's tasks, and lists them in `results`."""

    def __init__(self, run: Run, splits: Result, results: list[Result]) -> None:
        self.run, self.splits, self._results = run, splits, results
        self._settings, self._language = run.settings.ablation, run.settings.corpus.source
        self._as_released = shared_with_release(run.settings)
        self._cleaned: dict[Steps, Result] = {}

    def do(self, stage: Stage, label: str = "", /, **arguments: object) -> Result:
        self._results.append(self.run.job(stage, label or stage.name, **arguments).run())
        return self._results[-1]

    def origin(self, arms: Sequence[Arm]) -> Summary:
        """What findings depend on, but for the versions of libraries."""
        settings = self._settings.model_dump(mode="json", exclude={"reuse"})
        code = [stage.code() for stage in (tasks.cleaned, tasks.arm, tasks.judge)]
        design = [[arm.name for arm in arms], settings, to_jsonable_python(self._as_released), code]
        data = [self.splits[f"{name}.parquet"].digest for name in ("train", "dev", "test")]
        date = f"{datetime.now(UTC):%Y-%m-%d}"
        return {"experiment": value_digest(design), "data": value_digest(data), "date": date}

    def findings(self, arms: Sequence[Arm], default_seeds: int) -> Input:
        settings, train = self._settings, self.splits["train.parquet"]
        seeds, baseline = settings.seeds or default_seeds, cleaning(settings.force)
        survey = self.do(tasks.survey, train=train, arms=arms, language=self._language)
        shares = survey.summary["shares"]
        trained = worth_training(arms, shares, settings.min_share, settings.candidates)
        log.info("%d of %d arms are trained, with %d seeds each.", len(trained), len(arms), seeds)
        runs = self._train(cleanings_of(trained, baseline), seeds)
        design = {"arms": arms, "trained": trained, "forced": baseline}
        evidence = {"survey": survey["survey.json"], "min_share": settings.min_share}
        judged = self.do(tasks.judge, **design, **evidence, runs=runs)
        if together := judged.summary["untested"]:
            runs |= self._train([tuple(together)], seeds)
            judged = self.do(tasks.judge, "judge the combination", **design, **evidence, runs=runs)
        return judged[FINDINGS]

    def conclude(self, findings: Input, reused_from: str | None = None) -> Result:
        chosen = read_versioned(findings.path, FORMAT_VERSION)["chosen"]
        result = self.do(
            tasks.ablate,
            findings=findings,
            cleaned=self._clean(chosen)[""],
            proxy=self._settings.proxy,
            reused_from=reused_from,
        )
        folder = self.run.folder / "ablation"
        folder.mkdir()
        for name in _FOR_READERS:
            shutil.copyfile(result.folder / name, folder / name)
        self.run.note(ablation=result.summary, ablation_report=str(folder / "report.html"))
        self.run.show("ablation", (result.folder / "dashboard.md").read_text("utf-8"))
        log.info("%s", cleaning_sentence(result.summary))
        return result

    def _clean(self, steps: Sequence[str]) -> Result:
        own = tuple(step for step in steps if step not in rewrites_among(steps))
        if own not in self._cleaned:
            sets = {name: self.splits[f"{name}.parquet"] for name in ("train", "dev", "test")}
            self._cleaned[own] = self.do(
                tasks.cleaned, f"clean {arm_name(own)}", **sets, steps=own, language=self._language
            )
        return self._cleaned[own]

    def _train(self, cleanings: Sequence[Steps], seeds: int) -> dict[str, list[Input]]:
        wanted = [(steps, seed) for steps in cleanings for seed in range(1, seeds + 1)]
        results = run_independent([self._job(*each) for each in wanted], self.run.settings.cluster)
        self._results += results
        runs: dict[str, list[Input]] = {}
        for (steps, _), result in zip(wanted, results, strict=True):
            runs.setdefault(arm_name(steps), []).append(result["scores.json"])
        return runs

    def _job(self, steps: Steps, seed: int) -> Job:
        text = self._clean(steps)
        return self.run.job(
            tasks.arm,
            f"arm {arm_name(steps)}, seed {seed}",
            train=text["train.parquet"],
            dev=text["dev.parquet"],
            rewrites=rewrites_among(steps),
            proxy=self._settings.proxy,
            seed=seed,
            **self._as_released,
        )
