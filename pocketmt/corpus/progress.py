"""Showing how far a download has got: a bar on a terminal, and log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Generator, Iterable

from rich import progress
from rich.console import Console

log = logging.getLogger(__name__)

_LOG_SECONDS = 10


def with_progress(chunks: Iterable[bytes], done: int, size: int) -> Generator[bytes, None, None]:
    """Pass the chunks on. `done` bytes came before them, and `size` is 0 if it is unknown."""
    return (_with_bar if sys.stderr.isatty() else _with_log_lines)(chunks, done, size)


def _with_bar(chunks: Iterable[bytes], done: int, size: int) -> Generator[bytes, None, None]:
    columns = (
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("", total=size or None, completed=done)
        for chunk in chunks:
            yield chunk
            bar.advance(task, len(chunk))


def _with_log_lines(chunks: Iterable[bytes], done: int, size: int) -> Generator[bytes, None, None]:
    reported = time.monotonic()
    for chunk in chunks:
        yield chunk
        done += len(chunk)
        if time.monotonic() - reported >= _LOG_SECONDS:
            reported = time.monotonic()
            share = f" ({done / size:.0%})" if done <= size else ""
            log.info("Downloaded %.1f MB%s.", done / 1e6, share)
