"""One model, saved as packages in several precisions."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
from coremltools.converters.mil import Program

from pocketmt.config.release import Precision
from pocketmt.export.compression import compress
from pocketmt.export.conversion import convert_model, lower_to_float16, operations_of
from pocketmt.export.saving import Metadata, save_package
from pocketmt.export.weights import clone_with_placeholders, fill, find_slots
from pocketmt.models.base import Seq2Seq
from pocketmt.runtime.bundle import total_bytes
from pocketmt.runtime.manifest import FORMAT_VERSION
from pocketmt.runtime.package import Array
from pocketmt.runtime.package_stepper import PackageStepper

PRECISIONS: tuple[Precision, ...] = get_args(Precision)
_WEIGHTS_FILE = "keras.npz"
_PURPOSES = {"encoder": "Reads a sentence", "decoder": "Scores the next token"}


@dataclass(frozen=True)
class Candidate:
    """The saved encoder and decoder packages in one precision.

    Its arrays stay on disk beside them: all precisions of a large model would take gigabytes.
    """

    precision: Precision
    encoder: Path
    decoder: Path

    @property
    def weights(self) -> list[Array]:
        """The Keras model's weights, after whatever compression did to them."""
        return list(_load(self.encoder.with_name(_WEIGHTS_FILE)).values())

    @property
    def constants(self) -> dict[Path, dict[str, Array]]:
        """What each package should hold, according to coremltools."""
        return {path: _load(path.with_suffix(".npz")) for path in (self.encoder, self.decoder)}

    @property
    def bytes(self) -> int:
        """The size of both packages on disk."""
        return total_bytes(self.encoder, self.decoder)

    def stepper(self) -> PackageStepper:
        """Load the packages into the NumPy interpreter."""
        return PackageStepper.interpreted(self.encoder, self.decoder)


def save_candidates(
    model: Seq2Seq,
    precisions: Collection[Precision],
    rows: int,
    languages: tuple[str, str],
    folder: Path,
) -> list[Candidate]:
    """Convert once, and save each precision in a subfolder of `folder`, widest first."""
    clone = clone_with_placeholders(model)
    programs = convert_model(clone, rows)
    weights, placeholders = model.get_weights(), clone.get_weights()
    source, target = languages

    def save(precision: Precision, stored: list[Array]) -> Candidate:
        details = {
            "source_language": source,
            "target_language": target,
            "architecture": model.settings.architecture,
            "precision": precision,
        }
        paths = [folder / precision / f"{name}.mlpackage" for name in programs]
        for path, (name, program) in zip(paths, programs.items(), strict=True):
            description = f"{_PURPOSES[name]}, for translation from {source} to {target}."
            save_package(program, Metadata(description, str(FORMAT_VERSION), details), path)
            np.savez(path.with_suffix(".npz"), **_constants(program))
        np.savez(folder / precision / _WEIGHTS_FILE, *stored)
        return Candidate(precision, *paths)

    saved = []
    if "float32" in precisions:
        slots = find_slots(programs.values(), placeholders)
        fill(slots, weights)
        saved.append(save("float32", weights))
        fill(slots, placeholders)
    if narrower := [precision for precision in PRECISIONS[1:] if precision in precisions]:
        for program in programs.values():
            lower_to_float16(program)
        slots = find_slots(programs.values(), placeholders)
        fill(slots, weights)
        for precision in narrower:
            stored = weights if precision == "float16" else compress(slots, weights, precision)
            saved.append(save(precision, stored))
    return saved


def _load(path: Path) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)


def _constants(program: Program) -> dict[str, Any]:
    """The values that operations read, with compressed ones expanded."""
    read = {
        variable.name: variable.op
        for operation in operations_of(program.functions["main"])
        if not operation.op_type.startswith("const")
        for variable in operation.get_flattened_inputs()
        if variable.op is not None and variable.op.op_type.startswith("const")
    }
    return {
        name: op.outputs[0].val if op.op_type == "const" else op.materialized_val_inference()
        for name, op in read.items()
    }
