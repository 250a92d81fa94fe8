"""The data-quality flow: check a corpus, and train nothing."""

from contextlib import nullcontext

from flows import parameters
from flows.run import recorded_run
from flows.settings import given
from flows.steps.base import find_base
from flows.steps.validation import validate
from pocketmt.reports.run.record import RunRecord


@parameters.pipeline
def data_quality(
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    corpus: parameters.CorpusParameter = None,
    project: parameters.ProjectParameter = None,
    accept: parameters.AcceptParameter = False,
    settings: parameters.SettingsParameter = None,
    domain: parameters.DomainParameter = None,
) -> RunRecord:
    """Check a corpus and write its quality report. Only `accept` changes the project."""
    overrides = (settings or {}) | given(
        corpus__paths=corpus, corpus__domain=domain, project=project
    )
    with (
        recorded_run("data-quality", workspace, config, overrides) as run,
        run.project.running() if accept else nullcontext(),
    ):
        find_base(run)  # It decides which rows are held out.
        validate(run, accept=accept, remember=accept)
    return run.record
