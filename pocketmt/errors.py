"""Failures that a user can act on. Each message names the cause and the cure."""

from typing import Any


class PocketMTError(Exception):
    """Shown as one message, without a traceback."""

    exit_status = 1
    outcome = "failed"
    record: dict[str, Any] | None = None
    """What the run had done by then, for `--json`."""


class CheckFailed(PocketMTError):
    """The data or the model failed a check."""


class InputError(PocketMTError):
    """The call or an input file is wrong."""

    exit_status = 2


class Unreachable(InputError):
    """An address did not answer; a later attempt may succeed."""


class NewerFormat(InputError):
    """A later pocketmt wrote this file, so it must be neither read nor replaced."""


class Damaged(InputError):
    """A file that pocketmt stored is missing, cut short or not what it should be."""


class DiskFull(PocketMTError):
    """There is no room to write."""


class DataBlocked(CheckFailed):
    """The corpus failed a blocking check, so nothing was trained."""

    outcome = "blocked"


class Rejected(CheckFailed):
    """The release gate refused the candidate."""

    outcome = "rejected"
