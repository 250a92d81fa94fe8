"""The Great Expectations suites, as JSON that a user can edit.

`rows` checks a table of the usable rows. `totals` and `drift` each check one row of measures.
"""

import json
from pathlib import Path
from typing import Any

from pocketmt.errors import InputError
from pocketmt.quality.checks import CHECKS
from pocketmt.storage.files import require_format, write_json

FORMAT = 1
BLOCKING, WARNING = "critical", "warning"
MEAN = "expect_column_mean_to_be_between"

Suite = dict[str, Any]


def write_builtin_suites(folder: Path) -> None:
    """Write the suites that `folder` lacks. Those that are there may have been edited."""
    for name, suite in _builtin_suites().items():
        if not (folder / f"{name}.json").exists():
            write_json(folder / f"{name}.json", suite)


def load_suites(folder: str | None) -> dict[str, Suite]:
    """The built-in suites, each replaced by the file of its name in `folder`, if there is one."""
    suites = _builtin_suites()
    if folder is None:
        return suites
    files = sorted(Path(folder).expanduser().glob("*.json"))
    if not files:
        raise InputError(
            f"validation.suites names {folder}, which holds no suites. "
            "`pocketmt init` writes the built-in ones."
        )
    for file in files:
        if file.stem not in suites:
            names = ", ".join(f"{name}.json" for name in suites)
            raise InputError(f"{file} would never be run. Move its expectations to one of {names}.")
        suites[file.stem] = _read_suite(file)
    return suites


def _read_suite(file: Path) -> Suite:
    try:
        suite = json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON: {error}. Correct it, or delete it.") from error
    if not isinstance(suite, dict) or not isinstance(suite.get("expectations"), list):
        raise InputError(f'{file} has no list of "expectations". Correct it, or delete it.')
    require_format(file, suite.get("format_version", FORMAT), FORMAT)
    return suite


def _builtin_suites() -> dict[str, Suite]:
    suites = {"rows": _rows(), "totals": _totals(), "drift": _drift()}
    return {
        name: {"name": name, "format_version": FORMAT, "expectations": expectations}
        for name, expectations in suites.items()
    }


def _mean(column: str, severity: str, label: str, cure: str, **bounds: float) -> dict[str, Any]:
    return {
        "type": MEAN,
        "kwargs": {"column": column, **bounds},
        "severity": severity,
        "meta": {"label": label, "unit": "percent", "cure": cure},
    }


def _rows() -> list[dict[str, Any]]:
    expectations = []
    for name, check in CHECKS.items():
        label = f"{check.title}, as a share of the rows"
        expectations.append(_mean(name, WARNING, label, check.cure, max_value=check.warn_above))
        if check.is_fault:
            expectations.append(_mean(name, BLOCKING, label, check.cure, max_value=0.5))
    return expectations


def _totals() -> list[dict[str, Any]]:
    cure = "The report lists them by file and line; correct them, or leave them out of the export."
    empty = {
        "type": "expect_column_min_to_be_between",
        "kwargs": {"column": "usable", "min_value": 1},
        "severity": BLOCKING,
        "meta": {
            "label": "Usable rows in the corpus",
            "cure": "Check that the export is not empty, and that --columns names the right ones.",
        },
    }
    return [
        empty,
        _mean("unusable_share", WARNING, "Rows that are unusable", cure, max_value=0.05),
    ]


def _drift() -> list[dict[str, Any]]:
    size = "The size, against the last accepted corpus"
    partial = "Check that the export is complete."
    other = "Check that this is the corpus you meant; unrelated data belongs in another --project."
    expectations = [
        _mean("size_ratio", BLOCKING, size, partial, min_value=0.6),
        _mean("size_ratio", WARNING, size, partial, min_value=0.9),
        _mean("size_ratio", WARNING, size, other, max_value=3),
        _mean("removed_share", WARNING, "Accepted rows that are gone", other, max_value=0.2),
    ]
    for side in ("source", "target"):
        length = f"The mean {side} length, against the last accepted corpus"
        words = f"New words in the {side} text"
        expectations += [
            _mean(f"{side}_length_ratio", WARNING, length, other, min_value=0.8, max_value=1.25),
            _mean(f"{side}_new_word_share", WARNING, words, other, max_value=0.1),
        ]
    for name, check in CHECKS.items():
        label = f"{check.title}, as a rise since the last accepted corpus"
        expectations.append(_mean(f"{name}_rise", WARNING, label, check.cure, max_value=0.02))
    return expectations
