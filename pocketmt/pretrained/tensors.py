"""A checkpoint's weights, by their PyTorch names. Reading them runs no code from the file."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pocketmt.errors import Damaged, InputError
from pocketmt.pretrained.checkpoint import CURE, Checkpoint
from pocketmt.storage.files import damage_explained

Array = NDArray[np.float32]

_KERAS_NAME = re.compile(r".*/((?:en|de)coder/.*|final_logits_bias):0|.*[./](shared)/\w+:0")
_KERAS_WORDS = {"kernel": "weight", "gamma": "weight", "embeddings": "weight", "beta": "bias"}


class Tensors:
    """Hands out float32 tensors, and refuses any that is not as the config says."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, path = checkpoint, checkpoint.weights
        with damage_explained(path, CURE):
            found = _read_keras(path) if path.suffix == ".h5" else _read_safetensors(path)
        self._tensors = {name.removeprefix("model."): each for name, each in found.items()}
        config = checkpoint.config
        for side, layers in (
            ("encoder", config.encoder_layers),
            ("decoder", config.decoder_layers),
        ):
            if f"{side}.layers.{layers}.fc1.weight" in self._tensors:
                raise self._mismatch(f"it has more than {layers} {side} layers")

    def get(self, name: str, *shape: int) -> Array:
        """The tensor of that name and shape. A matrix is (outputs, inputs)."""
        if name not in self._tensors:
            raise self._mismatch(f"it lacks {name}")
        if (found := self._tensors[name]).shape != shape:
            raise self._mismatch(f"{name} has the shape {found.shape}, not {shape}")
        if not np.isfinite(found).all():
            raise Damaged(f"{self._checkpoint.weights} has NaN or infinity in {name}. {CURE}")
        return found.astype(np.float32, copy=False)

    def embeddings(self, side: str) -> Array:
        """The table of the `encoder` or `decoder`: (pieces, width)."""
        names = (f"{side}.embed_tokens.weight", "shared.weight", "lm_head.weight")
        name = next((each for each in names if each in self._tensors), names[0])
        checkpoint = self._checkpoint
        ids = checkpoint.source_ids if side == "encoder" else checkpoint.target_ids
        rows = len(self._tensors.get(name, ()))
        table = self.get(name, rows, checkpoint.config.d_model)
        if rows != max(ids.values()) + 1:
            count = f"{rows:,} embeddings, and the vocabulary {max(ids.values()) + 1:,} ids"
            raise self._mismatch(f"its {side} has {count}")
        if side == "decoder" and not 0 <= checkpoint.config.decoder_start_token_id < rows:
            raise self._mismatch("it has no embedding for decoder_start_token_id")
        return table

    def output_bias(self, rows: int) -> Array:
        """(rows,). transformers takes a missing one for zeros."""
        name = "final_logits_bias"
        return self.get(name, 1, rows)[0] if name in self._tensors else np.zeros(rows, np.float32)

    def _mismatch(self, detail: str) -> InputError:
        return InputError(
            f"{self._checkpoint.weights} does not fit the files beside it: {detail}. {CURE}"
        )


def _read_safetensors(path: Path) -> dict[str, Array]:
    import ml_dtypes
    import safetensors

    types = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
    try:
        entries = safetensors.deserialize(path.read_bytes())
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    return {
        name: np.frombuffer(each["data"], types[each["dtype"]]).reshape(each["shape"])
        for name, each in entries
        if each["dtype"] in types
    }


def _read_keras(path: Path) -> dict[str, Array]:
    import h5py

    found = {}

    def visit(name: str, node: object) -> None:
        match = _KERAS_NAME.fullmatch(name)
        # External storage would read other files of this machine into the model.
        if match and isinstance(node, h5py.Dataset) and not (node.external or node.is_virtual):
            *layers, last = (match[1] or f"{match[2]}/weight").split("/")
            key = ".".join([*layers, _KERAS_WORDS.get(last, last)])
            found[key] = node[()].T if last == "kernel" else node[()]

    with h5py.File(path) as file:
        try:
            file.visititems(visit)
        except RuntimeError as error:
            raise ValueError(error) from error
    return found
