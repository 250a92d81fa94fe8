"""Environment variables that libraries read at import time."""

import os
import sys
from pathlib import Path

from pocketmt.errors import InputError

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
_PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")


def set_library_defaults() -> None:
    """Set the defaults that the user has not. Call it before importing Prefect or TensorFlow."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # Desktops write socks:// for SOCKS 5, a spelling that httpx refuses.
    for name, address in _proxies().items():
        if address.startswith("socks://"):
            os.environ[name] = address.replace("socks", "socks5", 1)


def check_proxies() -> None:
    """Raise if a proxy variable is invalid: it would break every httpx client, proxied or not."""
    import httpx

    if proxies := _proxies():
        try:
            httpx.Client().close()
        except (ValueError, ImportError, httpx.InvalidURL):
            # The error's own text could show the proxy's password.
            raise InputError(
                f"The proxy in {' or '.join(proxies)} cannot be used. Give an address that begins "
                "with http://, https://, socks5:// or socks5h://, or unset the variable."
            ) from None


def _proxies() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.lower() in _PROXY_VARIABLES}


def import_tensorflow_quietly() -> None:
    """Import TensorFlow, hiding what its native code prints to stderr at any log level."""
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
