"""Running packages in Apple's own runtime, which only a Mac has."""

import logging
import platform
import shutil
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pocketmt.errors import CheckFailed
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.package import Array, read_package
from pocketmt.runtime.package_stepper import PackageStepper, Run

_FIRST_MACOS = 13


def core_ml_is_available() -> bool:
    release = platform.mac_ver()[0]
    return bool(release) and int(release.split(".")[0]) >= _FIRST_MACOS


def core_ml_stepper(bundle: Bundle) -> PackageStepper:
    encoder, decoder = map(_load, bundle.packages)
    return PackageStepper(encoder, decoder, bundle.manifest.max_length, bundle.manifest.rows)


def _load(package: Path) -> Run:
    logging.getLogger("coremltools").setLevel(logging.ERROR)
    import coremltools as ct

    # Opening a package rewrites its Manifest.json, so Core ML compiles a copy.
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(package, Path(scratch) / package.name)
        # The CPU is the Swift package's default too.
        model = ct.models.MLModel(str(copy), compute_units=ct.ComputeUnit.CPU_ONLY)
    taken = [each.name for each in read_package(package).inputs]
    one_at_a_time = threading.Lock()  # as Core ML requires of a model

    def predict(inputs: Mapping[str, Array], call: int) -> dict[str, Array]:
        given = {
            name: np.ascontiguousarray(inputs[name][call % len(inputs[name])]) for name in taken
        }
        try:
            with one_at_a_time:
                return model.predict(given)
        except Exception as error:  # coremltools raises plain Exception for a failed compile.
            raise CheckFailed(f"Core ML cannot run {package}: {error}") from error

    def run(inputs: Mapping[str, Array]) -> dict[str, Array]:
        calls = [predict(inputs, call) for call in range(max(map(len, inputs.values())))]
        return {name: np.array([call[name] for call in calls], np.float32) for name in calls[0]}

    return run
