"""Keeping the secrets that addresses carry out of logs, pages and records."""

import re
from typing import Any

# A password may hold any character, so it is taken to run to the last "@".
_USER = re.compile(r"(?<=://)(?:[^\s/?#]*:(?!\d+/)\S*|[^\s/?#]*)@")
_QUERY = re.compile(r"(://[^\s?]*)\?\S+")


def redact(value: Any) -> Any:
    """`value`, or any JSON made of it, with each URL's user, password and query hidden."""
    if isinstance(value, str):
        return _QUERY.sub(r"\1?***", _USER.sub("***@", value))
    if isinstance(value, dict):
        return {key: redact(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    return value
