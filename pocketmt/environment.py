"""Defaults that libraries read as they are imported. A user's own values win."""

import os
import sys
from pathlib import Path

_DEFAULTS = {
    # Nothing phones home.
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # Otherwise a schedule that was registered once could not be switched off.
    "PREFECT_DEPLOYMENTS_CLEAR_SCHEDULES_ON_EMPTY": "true",
    # TensorFlow leaves oneDNN off on many processors where it trains faster.
    "TF_ENABLE_ONEDNN_OPTS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "KERAS_BACKEND": "tensorflow",
}


def set_library_defaults() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def import_tensorflow_quietly() -> None:
    """Its native code announces itself on standard error, whatever the log level."""
    if "tensorflow" in sys.modules:
        return
    real = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        import tensorflow  # noqa: F401
    finally:
        os.dup2(real, 2)
        os.close(real)
