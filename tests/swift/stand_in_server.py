"""Serves one saved package, through the interpreter, to the test-only Core ML stand-in.

A message is a four-byte length, a JSON list of array headers, and then each array's buffer.
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

from pocketmt.runtime.interpreter import Interpreter
from pocketmt.runtime.package import read_package

ROW_PADDING = 5


def receive(stream, length):
    arrays = {}
    for header in json.loads(stream.read(length)):
        flat = np.frombuffer(stream.read(header["bytes"]), header["type"])
        strides = [stride * flat.itemsize for stride in header["strides"]]
        arrays[header["name"]] = as_strided(flat, header["shape"], strides).copy()
    return arrays


def send(stream, arrays):
    """Rows are padded with NaN, as Core ML may pad its outputs."""
    headers, body = [], b""
    for name, array in arrays.items():
        padded = np.full((*array.shape[:-1], array.shape[-1] + ROW_PADDING), np.nan, np.float32)
        padded[..., :-ROW_PADDING] = array
        buffer = padded.ravel()[:-ROW_PADDING].tobytes()
        layout = {"shape": array.shape, "strides": [step // 4 for step in padded.strides]}
        headers.append({"name": name, "type": "float32", "bytes": len(buffer), **layout})
        body += buffer
    header = json.dumps(headers).encode()
    stream.write(len(header).to_bytes(4, sys.byteorder) + header + body)
    stream.flush()


def serve(package, requests, replies):
    interpreter = Interpreter(read_package(package))
    expected = {each.name: (each.shape, each.dtype) for each in interpreter.program.inputs}
    send(replies, {})
    while length := int.from_bytes(requests.read(4), sys.byteorder):
        inputs = receive(requests, length)
        assert {name: (x.shape, x.dtype) for name, x in inputs.items()} == expected
        outputs = interpreter.run({name: x[None] for name, x in inputs.items()})
        send(replies, {name: x[0] for name, x in outputs.items()})


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.stdin.buffer, sys.stdout.buffer)
