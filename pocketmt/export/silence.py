"""Silencing coremltools. It warns as it is imported, so this module must not import it."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator


@contextlib.contextmanager
def converter_silenced() -> Iterator[None]:
    """Hide coremltools' progress bars and its irrelevant version and platform warnings."""
    logging.getLogger("coremltools").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        yield
