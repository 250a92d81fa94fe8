"""Running the suites in a Great Expectations checkpoint, and describing what failed."""

from __future__ import annotations

import math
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
from pocketmt.quality.suites import BLOCKING, MEAN, Suite
from pocketmt.storage.files import write_json

# Data Docs print sample values unescaped, so none are asked for.
_RESULT_FORMAT = {"result_format": "BASIC", "partial_unexpected_count": 0}
_MAX_CORPORA_NAMED = 12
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


@dataclass(frozen=True)
class Outcome:
    """An expectation, and its result on all corpora together."""

    suite: str
    config: dict[str, Any]
    passed: bool
    result: dict[str, Any]

    @property
    def column(self) -> str | None:
        """The column that it is about, if there is one."""
        return self.config["kwargs"].get("column")

    @property
    def blocking(self) -> bool:
        """Whether a failure blocks the run."""
        return self.config["severity"] == BLOCKING

    @property
    def label(self) -> str:
        """What a message calls it."""
        default = f"{self.config['type']} on {self.column or self.suite}"
        return self._meta("label") or self.config.get("description") or default

    def rejects_mean(self, mean: float) -> bool:
        """Whether it is a plain bound on its column's mean, which `mean` is outside."""
        kwargs, bounds = self.config["kwargs"], self._bounds()
        if self.config["type"] != MEAN or kwargs.get("row_condition"):
            return False
        low, high = bounds.get("at least", -math.inf), bounds.get("at most", math.inf)
        too_low = mean <= low if kwargs.get("strict_min") else mean < low
        return too_low or (mean >= high if kwargs.get("strict_max") else mean > high)

    def failure(self) -> Failure:
        """Describe how it failed."""
        observed = self.result.get("observed_value")
        if "unexpected_count" in self.result:
            count, total = self.result["unexpected_count"], self.result["element_count"]
            return self._failure(f"{count:,} of {total:,} rows fail")
        if isinstance(observed, int | float):
            return self._failure(self._format(observed) + self._expected())
        return self._failure("not met")

    def failure_in(self, means: dict[str, float]) -> Failure:
        """Describe its failure in these corpora, given the mean of each."""
        found = [f"{self._format(mean)} in {name}" for name, mean in means.items()]
        if len(found) > _MAX_CORPORA_NAMED:
            found[_MAX_CORPORA_NAMED:] = [f"and so in {len(found) - _MAX_CORPORA_NAMED} more"]
        return self._failure("; ".join(found) + self._expected())

    def _failure(self, found: str) -> Failure:
        default = f"Correct the data, or change the expectation in {self.suite}.json."
        cure = self._meta("cure") or default
        return Failure(self.suite, self.column, self.blocking, f"{self.label}: {found}.", cure)

    def _meta(self, key: str) -> str | None:
        return (self.config.get("meta") or {}).get(key)

    def _bounds(self) -> dict[str, float]:
        kwargs = self.config["kwargs"]
        return {
            words: kwargs[bound]
            for bound, words in (("min_value", "at least"), ("max_value", "at most"))
            if isinstance(kwargs.get(bound), int | float)
        }

    def _expected(self) -> str:
        limits = [f"{words} {self._format(value)}" for words, value in self._bounds().items()]
        return f" (expected {' and '.join(limits)})" if limits else ""

    def _format(self, value: float) -> str:
        percent = self._meta("unit") == "percent"
        return f"{round(100 * value, 2):,g}%" if percent else f"{value:,.6g}"


def run_checkpoint(
    suites: dict[str, Suite], tables: dict[str, pd.DataFrame], out: Path
) -> list[Outcome]:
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

    return [_outcome(name, each) for name, result in results.items() for each in result["results"]]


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


def _outcome(suite: str, outcome: dict[str, Any]) -> Outcome:
    found = Outcome(suite, outcome["expectation_config"], outcome["success"], outcome["result"])
    for problem in outcome["exception_info"].values():
        if isinstance(problem, dict) and problem.get("raised_exception"):
            raise InputError(
                f'"{found.label}" in {suite}.json could not be run: '
                f"{problem['exception_message']} Correct it, or remove it."
            )
    return found


def _strip_remote_assets(docs: Path) -> None:
    """Remove the scripts, styles and logo that Data Docs would fetch from other hosts."""
    shutil.rmtree(docs / "static")
    for path in docs.rglob("*.html"):
        page = lxml.html.document_fromstring(path.read_text("utf-8"))
        for element in page.xpath("//script | //link | //img | //meta | //style"):
            element.drop_tree()
        page.head[:0] = list(lxml.html.document_fromstring(_OFFLINE_HEAD).head)
        path.write_bytes(lxml.html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))
