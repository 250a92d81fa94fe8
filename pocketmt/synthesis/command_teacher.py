"""A teacher that is a command, which reads lines and writes their translations."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pocketmt.errors import CheckFailed, InputError
from pocketmt.system.redaction import redact

_KEPT = "Nothing of this shard was kept. Finished shards are cached, so run again once it is fixed."
_ENDS = tuple(".!?…。！？")
_WINDOW = 20
_IN_STEP, _OUT_OF_STEP = 0.9, 0.5


def translate_by_command(command: Sequence[str], texts: Sequence[str], minutes: float) -> list[str]:
    """Run `command`, with no shell. Raises unless it gives each text one line, in order."""
    name = f"The teacher {Path(command[0]).name}"
    # A rule-based system runs a line with no stop into the next, unless a blank line parts them.
    sent = [line for text in texts[:-1] for line in [text] + [""] * (not text.endswith(_ENDS))]
    # One more comes first: whatever a teacher makes of a blank line, it must do so every time.
    sent = [""] * ("" in sent) + [*sent, texts[-1]]
    output = _run(command, "".join(f"{line}\n" for line in sent).encode(), minutes, name)
    try:
        lines = output.decode("utf-8-sig").removesuffix("\n").split("\n") if output else []
    except UnicodeDecodeError:
        raise CheckFailed(f"{name} wrote text that is not UTF-8. {_KEPT}") from None
    if len(lines) == len(sent):
        if len({line for line, text in zip(lines, sent, strict=True) if not text}) > 1:
            raise CheckFailed(f"{name} goes out of step: it answers blank lines unalike. {_KEPT}")
        lines = [line for line, text in zip(lines, sent, strict=True) if text]
    elif len(lines) != len(texts) or not all(map(str.strip, lines)):
        raise CheckFailed(
            f"{name} was given {len(sent):,} lines and wrote {len(lines):,}, so they cannot be "
            f"paired. It must write one line for each. {_KEPT}"
        )
    if (at := first_shift(texts, lines)) is not None:
        raise CheckFailed(
            f"{name} goes out of step near {texts[at][:60]!r}: it dropped one line and added "
            f"another. {_KEPT}"
        )
    return lines


def first_shift(texts: Sequence[str], translations: Sequence[str]) -> int | None:
    """Where the lengths of the translations follow those of their neighbours' texts, if ever."""
    if len(texts) <= _WINDOW + 2:
        return None

    def standardised(lines: Sequence[str]) -> np.ndarray:
        windows = sliding_window_view(np.log1p(list(map(len, lines))), _WINDOW)
        centred = windows - windows.mean(axis=1, keepdims=True)
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)

    read, written = standardised(texts), standardised(translations)
    own = (read * written).sum(axis=1)
    others = [(read * np.roll(written, offset, 0)).sum(axis=1) for offset in (-2, -1, 1, 2)]
    shifted = np.flatnonzero((np.max(others, axis=0) > _IN_STEP) & (own < _OUT_OF_STEP))
    return int(shifted[0]) + _WINDOW // 2 if len(shifted) else None


def _run(command: Sequence[str], text: bytes, minutes: float, name: str) -> bytes:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
    except OSError as error:
        raise InputError(f"{name} cannot be started: {error.strerror}.") from None
    with process:
        try:
            output, errors = process.communicate(text, 60 * minutes)
        except subprocess.TimeoutExpired:
            raise CheckFailed(
                f"{name} did not finish a shard in corpus.teacher_minutes={minutes:g}, and was "
                f"stopped. {_KEPT}"
            ) from None
        finally:
            # With its children, since it is often a script that starts a pipeline.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        said = errors.decode(errors="replace").strip().rpartition("\n")[2][-200:]
        detail = f": {redact(said)!r}" if said else ""
        raise CheckFailed(f"{name} failed with status {process.returncode}{detail}. {_KEPT}")
    return output
