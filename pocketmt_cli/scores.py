"""Printing a model's scores beside its baselines, for `run` and `releases show`."""

from collections.abc import Sequence

from pocketmt.evaluation.results import ComparedSet
from pocketmt.reports.run.scoreboard import baselines_table, scope_sentence
from pocketmt_cli.console import out, print_table


def print_scoreboard(scoreboard: Sequence[ComparedSet]) -> None:
    """Print a table for each set. Releases of earlier versions of pocketmt have none."""
    if scoreboard:
        out.print(f"\n{scope_sentence(scoreboard)}")
    for each in scoreboard:
        print_table(baselines_table(each))
