"""The ablation flow, and the ablate stage that retraining shares with it."""

from flows import parameters
from flows.data_quality import validated
from flows.run import Run, log, recorded_run
from flows.settings import given
from pocketmt.ablation.verdict import BASELINE
from pocketmt.errors import InputError
from pocketmt.reports import wording
from pocketmt.reports.run import ablation_markdown
from pocketmt.store import Summary
from tasks.ablation import ablate, arm
from tasks.caching import Result
from tasks.fan_out import run_independent


@parameters.pipeline
def ablation(
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    corpus: parameters.CorpusParameter = None,
    preset: parameters.PresetParameter = None,
    project: parameters.ProjectParameter = None,
    settings: parameters.SettingsParameter = None,
) -> Summary:
    """Test cleaning steps against no cleaning. It releases nothing, and changes no project."""
    overrides = (settings or {}) | given(corpus__paths=corpus, preset=preset, project=project)
    with recorded_run("ablation", workspace, config, overrides | {"ablation.enabled": True}) as run:
        if not _steps_to_try(run):
            raise InputError("ablation.steps names no step that is not already forced.")
        ablated(run, validated(run, for_training=True).result)
    return run.record


def ablated(run: Run, splits: Result) -> Result | None:
    """The chosen cleaning and its training set, or nothing if there is none to try or force."""
    settings, corpus, steps = run.settings.ablation, run.settings.corpus, _steps_to_try(run)
    if not steps and not settings.force:
        run.skip("ablate")
        run.note(ablation=None)
        return None

    arms = {BASELINE: [], **{step: [step] for step in steps}} if steps else {}
    with run.timed("ablate") as results:
        jobs = [
            run.job(
                arm,
                f"arm {name}",
                train=splits["train.parquet"],
                dev=splits["dev.parquet"],
                steps=[*settings.force, *own_steps],
                proxy=settings.proxy,
                max_length=run.settings.text.max_length,
                languages=(corpus.source, corpus.target),
            )
            for name, own_steps in arms.items()
        ]
        results += run_independent(jobs, run.settings.cluster)
        choice = run.job(
            ablate,
            "ablate",
            train=splits["train.parquet"],
            arms={name: each["dev.parquet"] for name, each in zip(arms, results, strict=True)},
            forced=settings.force,
            min_gain=settings.min_gain,
            language=corpus.source,
        ).run()
        results.append(choice)
        log.info("%s", wording.cleaning_sentence(choice.summary))
    run.note(ablation=choice.summary)
    run.show("ablation", ablation_markdown(choice.summary))
    return choice


def _steps_to_try(run: Run) -> list[str]:
    settings = run.settings.ablation
    untested = [step for step in dict.fromkeys(settings.steps) if step not in settings.force]
    return untested if settings.enabled else []
