"""Defaults that libraries read as they are imported. A user's own values win."""

import os

_DEFAULTS = {
    # Nothing phones home.
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # TensorFlow leaves oneDNN off on many processors where it trains faster.
    "TF_ENABLE_ONEDNN_OPTS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "KERAS_BACKEND": "tensorflow",
}


def set_library_defaults() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
