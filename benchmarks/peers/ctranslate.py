"""Time CTranslate2 on the weights that joey.py left. Runs in CTranslate2's environment.

python ctranslate.py FOLDER                            converts them
python ctranslate.py FOLDER TYPE WORKERS THREADS BATCH prints one timed pass, as JSON
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import sentencepiece


def convert(folder: Path) -> None:
    weights = np.load(folder / "weights.npz")

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, norm_name: str, groups: tuple[str, ...]) -> None:
        norm(spec.layer_norm, norm_name)
        for fused, group in zip(spec.linear, groups, strict=False):
            linear(fused, *(f"{name}.{letter}_layer" for letter in group))
        linear(spec.linear[-1], f"{name}.output_layer")

    model = ctranslate2.specs.TransformerSpec.from_config((3, 2), 4)
    table = weights["src_embed.lut.weight"]
    model.encoder.embeddings[0].weight = model.decoder.embeddings.weight = table
    model.decoder.projection.weight = table
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.pe.pe"][0, :256]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"{side}.layers.{number}"
            if side == "encoder":
                attention(layer.self_attention, f"{at}.src_src_att", f"{at}.layer_norm", ("qkv",))
            else:
                attention(layer.self_attention, f"{at}.trg_trg_att", f"{at}.x_layer_norm", ("qkv",))
                attention(layer.attention, f"{at}.src_trg_att", f"{at}.dec_layer_norm", ("q", "kv"))
            norm(layer.ffn.layer_norm, f"{at}.feed_forward.layer_norm")
            linear(layer.ffn.linear_0, f"{at}.feed_forward.pwff_layer.0")
            linear(layer.ffn.linear_1, f"{at}.feed_forward.pwff_layer.3")

    pieces = (folder / "pieces.txt").read_text("utf-8").split("\n")[:-1]
    model.register_source_vocabulary(pieces)
    model.register_target_vocabulary(pieces)
    model.config.add_source_eos = True
    model.validate()
    model.optimize()
    (folder / "ctranslate2").mkdir(exist_ok=True)
    model.save(str(folder / "ctranslate2"))

    # The shortlist that pocketmt has: the pieces that training's targets hold.
    spelling = sentencepiece.SentencePieceProcessor(model_file=str(folder / "pieces.model"))
    targets = spelling.encode((folder / "train.en").read_text("utf-8").split("\n"), out_type=str)
    shortlist = " ".join(sorted({piece for target in targets for piece in target}))
    (folder / "ctranslate2/vmap.txt").write_text(f"\t{shortlist}\n", "utf-8")


def timed_pass(folder: Path, weights: str, workers: int, threads: int, batch: int) -> None:
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "pieces.model"))
    translator = ctranslate2.Translator(
        str(folder / "ctranslate2"),
        compute_type=weights,
        inter_threads=workers,
        intra_threads=threads,
    )

    def translate(name: str, most: int | None = None) -> list[str]:
        lines = (folder / f"{name}.es").read_text("utf-8").split("\n")[:-1][:most]
        found = translator.translate_batch(
            pieces.encode(lines, out_type=str),
            beam_size=4,
            max_batch_size=batch,
            max_decoding_length=64,
            use_vmap=True,
        )
        return pieces.decode([each.hypotheses[0] for each in found])

    translate("dev", 1000)
    started = time.perf_counter()
    translations = translate("distinct")
    print(json.dumps({"seconds": time.perf_counter() - started, "translations": translations}))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        convert(Path(sys.argv[1]))
    else:
        timed_pass(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
