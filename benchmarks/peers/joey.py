"""Train Joey NMT by the clock, and translate the test set. Runs in Joey NMT's environment.

    python joey.py FOLDER MINUTES

FOLDER holds train, dev and test, each as .es and .en. The size is the laptop preset's.
"""

import json
import signal
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager


def learn_pieces(folder: Path) -> None:
    sentencepiece.SentencePieceTrainer.train(
        input=[str(folder / f"train.{language}") for language in ("es", "en")],
        model_prefix=str(folder / "pieces"),
        model_type="bpe",
        vocab_size=4000,
        character_coverage=1.0,
        unk_id=0,
        pad_id=1,
        bos_id=2,
        eos_id=3,
        minloglevel=2,
    )
    rows = (folder / "pieces.vocab").read_text("utf-8").split("\n")[:-1]
    (folder / "pieces.txt").write_text("".join(row.split("\t")[0] + "\n" for row in rows), "utf-8")


def config(folder: Path) -> dict[str, Any]:
    side = {
        "level": "bpe",
        "max_length": 64,
        "voc_file": str(folder / "pieces.txt"),
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(folder / "pieces.model")},
    }
    stack = {
        "type": "transformer",
        "hidden_size": 128,
        "ff_size": 512,
        "num_heads": 4,
        "dropout": 0.0,
        "layer_norm": "pre",
        "embeddings": {"embedding_dim": 128, "scale": True},
    }
    return {
        "name": "joey",
        "model_dir": str(folder / "model"),
        "use_cuda": False,
        "data": {
            **{name: str(folder / name) for name in ("train", "dev", "test")},
            "src": side | {"lang": "es"},
            "trg": side | {"lang": "en"},
        },
        "model": {
            "encoder": stack | {"num_layers": 3},
            "decoder": stack | {"num_layers": 2},
            "tied_embeddings": True,
            "tied_softmax": True,
            "initializer": "xavier_uniform",
            "embed_initializer": "xavier_uniform",
        },
        "training": {
            "batch_type": "token",
            "batch_size": 1500,
            "normalization": "tokens",
            "optimizer": "adam",
            "adam_betas": [0.9, 0.98],
            "scheduling": "warmupinversesquareroot",
            "learning_rate": 0.003,
            "learning_rate_warmup": 200,
            "learning_rate_min": 1e-9,
            "label_smoothing": 0.1,
            "epochs": 1000,
            "validation_freq": 10**9,
        },
        "testing": {"beam_size": 4, "beam_alpha": 1.0, "batch_size": 64, "max_output_length": 64},
    }


def main() -> None:
    folder, minutes = Path(sys.argv[1]), float(sys.argv[2])
    learn_pieces(folder)
    (folder / "model").mkdir(exist_ok=True)
    args = parse_global_args(config(folder), rank=0, mode="train")
    model, train, dev, test = prepare(args, rank=0, mode="train")
    common = {"model": model, "device": args.device, "n_gpu": 0, "autocast": args.autocast}
    trainer = TrainManager(
        **common,
        model_dir=args.model_dir,
        rank=0,
        num_workers=args.num_workers,
        seed=args.seed,
        train_args=args.train,
        dev_args=set_validation_args(args.test),
    )
    # Joey NMT has no time limit, but ends cleanly on Ctrl-C.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 60 * minutes)
    started = time.perf_counter()
    trainer.train_and_validate(train_data=train, valid_data=dev)
    seconds = time.perf_counter() - started

    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    np.savez(folder / "weights.npz", **weights)
    result = {
        "parameters": sum(each.numel() for each in model.parameters()),
        "steps": trainer.stats.steps,
        "tokens_per_second": trainer.stats.total_tokens / seconds,
        "translations": predict(**common, data=test, args=args.test)[2],
    }
    (folder / "result.json").write_text(json.dumps(result), "utf-8")


if __name__ == "__main__":
    main()
