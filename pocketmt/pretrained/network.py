"""Filling a `marian` model with a checkpoint's weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pocketmt.models.base import Seq2Seq
from pocketmt.models.registry import build_model
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.tensors import Tensors
from pocketmt.tokenizers.special import PAD, SPECIAL_TOKENS
from pocketmt.tokenizers.unigram import UnigramRules

# Far below any real logit, yet not so far as to swamp the checks that use their spread.
_NEVER = -30.0


def checkpoint_ids(
    checkpoint: Checkpoint, rules: UnigramRules, stand_ins: Mapping[str, str] = {}
) -> tuple[list[int], list[int]]:
    """The checkpoint's id for each row of the source's table, and of the target's.

    `stand_ins` maps a mark's piece to the piece whose rows it takes.
    """

    def rows(pieces: list[str], ids: dict[str, int], start: int) -> list[int]:
        unknown = ids["<unk>"]
        own = [ids.get(stand_ins.get(piece, piece), unknown) for piece in pieces]
        return [start, unknown, start, ids["</s>"], *own]

    read = [*rules.source.pieces, *filter(None, [rules.language_token])]
    start = checkpoint.config.decoder_start_token_id
    return (
        rows(read, checkpoint.source_ids, checkpoint.source_ids["<unk>"]),
        rows(rules.target.pieces, checkpoint.target_ids, start),
    )


def build_network(
    checkpoint: Checkpoint,
    tensors: Tensors,
    rules: UnigramRules,
    max_length: int,
    stand_ins: Mapping[str, str] = {},
) -> Seq2Seq:
    """The checkpoint's network, with the ids of `rules`."""
    source, target = checkpoint_ids(checkpoint, rules, stand_ins)
    read, written = tensors.embeddings("encoder"), tensors.embeddings("decoder")
    size = len(source) + len(target) - len(SPECIAL_TOKENS)
    model: Any = build_model(checkpoint.shape, size, max_length, len(target))
    bias = tensors.output_bias(len(written))[target]
    bias[PAD] = _NEVER
    model.embedding.source_table.assign(read[source])
    model.embedding.target_table.assign(written[target])
    model.embedding.bias.assign(bias)

    config = checkpoint.config
    fill = _Filler(tensors, config.d_model)
    for index, layer in enumerate(model.encoder):
        name = f"encoder.layers.{index}"
        fill.attention(layer.attention, layer.norm, f"{name}.self_attn")
        fill.feed_forward(layer.feed_forward, name, config.encoder_ffn_dim)
    for index, layer in enumerate(model.decoder):
        name = f"decoder.layers.{index}"
        fill.attention(layer.history.attention, layer.history_norm, f"{name}.self_attn")
        fill.attention(layer.attention, layer.source_norm, f"{name}.encoder_attn")
        fill.feed_forward(layer.feed_forward, name, config.decoder_ffn_dim)
    return model


class _Filler:
    def __init__(self, tensors: Tensors, width: int) -> None:
        self._get, self._width = tensors.get, width

    def attention(self, block: Any, norm: Any, name: str) -> None:
        layers = {"q": block.query, "k": block.key, "v": block.value, "out": block.merge}
        for short, layer in layers.items():
            self._linear(layer, f"{name}.{short}_proj", self._width, self._width)
        self._norm(norm, f"{name}_layer_norm")

    def feed_forward(self, block: Any, name: str, hidden: int) -> None:
        self._linear(block.widen, f"{name}.fc1", hidden, self._width)
        self._linear(block.narrow, f"{name}.fc2", self._width, hidden)
        self._norm(block.norm, f"{name}.final_layer_norm")

    def _linear(self, layer: Any, name: str, outputs: int, inputs: int) -> None:
        kernel = np.zeros(layer.kernel.shape, np.float32)
        kernel[:inputs, :outputs] = self._get(f"{name}.weight", outputs, inputs).T
        layer.kernel.assign(kernel)
        if layer.bias is not None:
            bias = self._get(f"{name}.bias", outputs)
            layer.bias.assign(np.pad(bias, (0, kernel.shape[1] - outputs)))

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma.assign(self._get(f"{name}.weight", self._width))
        norm.beta.assign(self._get(f"{name}.bias", self._width))
