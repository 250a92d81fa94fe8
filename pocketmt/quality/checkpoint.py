"""Running the suites in a Great Expectations checkpoint, and describing what failed."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations as gx
import lxml.html
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from pocketmt.errors import InputError
from pocketmt.quality.suites import BLOCKING, Suite
from pocketmt.storage.files import write_json

# Data Docs print sample values unescaped, so none are asked for.
_RESULT_FORMAT = {"result_format": "BASIC", "partial_unexpected_count": 0}
_OFFLINE_HEAD = """<head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem }
td, th { padding: .3rem .8rem; text-align: left; border-bottom: 1px solid #ddd }
i.text-success::before { content: "✓ "; color: #1c7549 }
i.text-danger::before { content: "✗ "; color: #b3261e }
button, footer, .mb-2:has(input) { display: none }</style></head>"""


@dataclass(frozen=True)
class Failure:
    """A failed expectation: what was found, and how to fix it (`cure`)."""

    suite: str
    column: str | None
    blocking: bool
    finding: str
    cure: str


def run_checkpoint(
    suites: dict[str, Suite], tables: dict[str, pd.DataFrame], out: Path
) -> list[Failure]:
    """Check each table with the suite of its name. Write expectations.json and data_docs/."""
    context = _context(out / "data_docs")
    frames = context.data_sources.add_pandas("corpus")
    built = {name: _build_suite(name, suite) for name, suite in suites.items()}
    results = {}
    for name, table in tables.items():
        batch = frames.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        suite = context.suites.add(built[name])
        validation = gx.ValidationDefinition(name=name, data=batch, suite=suite)
        checkpoint = gx.Checkpoint(
            name=name,
            validation_definitions=[context.validation_definitions.add(validation)],
            result_format=_RESULT_FORMAT,
        )
        run = context.checkpoints.add(checkpoint).run(batch_parameters={"dataframe": table})
        (result,) = run.run_results.values()
        results[name] = result.to_json_dict()
    write_json(out / "expectations.json", results)
    context.build_data_docs()
    _strip_remote_assets(out / "data_docs")

    failures = [
        _failure(name, outcome)
        for name, result in results.items()
        for outcome in result["results"]
        if not outcome["success"]
    ]
    # A measure that blocks also fails its warning level; report it once.
    blocked = {(failure.suite, failure.column) for failure in failures if failure.blocking}
    return [f for f in failures if f.blocking or (f.suite, f.column) not in blocked]


def _context(docs: Path) -> Any:
    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {
            "class_name": "TupleFilesystemStoreBackend",
            "base_directory": str(docs.resolve()),
        },
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        data_docs_sites={"site": site},
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def _build_suite(name: str, suite: Suite) -> Any:
    built = gx.ExpectationSuite(name=name)
    for number, entry in enumerate(suite["expectations"], 1):
        try:
            expectation = ExpectationConfiguration(**entry).to_domain_obj()
        except (GreatExpectationsError, TypeError, ValueError) as error:
            raise InputError(
                f"Expectation {number} of {name}.json is not valid: "
                f"{' '.join(str(error).split())}. Correct it, or remove it."
            ) from error
        built.add_expectation(expectation)
    return built


def _failure(suite: str, outcome: dict[str, Any]) -> Failure:
    config, result = outcome["expectation_config"], outcome["result"]
    kwargs, meta = config["kwargs"], config.get("meta") or {}
    column = kwargs.get("column")
    label = (
        meta.get("label") or config.get("description") or f"{config['type']} on {column or suite}"
    )
    for problem in outcome["exception_info"].values():
        if isinstance(problem, dict) and problem.get("raised_exception"):
            raise InputError(
                f'"{label}" in {suite}.json could not be run: {problem["exception_message"]} '
                "Correct it, or remove it."
            )

    def format_value(value: Any) -> str:
        return f"{round(100 * value, 2):,g}%" if meta.get("unit") == "percent" else f"{value:,.6g}"

    observed = result.get("observed_value")
    if "unexpected_count" in result:
        finding = f"{result['unexpected_count']:,} of {result['element_count']:,} rows fail"
    elif isinstance(observed, int | float):
        limits = [
            f"{words} {format_value(kwargs[bound])}"
            for bound, words in (("min_value", "at least"), ("max_value", "at most"))
            if isinstance(kwargs.get(bound), int | float)
        ]
        finding = format_value(observed) + (f" (expected {' and '.join(limits)})" if limits else "")
    else:
        finding = "not met"
    cure = meta.get("cure") or f"Correct the data, or change the expectation in {suite}.json."
    return Failure(suite, column, config["severity"] == BLOCKING, f"{label}: {finding}.", cure)


def _strip_remote_assets(docs: Path) -> None:
    """Remove the scripts, styles and logo that Data Docs would fetch from other hosts."""
    shutil.rmtree(docs / "static")
    for path in docs.rglob("*.html"):
        page = lxml.html.document_fromstring(path.read_text("utf-8"))
        for element in page.xpath("//script | //link | //img | //meta | //style"):
            element.drop_tree()
        page.head[:0] = list(lxml.html.document_fromstring(_OFFLINE_HEAD).head)
        path.write_bytes(lxml.html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))
