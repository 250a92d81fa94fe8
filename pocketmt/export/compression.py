"""Weight compression by int8 quantisation or palettisation. Computation stays in float16."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.optimize._utils import pack_elements_into_bits

from pocketmt.config.release import Precision
from pocketmt.export.weights import Slot
from pocketmt.runtime.package import Array

_PALETTE_BITS = {"palette6": 6, "palette4": 4}
_PALETTE_ROUNDS = 200


def compress(slots: Iterable[Slot], weights: list[Array], precision: Precision) -> list[Array]:
    """Compress the matrices of `weights` into their slots. Biases and norms are left alone.

    Returns the weights as the programs now hold them, decompressed.
    """
    stored = [weight.copy() for weight in weights]
    for slot in slots:
        matrix, rows = slot.view(weights), slot.variable.shape[0]
        if matrix.ndim != 2:
            continue
        if precision == "int8":
            slot.replace(mb.constexpr_affine_dequantize, **_quantise(matrix[:rows]))
        else:
            arguments = _palettise(matrix, rows, _PALETTE_BITS[precision])
            slot.replace(mb.constexpr_lut_to_dense, **arguments)
        slot.view(stored)[:rows] = slot.variable.op.materialized_val_inference()
    return stored


def _quantise(matrix: Array) -> dict[str, Any]:
    """Quantise an (outputs, inputs) matrix symmetrically, with one scale per row."""
    smallest = np.finfo(np.float16).smallest_subnormal
    scale = np.maximum((np.abs(matrix).max(axis=1) / 127).astype(np.float16), smallest)
    data = np.round(matrix / scale[:, None]).clip(-127, 127).astype(np.int8, order="C")
    return {"quantized_data": data, "zero_point": np.int8(0), "scale": scale, "axis": 0}


def _palettise(matrix: Array, rows: int, bits: int) -> dict[str, Any]:
    """Build one lookup table for the matrix (iOS 16's limit), and indices for its first `rows`."""
    table = _k_means(matrix, 2**bits).astype(np.float16)
    indices = np.searchsorted(_midpoints(table.astype(np.float64)), matrix[:rows].ravel())
    return {
        "indices": pack_elements_into_bits(indices.astype(np.uint8), bits),
        "lut": table,
        "shape": np.array(matrix[:rows].shape, np.uint32),
    }


def _k_means(matrix: Array, count: int) -> Array:
    """Lloyd's algorithm on sorted values, which needs no seed and no native module."""
    values = np.sort(matrix, axis=None).astype(np.float64)
    totals = np.concatenate([[0], values.cumsum()])
    # The best levels are about as dense as the cube root of the values' density.
    histogram, edges = np.histogram(values, math.isqrt(len(values)))
    share = np.concatenate([[0], np.cbrt(histogram).cumsum()])
    centres = np.interp((np.arange(count) + 0.5) / count * share[-1], share, edges)
    for _ in range(_PALETTE_ROUNDS):
        bounds = np.concatenate([[0], np.searchsorted(values, _midpoints(centres)), [len(values)]])
        sizes = np.diff(bounds)
        centres = np.where(sizes > 0, np.diff(totals[bounds]) / np.maximum(sizes, 1), centres)
    return centres


def _midpoints(levels: Array) -> Array:
    return (levels[1:] + levels[:-1]) / 2
