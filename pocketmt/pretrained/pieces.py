"""A checkpoint's SentencePiece models as a unigram tokenizer, and trimming that."""

import base64
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from pocketmt.errors import InputError
from pocketmt.pretrained.checkpoint import CURE, Checkpoint
from pocketmt.storage.files import damage_explained
from pocketmt.tokenizers.bpe import WORD_START
from pocketmt.tokenizers.unigram import BYTE_PIECE, UnigramRules, UnigramSide
from pocketmt.vocabulary.source_text import ANY_SCRIPT, script_of

_MATCHING_SHARE = 0.95


def read_tokenizer(checkpoint: Checkpoint, target: str) -> UnigramRules:
    """The tokenizer that gives the pieces that transformers' `MarianTokenizer` gives."""
    source = _read_side(checkpoint.folder / "source.spm", checkpoint.source_ids)
    # That looks a run of unknown characters up in vocab.json, where it may be a target's piece.
    known = {each for each in source.pieces if len(each) == 1}
    unscored = checkpoint.source_ids.keys() - {*source.pieces, ""}
    source.pieces += sorted(each for each in unscored if known.isdisjoint(each))
    written = _read_side(checkpoint.folder / "target.spm", checkpoint.target_ids)
    return UnigramRules(
        source=source,
        target=select(written, checkpoint.target_ids),
        language_token=checkpoint.language_token(target),
    )


def select(side: UnigramSide, kept: Collection[str]) -> UnigramSide:
    """The side with only the pieces `kept`."""
    scores = [x for piece, x in zip(side.pieces, side.scores, strict=False) if piece in kept]
    pieces = [piece for piece in side.pieces if piece in kept]
    return side.model_copy(update={"pieces": pieces, "scores": scores})


def trim(
    side: UnigramSide, used: Collection[str], scripts: Collection[str], most: int | None
) -> UnigramSide:
    """Keep the pieces that are `used`, then the likeliest in `scripts`, up to `most` in all.

    Single characters and bytes always stay, so any text that could be written still can.
    """
    kept = {x for x in side.pieces if x in used or len(x) == 1 or BYTE_PIECE.fullmatch(x)}
    allowed = {*scripts, *ANY_SCRIPT, ""}
    for _, piece in sorted(zip(side.scores, side.pieces, strict=False), reverse=True):
        if most is not None and len(kept) >= most:
            break
        if allowed.issuperset(map(script_of, piece)):
            kept.add(piece)
    return select(side, kept)


def whole_words(side: UnigramSide) -> list[str]:
    """The pieces that begin a word, without the space, likeliest first."""
    ranked = sorted(zip(side.scores, side.pieces, strict=False), reverse=True)
    return [piece[1:] for _, piece in ranked if piece[0] == WORD_START and len(piece) > 1]


def _read_side(path: Path, ids: Mapping[str, int]) -> UnigramSide:
    import sentencepiece
    from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec

    with damage_explained(path, CURE):
        try:
            content = path.read_bytes()
            len(sentencepiece.SentencePieceProcessor(model_proto=content))
        except RuntimeError as error:
            raise ValueError(error) from error
        model = ModelProto.FromString(content)
        if not model.HasField("normalizer_spec"):
            raise ValueError("cut short")
    trainer, spaces = model.trainer_spec, model.normalizer_spec
    is_usual = spaces.add_dummy_prefix and spaces.remove_extra_whitespaces
    if (
        trainer.model_type != TrainerSpec.UNIGRAM
        or trainer.treat_whitespace_as_suffix
        or not is_usual
    ):
        raise InputError(
            f"{path} is not a unigram model with SentencePiece's usual spaces, as OPUS-MT's are, "
            "so it cannot be imported."
        )
    kinds = ModelProto.SentencePiece
    pieces = [each for each in model.pieces if each.type in (kinds.NORMAL, kinds.BYTE)]
    if sum(each.piece in ids for each in pieces) < _MATCHING_SHARE * len(pieces):
        raise InputError(
            f"Many pieces of {path} are not in the vocabulary beside it, so they are of different "
            f"models. {CURE}"
        )
    return UnigramSide(
        pieces=[each.piece for each in pieces],
        # The fewest digits that give the same float32.
        scores=[float(str(np.float32(each.score))) for each in pieces],
        charsmap=base64.b64encode(spaces.precompiled_charsmap).decode(),
        byte_fallback=trainer.byte_fallback,
    )
