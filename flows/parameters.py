"""The parameters that the flows share. Their types and descriptions make the dashboard's form."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec

from prefect import Flow
from pydantic import AfterValidator, Field, GetPydanticSchema, TypeAdapter

from flows.settings import flow_workspace
from pocketmt.config.settings import Preset
from pocketmt.storage.files import Summary
from pocketmt.system.redaction import redact
from pocketmt_prefect.connection import connected_from_python

P = ParamSpec("P")


def _field(kind: Any, description: str) -> GetPydanticSchema:
    """Shown as `kind` alone: for `X | None` the form hides the field behind a choice of type."""
    shown = TypeAdapter(kind).json_schema() | {"description": description}
    return GetPydanticSchema(
        lambda source, handler: handler(Annotated[source, AfterValidator(_unless_blank)]),
        lambda schema, handler: dict(shown),
    )


def _blank(value: Any) -> Any:
    """The form sends its defaults, and the server refuses null where the type is plain."""
    return Field(json_schema_extra={"default": value})


def _unless_blank(value: Any) -> Any:
    return value or None


WorkspaceParameter = Annotated[
    str | None,
    _blank(""),
    _field(str, "An absolute path. By default the worker's POCKETMT_WORKSPACE."),
]
ConfigParameter = Annotated[
    str | None, _blank(""), _field(str, "A config file. By default the workspace's pocketmt.yaml.")
]
CorpusParameter = Annotated[
    list[str] | None,
    _blank([]),
    _field(list[str], "Files, folders, globs, URLs, starter or tatoeba. By default the config's."),
]
PresetParameter = Annotated[
    Preset | None, Field(description="How large a model to train, and for how long.")
]
ProjectParameter = Annotated[
    str | None, _blank(""), _field(str, "By default the config's, or else the language pair.")
]
SettingsParameter = Annotated[
    dict[str, Any] | None,
    _blank({}),
    _field(dict[str, Any], 'Overrides, such as {"training.steps": 500}.'),
]
WeightsParameter = Annotated[
    str | None, _blank(""), _field(str, "A folder trained elsewhere. By default it trains here.")
]
AcceptParameter = Annotated[
    bool, Field(description="Make this corpus the drift baseline, even if it changed a great deal.")
]
NewSubjectParameter = Annotated[
    bool,
    Field(description="The corpus is meant to be of another kind: earlier dev sets stop counting."),
]
ContinuePublishedParameter = Annotated[
    bool,
    Field(description="Publish after the releases of a workspace that is gone, without comparing."),
]


class PipelineFlow(Flow[P, Summary]):
    """A flow that finds its server as the commands do, and tells it no password."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Left to itself, Prefect would start a temporary server that is open to every user."""
        given = dict(zip(inspect.signature(self.fn).parameters, args, strict=False)) | kwargs
        with connected_from_python(flow_workspace(given.get("workspace"))):
            return super().__call__(*args, **kwargs)

    def with_options(self, **options: Any) -> Any:
        """Prefect's copy would be a plain flow."""
        copy = super().with_options(**options)
        copy.__class__ = type(self)
        return copy

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Without the passwords that their URLs may hold."""
        return redact(super().serialize_parameters(parameters))


def pipeline(function: Callable[P, Summary]) -> Flow[P, Summary]:
    return PipelineFlow(function, persist_result=False)
