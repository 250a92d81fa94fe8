"""The bundle's files: the Swift package, and the model folder inside it."""

import shutil
from pathlib import Path
from typing import Any

from pocketmt.config.release import DecodingSettings, Precision
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.beam import LENGTH_EXTRA, length_ratio
from pocketmt.export.swift_package import copy_swift_package
from pocketmt.models.base import Seq2Seq
from pocketmt.runtime.checksums import digest_files
from pocketmt.runtime.manifest import (
    MANIFEST_FILE,
    MODEL_FOLDER,
    TEXT_FILE,
    Manifest,
    PackageSpec,
    SearchSpec,
    TensorSpec,
)
from pocketmt.runtime.package import Variable, read_package
from pocketmt.storage.files import write_json


def assemble(
    root: Path,
    packages: tuple[Path, Path],
    precision: Precision,
    model: Seq2Seq,
    contract: TextContract,
    languages: tuple[str, str],
    decoding: DecodingSettings,
) -> None:
    """Write the Swift package, the encoder and decoder `packages` and the manifest to `root`.

    The golden cases and checksums are added afterwards, since they are made from these files.
    """
    copy_swift_package(root)
    folder = root / MODEL_FOLDER
    for package in packages:
        shutil.copytree(package, folder / package.name)
    contract.save(folder / TEXT_FILE)

    encoder, decoder = map(_describe, packages)
    shapes = {tensor.name: tensor.shape for tensor in decoder.outputs}
    manifest = Manifest(
        source_language=languages[0],
        target_language=languages[1],
        architecture=model.settings.architecture,
        precision=precision,
        vocabulary_size=model.output_size,
        max_length=model.max_length,
        rows=shapes["logits"][0],
        search=SearchSpec(
            beam=decoding.beam,
            alpha=decoding.alpha,
            length_ratio=length_ratio(contract.rules.sentences.growth_percent),
            length_extra=LENGTH_EXTRA,
        ),
        encoder=encoder,
        decoder=decoder,
        digests=digest_files(folder, but=MANIFEST_FILE),
    )
    write_json(folder / MANIFEST_FILE, manifest.model_dump())


def _describe(package: Path) -> PackageSpec:
    program = read_package(package)
    inputs, outputs = (list(map(_tensor, each)) for each in (program.inputs, program.outputs))
    return PackageSpec(path=package.name, inputs=inputs, outputs=outputs)


def _tensor(variable: Variable) -> TensorSpec:
    type_name: Any = variable.dtype.name
    return TensorSpec(name=variable.name, shape=list(variable.shape), type=type_name)
