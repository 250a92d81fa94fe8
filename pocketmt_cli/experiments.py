"""`ablate` and `compare`: the commands that train in order to compare, and release nothing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt.reports.ablation import wording
from pocketmt.reports.comparison import ranking_sentence, ranking_tables
from pocketmt.system.paths import user_path
from pocketmt_cli import options
from pocketmt_cli.classification import (
    LabelColumnOption,
    LabelledOption,
    TextColumnOption,
    ablate_labelled,
)
from pocketmt_cli.console import JsonOption, WorkspaceOption, out, print_json, print_table
from pocketmt_cli.options import (
    ConfigOption,
    CorpusOption,
    DevOption,
    NewProjectOption,
    PresetOption,
    SetOption,
    TestOption,
    flow_arguments,
)

if TYPE_CHECKING:
    from pocketmt.reports.run.record import RunRecord


def ablate(
    context: typer.Context,
    config: ConfigOption = None,
    preset: PresetOption = None,
    corpus: CorpusOption = None,
    domain: options.DomainOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    assignments: SetOption = None,
    project: NewProjectOption = None,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    columns: options.ColumnsOption = None,
    format: options.FormatOption = None,
    encoding: options.EncodingOption = None,
    delimiter: options.DelimiterOption = None,
    quoting: options.QuotingOption = None,
    sheet: options.SheetOption = None,
    keep_unapproved: options.KeepUnapprovedOption = None,
    labelled: LabelledOption = None,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test cleaning steps against no cleaning: all of them, or those of `ablation.steps`."""
    if labelled or text_column or label_column:
        ablate_labelled(context, locals())
        return
    with flow_arguments(context, locals()) as arguments:
        from flows.ablation import ablation

        record: RunRecord = ablation(**arguments)
    if as_json:
        print_json(record)
        return
    found = record["ablation"]
    assert found, "this flow never skips the ablation"
    if found["baseline"]:
        print_table(wording.ablation_table(found))
    for sentence in (*wording.untried_sentences(found), wording.cleaning_sentence(found)):
        out.print(sentence)
    if found["chosen"] != found["forced"]:
        out.print(f"To train with that: --set ablation.force={','.join(found['chosen'])}")
    out.print(f"Report: {record['ablation_report']}")


def compare(
    context: typer.Context,
    configs: Annotated[
        list[Path],
        typer.Argument(metavar="CONFIG...", help="Config files. The flags apply to them all."),
    ],
    preset: PresetOption = None,
    corpus: CorpusOption = None,
    domain: options.DomainOption = None,
    dev: DevOption = None,
    test: TestOption = None,
    assignments: SetOption = None,
    project: NewProjectOption = None,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    columns: options.ColumnsOption = None,
    format: options.FormatOption = None,
    encoding: options.EncodingOption = None,
    delimiter: options.DelimiterOption = None,
    quoting: options.QuotingOption = None,
    sheet: options.SheetOption = None,
    keep_unapproved: options.KeepUnapprovedOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train several configs on one corpus, and tabulate their quality, size and speed."""
    with flow_arguments(context, locals() | {"config": configs[0]}) as arguments:
        from flows.compare import compare

        files = [str(user_path(config).resolve()) for config in configs]
        record: RunRecord = compare(files, arguments["workspace"], settings=arguments["settings"])
    if as_json:
        print_json(record)
    else:
        for table in ranking_tables(record["comparison"]):
            print_table(table)
        out.print(ranking_sentence(record["comparison"]))
        out.print(f"Table: {record['table']}")
