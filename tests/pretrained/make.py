"""Remakes checkpoints.tar.xz: tiny Marian models that transformers trains on the starter corpus.

    python -m tests.pretrained.make PYTHON PYTHON_4

PYTHON has torch, transformers and sentencepiece. PYTHON_4 has transformers 4 and tf-keras, which
still write tf_model.h5.
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.commands import starter_pairs, write_corpus

ARCHIVE = Path(__file__).with_name("checkpoints.tar.xz")
PEER = Path(__file__).parents[2] / "benchmarks/peers/marian.py"
NAMES = [
    "Ada",
    "Bruno",
    "Ciro",
    "Dalia",
    "Enzo",
    "Fabio",
    "Gala",
    "Hugo",
    "Ivo",
    "Jana",
    "Kira",
    "Lino",
]
SHAPE = {"d_model": 32, "encoder_attention_heads": 2, "decoder_attention_heads": 2}
TRAINING = {"steps": 1500, "batch_rows": 32, "rate": 0.006}
RECIPES = {
    "shared": {
        "pieces": 500,
        "stop_id": 0,
        "config": {
            "activation_function": "swish",
            "scale_embedding": True,
            **{"encoder_layers": 2, "decoder_layers": 1},
            **{"encoder_ffn_dim": 64, "decoder_ffn_dim": 64},
        },
    },
    "separate": {
        "pieces": 700,
        "stop_id": 7,
        "separate": True,
        "byte_fallback": True,
        "language_tokens": [">>eng<<", ">>spa<<"],
        "dtype": "float16",
        "config": {
            "activation_function": "relu",
            "init_std": 0.1,
            **{"encoder_layers": 1, "decoder_layers": 2},
            **{"encoder_ffn_dim": 40, "decoder_ffn_dim": 72},
        },
    },
}
TO_KERAS = (
    "import sys, transformers; transformers.TFMarianMTModel.from_pretrained(sys.argv[1])"
    ".save_pretrained(sys.argv[2], safe_serialization=False)"
)
AWKWARD = [
    "ﬁn ½ ＡＢＣ ™",
    "e\u0301l\u00a0 \t come",
    "田中 😀😀 ñ",
    "a▁b \u200b x\u00adz",
    "aaaaaaa",
]


def training_pairs():
    """With names and numbers, which a real model has learned to copy."""
    random, pairs = Random(0), starter_pairs(4000)[100:]
    added = []
    for source, target in pairs:
        name, number = random.choice(NAMES), random.randrange(20, 32)
        if random.random() < 0.3 and source[-1] == target[-1] == ".":
            added.append((f"{source[:-1]} con {name}.", f"{target[:-1]} with {name}."))
        if random.random() < 0.1:
            added.append((f"Tengo {number} libros.", f"I have {number} books."))
            added.append((f"{name} tiene {number} libros.", f"{name} has {number} books."))
    return pairs + added


def main(python, python_4):
    with TemporaryDirectory() as scratch, tarfile.open(ARCHIVE, "w:xz") as archive:
        root = Path(scratch)
        pairs = write_corpus(root / "pairs.tsv", training_pairs())
        recipe_file, texts_file = root / "recipe.json", root / "texts.json"

        def record(name, prefix=""):
            texts = [prefix + text for text in [x for x, _ in starter_pairs(100)] + AWKWARD]
            texts_file.write_text(json.dumps(texts))
            out = root / name / "expected.json"
            subprocess.run([python, PEER, "record", root / name, texts_file, out], check=True)
            out.write_text(re.sub(r"(\d\.\d{6})\d+(?![\de])", r"\1", out.read_text()))

        for name, recipe in RECIPES.items():
            recipe_file.write_text(
                json.dumps(recipe | TRAINING | {"config": SHAPE | recipe["config"]})
            )
            subprocess.run([python, PEER, "make", root / name, pairs, recipe_file], check=True)
            record(name, "".join(recipe.get("language_tokens", [])[:1]))
        config = shutil.copytree(root / "shared", root / "gelu") / "config.json"
        config.write_text(config.read_text().replace("swish", "gelu"))
        record("gelu")
        subprocess.run([python_4, "-c", TO_KERAS, root / "shared", root / "saved"], check=True)
        shutil.copytree(root / "shared", root / "keras", ignore=lambda *_: ["model.safetensors"])
        shutil.copy(root / "saved/tf_model.h5", root / "keras")
        for name in (*RECIPES, "gelu", "keras"):
            archive.add(
                root / name,
                name,
                filter=lambda x: x.replace(uname="", gname="", mtime=0, deep=False),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
