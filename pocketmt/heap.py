"""Allocators keep what is freed, so a long process would hold the sum of its stages' peaks."""

import ctypes
import gc

import pyarrow as pa


def return_freed_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it.
        trim(0)
