"""Only `pocketmt_prefect.internals` may go beyond Prefect's public API."""

import ast
import pkgutil
import subprocess
import sys
import tomllib

import pytest

from pocketmt.system.resources import resource

ROOT = resource("pyproject.toml").parent
INTERNALS = ROOT / "pocketmt_prefect/internals.py"
# Add a name only if Prefect documents it for users. Otherwise wrap it in internals.py.
PUBLIC = {
    "prefect": "Flow State Task flow get_client task",
    "prefect.artifacts": (
        "create_markdown_artifact create_progress_artifact update_progress_artifact"
    ),
    "prefect.cache_policies": "NO_CACHE",
    "prefect.client.orchestration": "SyncPrefectClient",
    "prefect.client.schemas.actions": "WorkPoolCreate",
    "prefect.client.schemas.filters": "DeploymentFilter FlowFilter FlowRunFilter",
    "prefect.client.schemas.objects": "FlowRun",
    "prefect.client.schemas.responses": "DeploymentResponse",
    "prefect.client.schemas.sorting": "FlowRunSort",
    "prefect.context": "TaskRunContext",
    "prefect.exceptions": "ObjectNotFound",
    "prefect.logging.handlers": "APILogHandler",
    "prefect.runtime": "flow_run",
    "prefect.settings": (
        "PREFECT_API_AUTH_STRING PREFECT_API_URL get_current_settings temporary_settings"
    ),
    "prefect.states": "Cancelled Completed Crashed Failed State",
    "prefect.tasks": "exponential_backoff",
    "prefect.workers.process": "ProcessWorker",
    "prefect_dask": "DaskTaskRunner",
}
ALLOWED = {f"{module}.{name}" for module, names in PUBLIC.items() for name in names.split()}


def unlisted_imports(source):
    """A plain `import prefect.x` is never allowed, since it would hide which names are used."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name for name in names if name.split(".")[0] in ("prefect", "prefect_dask")} - ALLOWED


def test_other_modules_import_only_listed_names():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["importlinter"]["root_packages"]
    files = {path for package in packages for path in (ROOT / package).rglob("*.py")}
    found = {path: names for path in files if (names := unlisted_imports(path.read_text("utf-8")))}
    assert found.pop(INTERNALS)
    assert found == {}


@pytest.mark.parametrize(
    "source",
    [
        "import prefect",
        "from prefect import engine",
        "from prefect.logging.handlers import APILogWorker",
        "def later():\n    from prefect._internal import concurrency",
    ],
)
def test_an_unlisted_import_is_found(source):
    assert unlisted_imports(source)


def test_the_listed_names_exist():
    for name in sorted(ALLOWED):
        if name.startswith("prefect."):  # prefect_dask is an extra.
            assert pkgutil.resolve_name(":".join(name.rsplit(".", 1))) is not None


def test_nothing_imports_prefect_before_it_is_configured():
    code = "import sys, pocketmt_prefect.connection; sys.exit('prefect' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
