"""The ablate step: try cleaning steps on small models, or reuse the last findings."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from pydantic_core import to_jsonable_python

from flows.run import Run, log
from flows.steps.validation import Validated
from pocketmt.ablation.design import (
    Arm,
    Steps,
    arm_name,
    cleaning,
    cleanings_to_train,
    plan_arms,
    select_arms,
    shared_with_release,
)
from pocketmt.ablation.last_findings import CORPUS, LastFindings, Origin
from pocketmt.ablation.results import AblationResult, CleanedResult, ProxyResult
from pocketmt.ablation.sample import sample_size
from pocketmt.ablation.verdict import FINDINGS, FORMAT_VERSION
from pocketmt.cleaning.registry import rewrites_among
from pocketmt.quality.results import ValidationResult
from pocketmt.reports.ablation.wording import cleaning_sentence
from pocketmt.storage.files import read_versioned, value_digest
from tasks import ablation as tasks
from tasks.caching import Input, Job, R, Result, Stage
from tasks.execution.fan_out import run_independent

_SEEDS_IN_RETRAINING = 2
_REPORT_FILES = ("report.html", "arms.parquet", "dropped.parquet")


def ablate(run: Run, splits: Result[ValidationResult]) -> Result[AblationResult] | None:
    """Choose the cleaning and write its training set. Return None if there is none to try or force.

    The caller holds the project's lock, since the project stores the findings.
    """
    arms = configured_arms(run, full=False)
    if not arms and not run.settings.ablation.force:
        run.skip("ablate")
        run.note(ablation=None, ablation_report=None)
        return None
    with run.timed("ablate") as results:
        experiment = Experiment(run, splits, results)
        if not arms:
            return experiment.conclude(experiment.findings([], _SEEDS_IN_RETRAINING))
        return _reuse_or_run(experiment, arms)


def clean_domain(run: Run, data: Validated, cleaning: Result[AblationResult] | None) -> Input:
    """The domain's training rows, after the filters and repairs that were chosen."""
    assert data.domain, "the caller has checked that there is a domain"
    steps = _without_rewrites(cleaning.summary["chosen"] if cleaning else [])
    if not steps:
        return data.domain
    own_sets = [data.result["dev.parquet"], data.result["test.parquet"]]
    result = run.stage(
        tasks.clean_domain,
        rows=data.domain,
        held_out=[*own_sets, data.general_dev, data.general_test],
        steps=steps,
        language=run.settings.corpus.source,
    )
    dropped = run.folder / "ablation" / "dropped_domain.parquet"
    shutil.copyfile(result["dropped.parquet"].path, dropped)
    kept, lost = (f"{result.summary[name]:,}" for name in ("rows", "dropped"))
    log.info("Cleaning keeps %s of the domain's rows, and drops %s: see %s", kept, lost, dropped)
    return result["train.parquet"]


def configured_arms(run: Run, full: bool) -> list[Arm]:
    """Plan the arms from the run's settings; there are none if ablation is disabled."""
    settings, language = run.settings.ablation, run.settings.corpus.source
    return plan_arms(settings, language, full) if settings.enabled else []


def _without_rewrites(steps: Sequence[str]) -> Steps:
    """The tokenizer applies rewrites; the other steps change the rows."""
    return tuple(step for step in steps if step not in rewrites_among(steps))


def _reuse_or_run(experiment: "Experiment", arms: Sequence[Arm]) -> Result[AblationResult]:
    run, splits = experiment.run, experiment.splits
    last, now = LastFindings(run.project), experiment.origin(arms)
    then = last.origin() if run.settings.ablation.reuse else None
    if then and then["experiment"] == now["experiment"]:
        stored = Input.of(last.folder / FINDINGS)
        if then["data"] == now["data"]:
            return experiment.conclude(stored)
        corpora = {"then": Input.of(last.folder / CORPUS), "now": splits["memory"]}
        if not (reasons := experiment.run_task(tasks.drift, **corpora).summary["reasons"]):
            return experiment.conclude(stored, reused_from=then["date"])
        log.info("Testing cleaning again: since %s, %s.", then["date"], "; ".join(reasons))

    findings = experiment.findings(arms, _SEEDS_IN_RETRAINING)
    last.replace(now, findings.path, splits["memory"].path)
    return experiment.conclude(findings)


