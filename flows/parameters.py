"""The parameters that the flows share. Their types and descriptions make the dashboard's form."""

from collections.abc import Callable
from typing import Annotated, Any, ParamSpec

from prefect import Flow
from pydantic import Field

from pocketmt.config.settings import Preset
from pocketmt.redaction import redact
from pocketmt.store import Summary

P = ParamSpec("P")


def _about(title: str, description: str) -> Any:
    return Field(title=title, description=description)


WorkspaceParameter = Annotated[
    str | None,
    _about("Workspace", "An absolute path. By default the worker's POCKETMT_WORKSPACE."),
]
ConfigParameter = Annotated[
    str | None, _about("Config file", "By default the workspace's pocketmt.yaml, if it has one.")
]
CorpusParameter = Annotated[
    list[str] | None,
    _about("Corpus", "Files, folders, globs, URLs, starter or tatoeba. By default the config's."),
]
PresetParameter = Annotated[
    Preset | None, _about("Preset", "How large a model to train, and for how long.")
]
ProjectParameter = Annotated[
    str | None, _about("Project", "By default the config's, or else the language pair.")
]
SettingsParameter = Annotated[
    dict[str, Any] | None, _about("Settings", 'Overrides, such as {"training.steps": 500}.')
]
AcceptParameter = Annotated[
    bool, _about("Accept", "Make this corpus the drift baseline, even if it changed a great deal.")
]


class DiscreetFlow(Flow[P, Summary]):
    """The server is told the parameters without the passwords that their URLs may hold."""

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return redact(super().serialize_parameters(parameters))


def pipeline(function: Callable[P, Summary]) -> Flow[P, Summary]:
    return DiscreetFlow(function, persist_result=False)
