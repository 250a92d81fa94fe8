"""Core ML's weight.bin. coremltools' native reader and writer are missing on Linux arm64.

A header, then for each blob a record and its data, all aligned to 64 bytes. A program points at
the records.
"""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ALIGNMENT = 64
_VERSION = 2
_SENTINEL = 0xDEADBEEF
_HEADER = struct.Struct("<II56x")  # blob count, version
_RECORD = struct.Struct("<IIQQ40x")  # sentinel, type, data size, data offset
_TYPES = {code: np.dtype(name) for code, name in {1: "<f2", 2: "<f4", 3: "u1", 4: "i1"}.items()}
_CODES = {dtype: code for code, dtype in _TYPES.items()}


def read_blob(content: bytes, offset: int) -> NDArray[Any]:
    """Read the flat array whose record is at `offset`. Raises ValueError if it is damaged."""
    if offset + _RECORD.size > len(content):
        raise ValueError("it is cut short")
    sentinel, code, size, start = _RECORD.unpack_from(content, offset)
    if sentinel != _SENTINEL or code not in _TYPES:
        raise ValueError(f"there are no weights at byte {offset}")
    if start + size > len(content):
        raise ValueError("it is cut short")
    return np.frombuffer(content, _TYPES[code], size // _TYPES[code].itemsize, start)


class BlobWriter:
    """A replacement for coremltools' native weight writer, for the data types of iOS 16."""

    def __init__(self, path: str) -> None:
        self._path = Path(path)
        self._count = 0
        self._path.write_bytes(_HEADER.pack(0, _VERSION))

    def write(self, values: NDArray[Any]) -> int:
        """Append a blob, and return the offset of its record."""
        self._count += 1
        with self._path.open("r+b") as file:
            file.write(_HEADER.pack(self._count, _VERSION))
            file.write(bytes(-file.seek(0, 2) % _ALIGNMENT))
            offset = file.tell()
            start = offset + _RECORD.size
            file.write(_RECORD.pack(_SENTINEL, _CODES[values.dtype], values.nbytes, start))
            file.write(values.tobytes())
        return offset

    def write_fp16_data(self, bits: NDArray[np.uint16]) -> int:
        """Append float16 values, which coremltools passes as their uint16 bit patterns."""
        return self.write(bits.view(np.float16))

    write_float_data = write_int8_data = write_uint8_data = write
