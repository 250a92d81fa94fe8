"""Failures that a user can act on. Each message names the cause and the cure."""


class PocketMTError(Exception):
    """Shown as one message, without a traceback."""

    exit_status = 1


class CheckFailed(PocketMTError):
    """The data or the model failed a check."""


class InputError(PocketMTError):
    """The call or an input file is wrong."""

    exit_status = 2


class Unreachable(InputError):
    """An address did not answer; a later attempt may succeed."""
