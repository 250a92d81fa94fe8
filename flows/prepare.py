"""The prepare flow: the stages before training, whose results go to another machine."""

from flows import parameters
from flows.run import recorded_run
from flows.steps.ablation import ablate
from flows.steps.base import find_base
from flows.steps.candidate import check_releasable
from flows.steps.training import check_mix, handover_files, make_plan, training_inputs
from flows.steps.validation import validate
from pocketmt.errors import InputError
from pocketmt.release.registry import Registry
from pocketmt.reports.run.record import RunRecord
from pocketmt.training.handover import write_plan


@parameters.pipeline
def prepare(
    folder: str,
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    settings: parameters.SettingsParameter = None,
) -> RunRecord:
    """Write a folder to train from on another machine. Then give it to `retrain` as `weights`."""
    with recorded_run("prepare", workspace, config, settings or {}) as run, run.project.running():
        destination, registry = run.workspace.root / folder, Registry(run.project)
        check_releasable(run, registry)
        base = find_base(run)
        if base and run.settings.corpus.domain:
            raise InputError(
                "With --base and --domain only adapting trains, and that runs here. To fine-tune "
                "on another machine, give the domain's pairs as a --corpus."
            )
        data = validate(run, remember=True, for_training=True)
        check_mix(run)
        with run.training_turn():
            cleaning = ablate(run, data.result)
        files = handover_files(training_inputs(run, registry, data, cleaning, base))
        write_plan(destination, make_plan(run, files), files)
        run.note(prepared=str(destination))
    return run.record
