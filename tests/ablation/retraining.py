"""The retrain flow as far as its ablate stage, in the current folder. It prints the record."""

import json
import os
from pathlib import Path

from pocketmt.ablation import sample
from pocketmt.project.workspace import Workspace
from pocketmt.system.environment import set_library_defaults
from pocketmt_prefect.connection import connected


def as_far_as_ablate(workspace):
    from flows.run import recorded_run
    from flows.steps.ablation import ablate, clean_domain
    from flows.steps.validation import validate

    with recorded_run("retrain", workspace, None, {}) as run, run.project.running():
        data = validate(run, remember=True, for_training=True)
        cleaning = ablate(run, data.result)
        if data.domain:
            run.note(domain_rows=str(clean_domain(run, data, cleaning).path))
    return run.record


if __name__ == "__main__":
    set_library_defaults()
    sample.SURVEY_ROWS = int(os.environ.get("SURVEY_ROWS", sample.SURVEY_ROWS))
    with connected(Workspace(Path.cwd())):
        from flows.parameters import pipeline

        print(json.dumps(pipeline(as_far_as_ablate)(str(Path.cwd()))))
