"""Looking after this process: which packages it imports, and the RAM that it holds."""

import ctypes
import gc
import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def pin_installed_packages() -> None:
    """Load our `flows` and `tasks`, even when a user's files of those names are on the path."""
    installed = [str(Path(__file__).parents[2])]
    for name in ("tasks", "flows"):
        spec = importlib.machinery.PathFinder.find_spec(name, installed)
        if name not in sys.modules and spec and spec.loader:
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])


def return_freed_memory() -> None:
    """Allocators keep what is freed, so a long process would hold the sum of its stages' peaks."""
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it.
        trim(0)
