"""SentencePiece's unigram model, as pretrained models use it. Each side has pieces of its own.

Ids are the special tokens, the target's pieces, the source's pieces, and then any language token.
"""

import base64
import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.bpe import WORD_START
from pocketmt.tokenizers.special import SPECIAL_TOKENS, UNK

BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")

_BEFORE_MARK = re.compile(f"(?=[{MARKS}])")
# A mark's piece begins a word, and these take no space after them.
_SPACE_AFTER_OPENER = re.compile(f"""(?:(?<=[(\\[/¿¡«“„])|(?<= ")|(?<=[^ ]-)) (?=[{MARKS}])""")


class UnigramSide(BaseModel):
    """One language's pieces."""

    pieces: list[str]
    """▁ stands for a space."""
    scores: list[float]
    """Log probabilities. Later pieces have none: they match only a run of unknown characters."""
    charsmap: str
    """SentencePiece's normalisation table, in base64: a double-array trie and its replacements."""
    byte_fallback: bool = False
    """An unknown character is spelled with pieces such as `<0xF0>`."""


class UnigramRules(BaseModel):
    """A unigram vocabulary, as stored in text.json."""

    kind: Literal["unigram"] = "unigram"
    source: UnigramSide
    target: UnigramSide
    language_token: str | None = None
    """Begins every source, for a model of several target languages."""


class _Encoder:
    """Segments one side's text with SentencePiece."""

    def __init__(self, side: UnigramSide, first_id: int) -> None:
        import sentencepiece
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        kinds, model = ModelProto.SentencePiece, ModelProto()
        model.trainer_spec.byte_fallback = side.byte_fallback
        model.normalizer_spec.precompiled_charsmap = base64.b64decode(side.charsmap)
        model.pieces.add(piece="<unk>", type=kinds.UNKNOWN)
        for piece, score in zip(side.pieces, side.scores, strict=False):
            is_byte = side.byte_fallback and BYTE_PIECE.fullmatch(piece)
            model.pieces.add(piece=piece, score=score, type=kinds.BYTE if is_byte else kinds.NORMAL)
        try:
            self._model = sentencepiece.SentencePieceProcessor(
                model_proto=model.SerializeToString()
            )
        except RuntimeError as error:
            raise ValueError("its pieces are invalid") from error
        self._ids = {piece: index for index, piece in enumerate(side.pieces, first_id)}

    def __call__(self, words: Iterable[str]) -> list[int]:
        text = _BEFORE_MARK.sub(" ", " ".join(words)).encode(errors="replace")
        return [
            self._ids.get(piece, UNK) for piece in self._model.encode(text.decode(), out_type=str)
        ]


class UnigramTokenizer:
    """Finds the likeliest segmentation. A run of unknown characters becomes one <UNK>."""

    def __init__(self, rules: UnigramRules) -> None:
        self.output_size = len(SPECIAL_TOKENS) + len(rules.target.pieces)
        self.encode = _Encoder(rules.source, self.output_size)
        self.encode_target = _Encoder(rules.target, len(SPECIAL_TOKENS))
        self.tokens = [*SPECIAL_TOKENS, *rules.target.pieces, *rules.source.pieces]
        self.token_bytes = [b"", "\ufffd".encode(), b"", b""] + [
            _spelling(piece, side.byte_fallback)
            for side in (rules.target, rules.source)
            for piece in side.pieces
        ]
        self.word_start: tuple[int, ...] = ()
        self.prefix = [len(self.tokens)] if rules.language_token else []
        if rules.language_token:
            self.tokens.append(rules.language_token)
            self.token_bytes.append(b"")

    def decode(self, ids: Iterable[int]) -> str:
        """Join the pieces. Invalid UTF-8 becomes U+FFFD."""
        spelled = b"".join([self.token_bytes[index] for index in ids if index != UNK])
        return _SPACE_AFTER_OPENER.sub("", spelled.decode(errors="replace"))

    def word_of(self, token_id: int) -> str | None:
        """Return a piece's text without its leading space; None for special tokens."""
        return self.decode([token_id]).strip(" ") or None

    def knows(self, word: str) -> bool:
        """Whether every character of `word` has a piece."""
        return UNK not in self.encode([word])


def _spelling(piece: str, byte_fallback: bool) -> bytes:
    byte = BYTE_PIECE.fullmatch(piece) if byte_fallback else None
    return bytes.fromhex(byte[1]) if byte else piece.replace(WORD_START, " ").encode()
