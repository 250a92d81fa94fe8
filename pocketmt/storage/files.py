"""Files on disk: digests, typed Parquet tables, and atomic writes."""

from __future__ import annotations

import errno
import hashlib
import json
import operator
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pocketmt.errors import Damaged, DiskFull, InputError, NewerFormat

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from pydantic import BaseModel


Model = TypeVar("Model", bound="BaseModel")

RESTORE = "Restore it from a backup."
_NEARLY_FULL_BYTES = 256 * 1024


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, in hex."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digests(folder: Path) -> dict[str, str]:
    """The digest of every file below `folder`, by relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def value_digest(value: Any) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        _flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    """Write indented UTF-8 JSON, atomically."""
    with atomic_file(path) as scratch:
        scratch.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    """Parse a UTF-8 JSON file."""
    return json.loads(path.read_text("utf-8"))


def require_format(path: Path | str, found: object, supported: int) -> None:
    """Refuse a stored file that a later pocketmt wrote, rather than misread it."""
    if not isinstance(found, int):
        raise InputError(f"{path} has no format version; it is damaged or not pocketmt's.")
    if found > supported:
        raise NewerFormat(
            f"{path} has format version {found}, and this pocketmt reads up to {supported}. "
            "Upgrade pocketmt."
        )


def write_table(
    path: Path, columns: pd.DataFrame | Mapping[str, Sequence[Any] | Any], schema: pa.Schema
) -> None:
    """Write the schema's columns. Equal content gives equal bytes, which the cache relies on."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrays = [pa.array(columns[field.name], field.type) for field in schema]
    table = pa.Table.from_arrays(arrays, schema=schema).combine_chunks()
    pq.write_table(table, path, compression="zstd")


def read_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read a Parquet file, or only these columns of it."""
    import pyarrow.parquet as pq

    return pq.read_table(path, columns=columns).to_pandas()


@contextmanager
def damage_explained(path: Path, cure: str = RESTORE) -> Iterator[None]:
    """Turn a failure to read or parse a stored file into one `Damaged` message."""
    try:
        yield
    except PermissionError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        state = "is empty, cut short or damaged" if path.exists() else "is missing"
        raise Damaged(f"{path} {state}. {cure}") from error


def read_versioned(path: Path, supported: int, cure: str = RESTORE) -> dict[str, Any]:
    """Read one of our JSON records, and check its `format_version`."""
    with damage_explained(path, cure):
        content = read_json(path)
        require_format(path, operator.index(content["format_version"]), supported)
    return content


def read_record(path: Path, kind: type[Model], supported: int, cure: str = RESTORE) -> Model:
    """A versioned JSON record, checked against its model."""
    with damage_explained(path, cure):
        return kind.model_validate(read_versioned(path, supported, cure))


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that becomes `path` only if the block finishes.

    The caller holds a lock on `path`, so what a killed process left behind can be cleared.
    """
    scratch = path.with_name(f".{path.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with full_disk_explained(path.parent):
            scratch.mkdir(parents=True)
            yield scratch
            for file in filter(Path.is_file, scratch.rglob("*")):
                _flush(file)
            shutil.rmtree(path, ignore_errors=True)
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def full_disk_explained(folder: Path) -> Iterator[None]:
    """Turn any failure on a full disk into `DiskFull`, since libraries report it in many ways."""
    try:
        yield
    except DiskFull:
        raise
    except Exception as error:
        existing = next(each for each in (folder, *folder.parents) if each.exists())
        no_space = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if no_space or shutil.disk_usage(existing).free < _NEARLY_FULL_BYTES:
            raise DiskFull(
                f"The disk that holds {existing} is full. Free some space (`pocketmt clean` "
                "removes old cached stages) and run again; the current release is intact."
            ) from error
        raise


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
