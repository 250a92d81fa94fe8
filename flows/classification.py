"""The flow that tests cleaning steps on labelled text."""

import shutil
from pathlib import Path

from flows import parameters
from flows.run import unconfigured_run
from pocketmt.classification.results import LabelledResult
from pocketmt.config.data import CorpusSettings
from pocketmt.config.settings import Settings
from pocketmt.reports.classification.report import labelled_markdown, write_labelled_report
from pocketmt.reports.run.record import RunRecord
from tasks.caching import Input
from tasks.classification import classify, read_labelled


@parameters.pipeline
def labelled_ablation(
    workspace: str,
    project: str,
    file: Path,
    columns: tuple[str, str],
    language: str | None,
    reading: CorpusSettings,
    arms: list[list[str]] | None,
    vectors: Path | None,
) -> RunRecord:
    """Test cleaning steps with classifiers. It releases nothing, and changes no project."""
    with unconfigured_run("labelled", workspace) as run:
        run.configure(Settings(project=project))
        table = run.stage(
            read_labelled,
            file=Input.of(file),
            name=str(file),
            columns=columns,
            language=language,
            settings=reading,
        )
        tested = run.stage(
            classify,
            labelled=table["labelled.parquet"],
            language=table.summary["language"],
            arms=arms,
            vectors=Input.of(vectors) if vectors else None,
        )
        summary: LabelledResult = {**table.summary, **tested.summary}
        for kept in (
            table["set_aside.parquet"],
            tested["results.parquet"],
            tested["telling_words.parquet"],
        ):
            shutil.copy(kept.path, run.folder)
        write_labelled_report(summary, run.folder / "report.html")
        run.note(labelled=summary, report=str(run.folder / "report.html"))
        run.show("labelled ablation", labelled_markdown(summary))
    return run.record
