"""Makes Marian checkpoints with transformers, and records what transformers does with them.

marian.py make FOLDER PAIRS.tsv RECIPE.json    train tokenizers and a model, and save them
marian.py record FOLDER TEXTS.json OUT.json    ids, and with weights, greedy output and logits
"""

import io
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

LOGIT_SENTENCES = 3
LONGEST = 64


def learn_pieces(texts: list[str], path: Path, recipe: dict[str, Any]) -> list[str]:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=recipe["pieces"],
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=recipe.get("byte_fallback", False),
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    learned = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [learned.id_to_piece(index) for index in range(3, len(learned))]


def borrow_tokenizer(real: Path, folder: Path, size: int) -> Any:
    """A real model's pieces, with unused ones added up to `size`."""
    known = json.loads((real / "vocab.json").read_text("utf-8"))
    pieces = sorted(known.keys() - {"<pad>"}, key=known.get)
    pieces += [*(f"unused{at}" for at in range(len(pieces) + 1, size)), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({x: at for at, x in enumerate(pieces)}))
    files = real / "source.spm", real / "target.spm", folder / "vocab.json"
    return MarianTokenizer(*map(str, files), source_lang="es", target_lang="en")


def make_tokenizer(folder: Path, pairs: list[list[str]], recipe: dict[str, Any]) -> Any:
    if "tokenizer" in recipe:
        return borrow_tokenizer(Path(recipe["tokenizer"]), folder, recipe["pieces"])
    source, target = (
        learn_pieces([pair[at] for pair in pairs], folder / f"{side}.spm", recipe)
        for at, side in enumerate(("source", "target"))
    )
    tokens, separate = recipe.get("language_tokens", []), recipe.get("separate", False)
    lists = {"vocab.json": source + tokens + ([] if separate else target)}
    lists |= {"target_vocab.json": target} if separate else {}
    for name, pieces in lists.items():
        ordered = ["<unk>", *sorted(set(pieces)), "<pad>"]
        ordered.insert(recipe["stop_id"], "</s>")
        (folder / name).write_text(json.dumps({x: at for at, x in enumerate(ordered)}))
    return MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", *lists)),
        source_lang="es",
        target_lang="mul" if tokens else "en",
        separate_vocabs=separate,
    )


def batches(tokenizer: Any, pairs: list[list[str]], recipe: dict[str, Any]) -> Iterator[Any]:
    """With language tokens, the first asks for the translation, and the second for the source."""
    tokens, size = recipe.get("language_tokens"), recipe["batch_rows"]
    read, written = (
        tokenizer.encoder,
        tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder,
    )
    ordered = sorted(pairs, key=lambda pair: len(pair[0]) + 10 * random.random())

    def ids(rows: list[list[str]], table: dict[str, int], padding: int) -> Any:
        found = [
            torch.tensor([table.get(x, table["<unk>"]) for x in [*row[:LONGEST], "</s>"]])
            for row in rows
        ]
        return torch.nn.utils.rnn.pad_sequence(found, True, padding)

    while True:
        start = random.randrange(len(ordered) - size)
        sources, targets = [], []
        for source, target in ordered[start : start + size]:
            copies = bool(tokens) and random.random() < 0.1
            prefix = [tokens[copies]] if tokens else []
            sources.append(prefix + tokenizer.spm_source.encode(source, out_type=str))
            targets.append(tokenizer.spm_target.encode(source if copies else target, out_type=str))
        inputs = ids(sources, read, read["<pad>"])
        labels = ids(targets, written, -100)
        yield {"input_ids": inputs, "attention_mask": inputs != read["<pad>"], "labels": labels}


def make(folder: Path, pairs_file: Path, recipe_file: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    recipe = json.loads(recipe_file.read_text())
    pairs = [line.split("\t") for line in pairs_file.read_text("utf-8").split("\n")[1:-1]]
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = make_tokenizer(folder, pairs, recipe)
    written = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
    config = MarianConfig(
        vocab_size=len(tokenizer.encoder),
        decoder_vocab_size=len(written),
        share_encoder_decoder_embeddings=not tokenizer.separate_vocabs,
        pad_token_id=min(len(tokenizer.encoder), len(written)) - 1,
        decoder_start_token_id=written["<pad>"],
        eos_token_id=written["</s>"],
        forced_eos_token_id=None,
        max_position_embeddings=512,
        dropout=0.0,
        **recipe["config"],
    )
    model, steps = MarianMTModel(config), recipe["steps"]
    model.final_logits_bias.normal_(0, 0.1)
    optimizer = torch.optim.AdamW(model.parameters(), recipe["rate"], (0.9, 0.98))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.1 * steps + 1), 1 - step / (steps + 1))
    )
    for step, batch in zip(range(steps), batches(tokenizer, pairs, recipe), strict=False):
        loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.2f}", file=sys.stderr)
    model.to(getattr(torch, recipe.get("dtype", "float32"))).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def record(folder: Path, texts_file: Path, out: Path) -> None:
    texts, tokenizer = json.loads(texts_file.read_text()), MarianTokenizer.from_pretrained(folder)
    found = {"texts": texts, "ids": tokenizer(texts).input_ids}
    if (folder / "model.safetensors").exists():
        model = MarianMTModel.from_pretrained(folder, dtype=torch.float32).eval()
        start, outputs, logits = model.config.decoder_start_token_id, [], list[Any]()
        for ids in map(torch.tensor, ([each] for each in found["ids"])):
            options = {"num_beams": 1, "max_length": LONGEST, "bad_words_ids": [[start]]}
            written = model.generate(ids, attention_mask=torch.ones_like(ids), **options)
            outputs.append(written[0, 1:].tolist())
            if len(logits) < LOGIT_SENTENCES:
                logits.append(model(ids, decoder_input_ids=written[:, :-1]).logits[0].tolist())
        found |= {"outputs": outputs, "logits": logits}
    out.write_text(json.dumps(found))


if __name__ == "__main__":
    {"make": make, "record": record}[sys.argv[1]](*map(Path, sys.argv[2:]))
