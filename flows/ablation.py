"""The ablation flow: test cleaning steps, and release nothing."""

from flows import parameters
from flows.run import recorded_run
from flows.settings import given
from flows.steps.ablation import Experiment, configured_arms
from flows.steps.base import find_base
from flows.steps.validation import validate
from pocketmt.errors import InputError
from pocketmt.reports.run.record import RunRecord

_SEEDS = 3


@parameters.pipeline
def ablation(
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    corpus: parameters.CorpusParameter = None,
    preset: parameters.PresetParameter = None,
    project: parameters.ProjectParameter = None,
    settings: parameters.SettingsParameter = None,
    domain: parameters.DomainParameter = None,
) -> RunRecord:
    """Test cleaning steps against no cleaning. It releases nothing, and changes no project."""
    overrides = (settings or {}) | given(
        corpus__paths=corpus, corpus__domain=domain, preset=preset, project=project
    )
    with recorded_run("ablation", workspace, config, overrides | {"ablation.enabled": True}) as run:
        find_base(run)  # It decides which rows are held out.
        if not (arms := configured_arms(run, full=True)):
            raise InputError(
                "ablation.steps and ablation.arms name no step that is not already forced. "
                "Name one, or leave both out to try every step."
            )
        splits = validate(run, for_training=True).result
        with run.training_turn(), run.timed("ablate") as results:
            experiment = Experiment(run, splits, results)
            experiment.conclude(experiment.findings(arms, _SEEDS))
        run.note(report=str(run.record["ablation_report"]))
    return run.record
