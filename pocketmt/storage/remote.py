"""The one S3 client, for downloads and publishing alike."""

import os

import fsspec

from pocketmt.errors import InputError
from pocketmt.system.redaction import redact

_NO_METADATA = "AWS_EC2_METADATA_DISABLED"
_S3_CONFIG = {"connect_timeout": 10, "retries": {"mode": "standard", "total_max_attempts": 2}}


def open_filesystem(location: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a local path or an s3:// address, and the path within it.

    Nothing is contacted until the file system is used.
    """
    if location.startswith("s3://"):
        files = _s3_client(location)
    elif "://" not in location or location.startswith("file://"):
        files = fsspec.filesystem("file")
    else:
        raise InputError(f"{redact(location)} is neither a folder nor an s3:// address.")
    return files, files._strip_protocol(location)


def _s3_client(location: str) -> fsspec.AbstractFileSystem:
    # Without credentials, botocore asks the instance metadata address, which the user never
    # named. This variable is its only switch, and any value but "true" leaves the lookup on.
    if os.environ.get(_NO_METADATA, "").lower() != "false":
        os.environ[_NO_METADATA] = "true"
    try:
        import botocore  # noqa: F401

        return fsspec.filesystem("s3", skip_instance_cache=True, config_kwargs=_S3_CONFIG)
    except ImportError:
        raise InputError(
            f"{redact(location)} needs S3 support: pip install 'pocketmt[s3]'."
        ) from None
