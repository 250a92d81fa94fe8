"""The caching that every stage shares.

A key covers the content of the inputs, the settings that are passed, the source of the code that
runs, and the versions of the named libraries. The cache is Prefect's; this adds the check that a
hit's files are intact, and a lock so that two runs never compute one key at once.
"""

import errno
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from prefect import Task
from prefect.states import State
from prefect.tasks import exponential_backoff
from pydantic import BaseModel

from pocketmt.errors import InputError, Unreachable
from pocketmt.storage.cache import StageManifest, read_stage, write_stage
from pocketmt.storage.files import file_digest, folder_digests, value_digest
from pocketmt.storage.fingerprint import library_versions
from pocketmt.storage.locks import locked
from pocketmt.system.environment import import_tensorflow_quietly
from pocketmt.system.process import return_freed_memory
from tasks.code import code_digests, edited_sources, source_digests

R = TypeVar("R", bound=Mapping[str, Any])
"""A stage's result: a `TypedDict` of plain JSON."""

# A shorter job has used little memory, and returning it would take longer than the job.
_SHORT_SECONDS = 1
_TRANSIENT_ERRORS = (errno.EIO, errno.ESTALE, errno.EAGAIN, errno.EBUSY)


class InputChanged(InputError):
    """A file changed between being keyed and being read."""


@dataclass(frozen=True)
class Input:
    """A file or folder, known by its content. The stage's function gets its path."""

    path: Path
    digest: str
    producer: State | None = field(default=None, compare=False)

    @classmethod
    def of(cls, path: Path) -> "Input":
        """An input that no stage produced. Its content is read now."""
        return cls(path, value_digest(folder_digests(path)) if path.is_dir() else file_digest(path))


@dataclass(frozen=True)
class Unkeyed:
    """An argument that cannot change the result, such as a time limit. It is in no key."""

    value: Any


@dataclass(frozen=True)
class Result(Generic[R]):
    """A finished job: its folder in the cache, its manifest and its Prefect state."""

    folder: Path
    manifest: StageManifest
    state: State

    @property
    def cached(self) -> bool:
        """Whether it was a cache hit."""
        return self.state.name == "Cached"

    @property
    def summary(self) -> R:
        """What the stage's function returned."""
        return cast(R, self.manifest.summary)

    def __getitem__(self, name: str) -> Input:
        """One of the stage's files or folders, or all of them for ""."""
        digests = self.manifest.digests
        prefix = f"{name}/" if name else ""
        inside = {file: digest for file, digest in digests.items() if file.startswith(prefix)}
        return Input(self.folder / name, digests.get(name) or value_digest(inside), self.state)


@dataclass(frozen=True)
class Stage(Generic[R]):
    """A cached function, and the libraries whose versions are part of its key."""

    function: Callable[..., R]
    libraries: tuple[str, ...]

    @property
    def name(self) -> str:
        """The function's name, which is also its folder in the cache."""
        return self.function.__name__

    @property
    def needs_tensorflow(self) -> bool:
        """Whether it imports TensorFlow, which never gives its memory back."""
        return "tensorflow" in self.libraries

    def code(self, **arguments: Any) -> dict[str, str]:
        """Digests of the code that it runs. Arguments narrow that to the plug-ins they name."""
        return code_digests(self.function, arguments)

    def key(self, **arguments: Any) -> str:
        """The cache key of a job with these arguments."""
        values = _map_inputs(arguments, lambda each: each.digest, _as_json)
        return value_digest([values, self.code(**arguments), library_versions(self.libraries)])[:24]


def cached_stage(*libraries: str) -> Callable[[Callable[..., R]], Stage[R]]:
    """Make a stage of a function that writes into `out`. `libraries` are those that shape it."""
    return lambda function: Stage(function, ("numpy", "pandas", "pyarrow", *libraries))


