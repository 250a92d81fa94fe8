"""The parameters that the flows share. Their types and descriptions make the dashboard's form."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec

from prefect import Flow
from pydantic import AfterValidator, Field, GetPydanticSchema, TypeAdapter

from flows.settings import flow_workspace
from pocketmt.config.settings import Preset
from pocketmt.reports.run.record import RunRecord
from pocketmt.system.redaction import redact
from pocketmt_prefect.connection import connected_from_python

P = ParamSpec("P")


def _field(kind: Any, description: str) -> GetPydanticSchema:
    """Show the field as plain `kind`: for `X | None`, the form would first ask for the type."""
    shown = TypeAdapter(kind).json_schema() | {"description": description}
    return GetPydanticSchema(
        lambda source, handler: handler(Annotated[source, AfterValidator(_blank_to_none)]),
        lambda schema, handler: dict(shown),
    )


def _form_default(value: Any) -> Any:
    """Give the form a blank default, since the server rejects null for a plain type."""
    return Field(json_schema_extra={"default": value})


def _blank_to_none(value: Any) -> Any:
    return value or None


WorkspaceParameter = Annotated[
    str | None,
    _form_default(""),
    _field(str, "An absolute path. By default the worker's POCKETMT_WORKSPACE."),
]
ConfigParameter = Annotated[
    str | None,
    _form_default(""),
    _field(str, "A config file. By default the workspace's pocketmt.yaml."),
]
CorpusParameter = Annotated[
    list[str] | None,
    _form_default([]),
    _field(
        list[str],
        "General text, each as [NAME=]X: a file, folder, glob, URL, opus:CORPUS, starter or "
        "tatoeba. By default the config's.",
    ),
]
DomainParameter = Annotated[
    list[str] | None,
    _form_default([]),
    _field(list[str], "Pairs of the app's own kind of text, to adapt to. By default the config's."),
]
GlossaryParameter = Annotated[
    str | None,
    _form_default(""),
    _field(str, "A file of terms and their translations, for the bundle. By default the config's."),
]
BaseParameter = Annotated[
    str | None,
    _form_default(""),
    _field(
        str,
        "A model to start from: a project, PROJECT:N, a Marian folder, or its name on "
        "huggingface.co. By default the config's.",
    ),
]
MonolingualParameter = Annotated[
    list[str] | None,
    _form_default([]),
    _field(list[str], "Files of text for a teacher to translate. By default the config's."),
]
TeacherParameter = Annotated[
    list[str] | None,
    _form_default([]),
    _field(
        list[str], "What translates them: a model, or command:PROGRAM. By default the config's."
    ),
]
PresetParameter = Annotated[
    Preset | None, Field(description="How large a model to train, and for how long.")
]
ProjectParameter = Annotated[
    str | None,
    _form_default(""),
    _field(str, "One that the config lists. By default the config's, or else the language pair."),
]
SettingsParameter = Annotated[
    dict[str, Any] | None,
    _form_default({}),
    _field(dict[str, Any], 'Overrides, such as {"training.steps": 500}.'),
]
WeightsParameter = Annotated[
    str | None,
    _form_default(""),
    _field(str, "A folder trained elsewhere. By default it trains here."),
]
AcceptParameter = Annotated[
    bool, Field(description="Make this corpus the drift baseline, however much it has changed.")
]
NewSubjectParameter = Annotated[
    bool,
    Field(description="The corpus is on a new subject: stop comparing on earlier dev sets."),
]
ContinuePublishedParameter = Annotated[
    bool,
    Field(description="Continue the published releases of a lost workspace, without comparing."),
]


class PipelineFlow(Flow[P, RunRecord]):
    """A flow that connects to Prefect as the commands do, and sends it no passwords."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Connect first: Prefect's own temporary server would be open to every local user."""
        given = dict(zip(inspect.signature(self.fn).parameters, args, strict=False)) | kwargs
        with connected_from_python(flow_workspace(given.get("workspace"))):
            return super().__call__(*args, **kwargs)

    def with_options(self, **options: Any) -> Any:
        """Keep the subclass, since Prefect's copy is a plain `Flow`."""
        copy = super().with_options(**options)
        copy.__class__ = type(self)
        return copy

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Redact the secrets in any URLs before the server stores the parameters."""
        return redact(super().serialize_parameters(parameters))


def pipeline(function: Callable[P, RunRecord]) -> Flow[P, RunRecord]:
    """Decorate a function as a pocketmt flow. Use it in place of Prefect's `@flow`."""
    return PipelineFlow(function, persist_result=False)
