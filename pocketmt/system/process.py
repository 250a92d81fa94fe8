"""Control over this process's imports and memory."""

import ctypes
import gc
import importlib.machinery
import importlib.util
import sys
from contextlib import suppress
from pathlib import Path

_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")


def pin_installed_packages() -> None:
    """Import our `flows` and `tasks` now, so a user's modules of those names cannot shadow them."""
    installed = [str(Path(__file__).parents[2])]
    for name in ("tasks", "flows"):
        spec = importlib.machinery.PathFinder.find_spec(name, installed)
        if name not in sys.modules and spec and spec.loader:
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])


def total_memory() -> int:
    """The machine's memory in bytes, or the container's limit if that is lower."""
    import psutil

    memory: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # There is no such file, or it says "max".
        memory = min(memory, int(_CONTAINER_MEMORY.read_text()))
    return memory


def return_freed_memory() -> None:
    """Release freed memory to the OS. Allocators keep it, so the stages' peaks would add up."""
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it.
        trim(0)