class Job(Generic[R]):
    """A stage with its arguments. It can be sent to another process that sees the same files."""

    def __init__(self, cache: Path, stage: Stage[R], label: str, arguments: dict[str, Any]) -> None:
        self.stage, self.label = stage, label
        self.folder = cache / stage.name / stage.key(**arguments)
        self.code = stage.code(**arguments)
        self._sources = source_digests(self.code)
        self._arguments = _map_inputs(arguments, lambda each: each.path, _unwrap)
        inputs: list[Input] = []
        _map_inputs(arguments, inputs.append)
        self.outside = [each for each in inputs if each.producer is None]
        producers = {each.producer.id: each.producer for each in inputs if each.producer}
        self.upstream = list(producers.values())

    def __getstate__(self) -> dict[str, Any]:
        """Prefect's states are large, and of no use to the process that runs the job."""
        return vars(self) | {"upstream": []}

    def task(self) -> Task[..., bool]:
        """Prefect's task for this job; call it with the job, and `wait_for=job.upstream`."""
        record = _beside(self.folder, "result").name
        return Task(
            _execute,
            name=self.stage.name,
            description=self.stage.function.__doc__,
            task_run_name=self.label.replace("{", "{{").replace("}", "}}"),
            cache_key_fn=lambda context, parameters: record,
            refresh_cache=read_stage(self.folder) is None,
            persist_result=True,
            result_storage=self.folder.parent,
            result_serializer="json",
            **RETRIES,
        )

    def run(self) -> Result[R]:
        """Run it as a Prefect task in this process, unless it is cached."""
        return self.result(self.task()(self, wait_for=self.upstream, return_state=True))

    def result(self, state: State) -> Result[R]:
        """The result of a finished task. If the task failed, this raises its error."""
        state.result()
        if manifest := read_stage(self.folder):
            return Result(self.folder, manifest, state)
        raise InputError(
            f"The stage {self.label} finished, but its files in {self.folder} are missing or "
            "changed. Every machine of a run must see the workspace at the same path."
        )

    def execute(self) -> None:
        """Compute the stage's folder under its lock, unless another run just did."""
        with locked(_beside(self.folder, "lock"), f"another run to finish {self.label}"):
            if read_stage(self.folder) is None:
                started = time.monotonic()
                write_stage(self.folder, self._compute)
                if time.monotonic() - started > _SHORT_SECONDS:
                    return_freed_memory()
            _beside(self.folder, "checkpoint").unlink(missing_ok=True)

    def _compute(self, out: Path) -> R:
        # A stage imports its code as it starts, which can be hours after the run read that code.
        if edited := edited_sources(self._sources):
            raise InputError(
                f"{edited[0]} was edited during the run. Run again; finished stages are kept."
            )
        if self.stage.needs_tensorflow:
            import_tensorflow_quietly()
        try:
            return self.stage.function(**self._arguments, out=out)
        finally:
            # Otherwise this key would get a result or an error that belongs to other content.
            for each in self.outside:
                if not each.path.exists() or Input.of(each.path) != each:
                    raise InputChanged(f"{each.path} changed while it was being read. Run again.")


def checkpoint_for(out: Path) -> Path:
    """The checkpoint file of the stage that writes into `out`. It survives a killed run."""
    return out.with_suffix(".checkpoint")


def is_transient(error: object) -> bool:
    """Whether a retry could help. It cannot with bad data, a bug or a full disk."""
    if isinstance(error, Unreachable | ConnectionError | TimeoutError):
        return True
    return isinstance(error, OSError) and error.errno in _TRANSIENT_ERRORS


RETRIES: dict[str, Any] = {
    "retries": 3,
    "retry_delay_seconds": exponential_backoff(2),
    "retry_condition_fn": lambda task, run, state: is_transient(
        state.result(raise_on_failure=False)
    ),
}


def _execute(job: Job) -> bool:
    job.execute()
    # Prefect draws an edge to any later argument with the id() of a result, even a freed one. It
    # is safe only for singletons and for objects that take a weak reference.
    return True


def _beside(folder: Path, kind: str) -> Path:
    return folder.with_name(f".{folder.name}.{kind}")


def _unwrap(value: Any) -> Any:
    return value.value if isinstance(value, Unkeyed) else value


def _as_json(value: Any) -> Any:
    if isinstance(value, Unkeyed):
        return None
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else value


def _map_inputs(
    value: Any, change: Callable[[Input], Any], other: Callable[[Any], Any] = lambda value: value
) -> Any:
    if isinstance(value, Mapping):
        return {key: _map_inputs(item, change, other) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_inputs(item, change, other) for item in value]
    return change(value) if isinstance(value, Input) else other(value)
