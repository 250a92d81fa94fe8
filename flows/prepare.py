"""The prepare flow: the stages before training, whose results go to another machine."""

from flows import parameters
from flows.run import recorded_run
from flows.steps.ablation import ablate
from flows.steps.candidate import check_releasable
from flows.steps.training import files_of, plan_of, training_inputs
from flows.steps.validation import validate
from pocketmt.release.registry import Registry
from pocketmt.storage.files import Summary
from pocketmt.training.handover import write_plan


@parameters.pipeline
def prepare(
    folder: str,
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    settings: parameters.SettingsParameter = None,
) -> Summary:
    """Write all that training needs into a folder. `retrain` takes the weights back."""
    with recorded_run("prepare", workspace, config, settings or {}) as run, run.project.running():
        destination, registry = run.workspace.root / folder, Registry(run.project)
        check_releasable(run, registry)
        splits = validate(run, remember=True, for_training=True).result
        files = files_of(training_inputs(run, registry, splits, ablate(run, splits)))
        write_plan(destination, plan_of(run.settings, files), files)
        run.note(prepared=str(destination))
    return run.record
