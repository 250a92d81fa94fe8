"""Writes a MIL program as an .mlpackage, reproducibly and without coremltools' native modules."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import coremltools as ct
from coremltools import proto
from coremltools.converters.mil import Program
from coremltools.converters.mil.backend.mil.load import CoreMLProtoExporter, MILProtoExporter
from coremltools.converters.mil.mil import Block, Function, Operation
from coremltools.converters.mil.mil.utils import CacheDoublyLinkedList

from pocketmt.export.conversion import TARGET, operations_of
from pocketmt.runtime.manifest import ENCODED, NEXT_STATE, STATE
from pocketmt.runtime.package import MODEL_FILE, WEIGHT_FILE
from pocketmt.runtime.weight_file import BlobWriter

_OPSET = f"CoreML{TARGET.value - 1}"  # Specification version 7 is Core ML 6.
_TENSORS = {
    "source_ids": "The source's token ids, then the stop token, then zeros.",
    "tokens": "Each hypothesis's last token; at first, the start token.",
    "position": "How many steps came before this one.",
    "logits": "Each hypothesis's unnormalised scores for the next token.",
    "attention": "Each hypothesis's weights over the source tokens.",
    ENCODED: "What the encoder made of the source. The same at every step.",
    STATE: "The decoder's state, a row for each hypothesis. The encoder gives the first.",
    NEXT_STATE: "The state for the next step.",
}


@dataclass(frozen=True)
class Metadata:
    """What Xcode shows about a package."""

    description: str
    version: str
    details: dict[str, str]


class _PortableExporter(MILProtoExporter):
    """Writes weights with our `BlobWriter`, since the native one is missing on Linux arm64."""

    def get_blob_writer(self, weight_path: str) -> BlobWriter:
        if weight_path not in self.blob_writers:
            self.blob_writers[weight_path] = BlobWriter(weight_path)
        return self.blob_writers[weight_path]

    def export(self) -> proto.MIL_pb2.Program:
        # The base method refuses to run without the native writer.
        main = self.convert_function(self.prog.functions["main"], _OPSET)
        return proto.MIL_pb2.Program(version=1, functions={"main": main})


def save_package(program: Program, metadata: Metadata, path: Path) -> None:
    """Write `program` to `path`. Its operations are sorted and renamed in place."""
    weights = (path / WEIGHT_FILE).parent
    weights.mkdir(parents=True)
    _canonicalise(program.functions["main"])
    model = CoreMLProtoExporter(
        program,
        _PortableExporter(program, str(weights), TARGET.value).export(),
        predicted_feature_name=None,
        predicted_probabilities_name=None,
        classifier_config=None,
        convert_to=None,
        convert_from=None,
        specification_version=TARGET.value,
    ).export(TARGET.value)

    for tensor in [*model.description.input, *model.description.output]:
        tensor.shortDescription = next(
            (text for start, text in _TENSORS.items() if tensor.name.startswith(start)), ""
        )
    shown = model.description.metadata
    shown.shortDescription = metadata.description
    shown.versionString = metadata.version
    shown.author = "pocketmt"
    shown.license = "See MODEL_CARD.md, which names the training data and its licence."
    shown.userDefined.update(metadata.details)
    shown.userDefined["com.github.apple.coremltools.version"] = ct.__version__
    (path / MODEL_FILE).write_bytes(model.SerializeToString(deterministic=True))
    _write_index(path)


def _canonicalise(function: Function) -> None:
    """Fix the operations' order and names, which vary with hash seeds and earlier conversions."""
    _sort_topologically(function)
    for index, operation in enumerate(operations_of(function)):
        operation.name = f"{operation.op_type}_{index}"
        carried = dict.fromkeys(each for block in operation.blocks for each in block.inputs)
        for number, variable in enumerate([*operation.outputs, *carried]):
            if variable not in function.outputs:
                variable.set_name(f"{operation.name}_{number}")


def _sort_topologically(block: Block) -> None:
    """Order operations depth first from the outputs, each after its inputs."""
    for inner in (each for operation in block.operations for each in operation.blocks):
        _sort_topologically(inner)
    ordered: dict[Operation, None] = {}

    def is_unplaced(operation: Operation | None) -> bool:
        return bool(operation and operation.enclosing_block is block and operation not in ordered)

    for output in block.outputs:
        pending = [output.op] if is_unplaced(output.op) else []
        while pending:
            if earlier := next(filter(is_unplaced, _dependencies(pending[-1])), None):
                pending.append(earlier)
            else:
                ordered[pending.pop()] = None
    block.operations = CacheDoublyLinkedList(list(ordered))


def _dependencies(operation: Operation) -> Iterator[Operation | None]:
    yield from (variable.op for variable in operation.get_flattened_inputs())
    for block in operation.blocks:
        for inner in block.operations:
            yield from _dependencies(inner)


def _write_index(package: Path) -> None:
    items = {
        PurePosixPath(MODEL_FILE): "CoreML Model Specification",
        PurePosixPath(WEIGHT_FILE).parent: "CoreML Model Weights",
    }
    entries = {
        str(uuid.uuid5(uuid.NAMESPACE_URL, f"{package.name}/{path}")): {
            "author": "com.apple.CoreML",
            "description": description,
            "name": path.name,
            "path": str(path.relative_to("Data")),
        }
        for path, description in items.items()
    }
    index = {
        "fileFormatVersion": "1.0.0",
        "itemInfoEntries": entries,
        "rootModelIdentifier": next(iter(entries)),
    }
    # Apple's tools rewrite this file when they open a package. In their layout its digest holds.
    text = json.dumps(index, indent=4, sort_keys=True) + "\n"
    (package / "Manifest.json").write_bytes(text.encode())