class Experiment:
    """Runs an ablation's tasks, and appends their results to `results`.

    It sees general text only, so that new domain pairs cannot change the general model.
    """

    def __init__(self, run: Run, splits: Result[ValidationResult], results: list[Result]) -> None:
        self.run, self.splits, self._results = run, splits, results
        self._settings, self._language = run.settings.ablation, run.settings.corpus.source
        self._shared_settings = shared_with_release(run.settings)
        self._cleaned: dict[tuple[Steps, str], Result[CleanedResult]] = {}
        prefix = "general_" if splits.summary["has_domain"] else ""
        self._train_rows = splits["train.parquet"]
        self._held_out = {name: splits[f"{prefix}{name}.parquet"] for name in ("dev", "test")}

    @cached_property
    def _sample(self) -> Input:
        """The rows that arms are measured on: all of a small corpus, or a sample of a large one."""
        general = [x for x in self.splits.summary["corpora"].values() if x["role"] == "corpus"]
        rows = sum(each["rows"] for each in general)
        characters = sum(max(x["source_characters"], x["target_characters"]) for x in general)
        size = sample_size(characters / rows, self._settings.proxy)
        if size >= rows:
            return self._train_rows
        log.info("Testing on a sample of %s of the %s rows.", f"{size:,}", f"{rows:,}")
        return self.run_task(tasks.sample, train=self._train_rows, rows=size)["train.parquet"]

    def run_task(self, stage: Stage[R], label: str = "", /, **arguments: object) -> Result[R]:
        """Run one cached task as part of the ablate stage."""
        result = self.run.job(stage, label or stage.name, **arguments).run()
        self._results.append(result)
        return result

    def origin(self, arms: Sequence[Arm]) -> Origin:
        """Digest everything that the findings depend on, except library versions."""
        settings = self._settings.model_dump(mode="json", exclude={"reuse"})
        code = [
            stage.code(arms=arms) for stage in (tasks.survey, tasks.cleaned, tasks.arm, tasks.judge)
        ]
        design = [
            [arm.name for arm in arms],
            settings,
            to_jsonable_python(self._shared_settings),
            code,
        ]
        data = [each.digest for each in (self._train_rows, *self._held_out.values())]
        date = f"{datetime.now(UTC):%Y-%m-%d}"
        return {"experiment": value_digest(design), "data": value_digest(data), "date": date}

    def findings(self, arms: Sequence[Arm], default_seeds: int) -> Input:
        """Survey, train and judge the arms. Return findings.json."""
        settings, train = self._settings, self._sample if arms else self._train_rows
        seeds, baseline = settings.seeds or default_seeds, cleaning(settings.force)
        survey = self.run_task(tasks.survey, train=train, arms=arms, language=self._language)
        shares = survey.summary["shares"]
        trained = select_arms(arms, shares, settings.min_share, settings.candidates)
        if trained:
            message = "Training a baseline and %d of %d arms, with %d seeds each."
            log.info(message, len(trained), len(arms), seeds)
        runs = self._train(cleanings_to_train(trained, baseline), seeds)
        design = {"arms": arms, "trained": trained, "forced": baseline}
        evidence = {"survey": survey["survey.json"], "min_share": settings.min_share}
        judged = self.run_task(tasks.judge, **design, **evidence, runs=runs)
        if together := judged.summary["untested"]:
            runs |= self._train([tuple(together)], seeds)
            judged = self.run_task(
                tasks.judge, "judge the combination", **design, **evidence, runs=runs
            )
        return judged[FINDINGS]

    def conclude(self, findings: Input, reused_from: str | None = None) -> Result[AblationResult]:
        """Apply the chosen cleaning, and add the report to the run."""
        chosen = read_versioned(findings.path, FORMAT_VERSION)["chosen"]
        result = self.run_task(
            tasks.ablate,
            findings=findings,
            cleaned=self._clean(chosen, self._train_rows)[""],
            proxy=self._settings.proxy,
            reused_from=reused_from,
        )
        folder = self.run.folder / "ablation"
        folder.mkdir()
        for name in _REPORT_FILES:
            shutil.copyfile(result.folder / name, folder / name)
        self.run.note(ablation=result.summary, ablation_report=str(folder / "report.html"))
        self.run.show("ablation", (result.folder / "dashboard.md").read_text("utf-8"))
        log.info("%s", cleaning_sentence(result.summary))
        return result

    def _clean(self, steps: Sequence[str], rows: Input) -> Result[CleanedResult]:
        own = _without_rewrites(steps)
        if (own, rows.digest) not in self._cleaned:
            arguments = {"train": rows, **self._held_out, "steps": own, "language": self._language}
            label = f"clean {arm_name(own)}"
            self._cleaned[own, rows.digest] = self.run_task(tasks.cleaned, label, **arguments)
        return self._cleaned[own, rows.digest]

    def _train(self, cleanings: Sequence[Steps], seeds: int) -> dict[str, list[Input]]:
        wanted = [(steps, seed) for steps in cleanings for seed in range(1, seeds + 1)]
        results = run_independent([self._job(*each) for each in wanted], self.run.settings.cluster)
        self._results += results
        runs: dict[str, list[Input]] = {}
        for (steps, _), result in zip(wanted, results, strict=True):
            runs.setdefault(arm_name(steps), []).append(result["scores.json"])
        return runs

    def _job(self, steps: Steps, seed: int) -> Job[ProxyResult]:
        text = self._clean(steps, self._sample)
        return self.run.job(
            tasks.arm,
            f"arm {arm_name(steps)}, seed {seed}",
            train=text["train.parquet"],
            dev=text["dev.parquet"],
            rewrites=rewrites_among(steps),
            proxy=self._settings.proxy,
            seed=seed,
            **self._shared_settings,
        )
