"""Keeping credentials in URLs out of logs, reports and run records."""

import re
from typing import Any

# A password may hold any character, so it is taken to run to the last "@".
_USER = re.compile(r"(?<=://)(?:[^\s/?#]*:(?!\d+/)\S*|[^\s/?#]*)@")
_QUERY = re.compile(r"(://[^\s?]*)\?\S+")


def redact(value: Any) -> Any:
    """Mask the user, password and query of every URL in a string or a JSON-like value."""
    if isinstance(value, str):
        return _QUERY.sub(r"\1?***", _USER.sub("***@", value))
    if isinstance(value, dict):
        return {key: redact(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    return value
