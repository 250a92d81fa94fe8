"""A teacher that is a Marian checkpoint, run by CTranslate2. Converting it needs no PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pocketmt.models.positions import sinusoids
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.pieces import read_tokenizer
from pocketmt.pretrained.tensors import Tensors
from pocketmt.tokenizers.special import SPECIAL_TOKENS, UNK
from pocketmt.tokenizers.unigram import UnigramTokenizer

_LONGEST = 512
_BEAM = 4
_BATCH_TOKENS = 1024


def translate_by_marian(folder: Path, texts: Sequence[str], target: str) -> list[str]:
    """Translate with beam search in int8. A translation that never ends comes back empty."""
    import ctranslate2

    checkpoint = Checkpoint.open(folder)
    rules = read_tokenizer(checkpoint, target)
    tokenizer = UnigramTokenizer(rules)
    ids = {piece: index for index, piece in enumerate(rules.target.pieces, len(SPECIAL_TOKENS))}
    sources = [
        [*(tokenizer.tokens[x] for x in tokenizer.prefix + tokenizer.encode([text])), "</s>"]
        for text in texts
    ]
    with TemporaryDirectory() as scratch:
        spec = _describe(checkpoint)
        spec.validate()
        spec.optimize("int8")
        spec.save(scratch)
        results = ctranslate2.Translator(scratch).translate_batch(
            sources,
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=_BEAM,
            max_input_length=_LONGEST,
            max_decoding_length=min(_LONGEST, 3 * max(map(len, sources)) + 10),
            disable_unk=True,
            suppress_sequences=[[spec.config.decoder_start_token]],
            return_end_token=True,
        )
    best = [each.hypotheses[0] for each in results]
    return [
        tokenizer.decode(ids.get(x, UNK) for x in pieces) if pieces[-1:] == ["</s>"] else ""
        for pieces in best
    ]


def _describe(checkpoint: Checkpoint) -> Any:
    from ctranslate2 import specs

    config, shape, tensors = checkpoint.config, checkpoint.shape, Tensors(checkpoint)
    spec = specs.TransformerSpec.from_config(
        (config.encoder_layers, config.decoder_layers),
        shape.heads,
        pre_norm=False,
        activation=specs.Activation[shape.activation.upper()],
    )
    width = shape.width

    def linear(layer: Any, names: list[str], outputs: int = width, inputs: int = width) -> None:
        layer.weight = np.vstack([tensors.get(f"{x}.weight", outputs, inputs) for x in names])
        layer.bias = np.concatenate([tensors.get(f"{x}.bias", outputs) for x in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = (tensors.get(f"{name}.{x}", width) for x in ("weight", "bias"))

    def attention(block: Any, name: str, *fused: str) -> None:
        for layer, group in zip(block.linear, (*fused, "out"), strict=True):
            linear(layer, [f"{name}.{each}_proj" for each in group.split()])
        norm(block.layer_norm, f"{name}_layer_norm")

    for side, hidden in (("encoder", config.encoder_ffn_dim), ("decoder", config.decoder_ffn_dim)):
        stack = getattr(spec, side)
        stack.scale_embeddings = shape.scale_embeddings
        stack.position_encodings.encodings = sinusoids(_LONGEST, width)
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, [f"{name}.fc1"], outputs=hidden)
            linear(layer.ffn.linear_1, [f"{name}.fc2"], inputs=hidden)
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    spec.encoder.embeddings[0].weight = tensors.embeddings("encoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensors.embeddings("decoder")
    written = _by_id(checkpoint.target_ids)
    spec.decoder.projection.bias = tensors.output_bias(len(written))
    spec.register_source_vocabulary(_by_id(checkpoint.source_ids))
    spec.register_target_vocabulary(written)
    spec.config.decoder_start_token = written[config.decoder_start_token_id]
    return spec


def _by_id(ids: Mapping[str, int]) -> list[str]:
    pieces = {index: piece for piece, index in ids.items()}
    return [pieces.get(index, f"<unused {index}>") for index in range(max(pieces) + 1)]
