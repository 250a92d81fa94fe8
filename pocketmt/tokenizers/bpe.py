"""Byte-pair encoding with byte fallback. SentencePiece learns the pieces; this file applies them.

Ids are the special tokens, the 256 bytes, the pieces that targets use, and then the other pieces,
which the decoder need not score. A piece that starts a word begins with a plain space, so no
character of a user's text is reserved. With no pieces but marks, this is the `byte` tokenizer.
"""

import io
import re
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Literal

from pydantic import BaseModel, Field

from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.special import SPECIAL_TOKENS

FIRST_BYTE = len(SPECIAL_TOKENS)
FIRST_PIECE = FIRST_BYTE + 256
WORD_START = "\u2581"
"""The display form of a piece's leading space, as in SentencePiece."""

_RESERVED_BY_SENTENCEPIECE = (WORD_START, "\u2585")
_SPAN = 256
_RAREST_CHARACTER = 1e-6
_REMEMBERED_WORDS = 1 << 19
_SHORT_WORD = 32


class BpeRules(BaseModel):
    """A BPE or byte vocabulary, as stored in text.json."""

    kind: Literal["bpe", "byte"]
    span: int = Field(ge=1)
    """A longer word is encoded this many characters at a time, which bounds the work."""
    pieces: list[str]
    """In order of merge priority."""
    source_only: list[int] = []
    """Indices into `pieces` of those that no target uses."""


class _Memo(dict[str, tuple[int, ...]]):
    """A bounded cache of each word's ids, whose hits cost half of `lru_cache`'s."""

    def __init__(self, encode: Callable[[str], tuple[int, ...]]) -> None:
        self._encode = encode

    def __missing__(self, word: str) -> tuple[int, ...]:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        self[word] = ids = self._encode(word)
        return ids


class BpeTokenizer:
    """Applies BPE merges, and falls back to UTF-8 bytes for characters that have no piece."""

    def __init__(self, rules: BpeRules) -> None:
        self._span, self._is_bytes = rules.span, rules.kind == "byte"
        self._ranks = {piece: rank for rank, piece in enumerate(rules.pieces)}
        source_only = set(rules.source_only)
        self._written = {
            piece: rank for piece, rank in self._ranks.items() if rank not in source_only
        }
        pieces = sorted(rules.pieces, key=lambda piece: piece not in self._written)
        self._ids = {piece: index for index, piece in enumerate(pieces, FIRST_PIECE)}
        self._encode_word = _Memo(self._word_ids).__getitem__
        self._encode_target_word = _Memo(self._target_word_ids).__getitem__
        self._joinable = {left + right for piece in pieces for left, right in pairwise(piece)}
        self.token_bytes = [
            *(b"" for _ in SPECIAL_TOKENS),
            *(bytes([byte]) for byte in range(256)),
            *(piece.encode() for piece in pieces),
        ]
        self.tokens = [
            *SPECIAL_TOKENS,
            *(f"<0x{byte:02X}>" for byte in range(256)),
            *(piece.replace(" ", WORD_START) for piece in pieces),
        ]
        self.output_size = FIRST_PIECE + len(self._written)
        self.word_start = (self._ids.get(" ", FIRST_BYTE + ord(" ")),)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Encode source words."""
        return list(chain.from_iterable(map(self._encode_word, words)))

    def encode_target(self, words: Iterable[str]) -> list[int]:
        """Encode target words, using only ids below `output_size`."""
        return list(chain.from_iterable(map(self._encode_target_word, words)))

    def decode(self, ids: Iterable[int]) -> str:
        """Join the tokens' bytes. Invalid UTF-8 becomes U+FFFD."""
        return b"".join([self.token_bytes[index] for index in ids]).decode(errors="replace")

    def word_of(self, token_id: int) -> str | None:
        """Return a piece's text without its leading space; None for special and byte tokens."""
        return self.decode([token_id]).strip(" ") or None if token_id >= FIRST_PIECE else None

    def knows(self, word: str) -> bool:
        """Whether `word` needs no byte fallback. Always true for the `byte` tokenizer."""
        return self._is_bytes or min(self._encode_word(word)) >= FIRST_PIECE

    def pieces_of(self, word: str) -> list[str]:
        """Segment a word. A character that has no piece is returned as it is."""
        return [part for span in _spans(word, self._span) for part in _merge(span, self._ranks)]

    def _ends_apart(self, word: str) -> bool:
        """Whether no merge can reach the last character, as in `casa,`, so `casa` can be reused."""
        return 1 < len(word) < min(_SHORT_WORD, self._span) and word[-2:] not in self._joinable

    def _word_ids(self, word: str) -> tuple[int, ...]:
        if self._ends_apart(word):
            return self._encode_word(word[:-1]) + self._to_ids([word[-1]], self._ranks)
        return self._to_ids(self.pieces_of(word), self._ranks)

    def _target_word_ids(self, word: str) -> tuple[int, ...]:
        """Encode a word, splitting any source-only piece into smaller ones."""
        if self._ends_apart(word):
            return self._encode_target_word(word[:-1]) + self._to_ids([word[-1]], self._written)
        parts = []
        for piece in self.pieces_of(word):
            parts += [piece] if piece in self._written else _merge(piece, self._written)
        return self._to_ids(parts, self._written)

    def _to_ids(self, parts: list[str], allowed: Container[str]) -> tuple[int, ...]:
        ids = []
        for part in parts:
            if part in allowed:
                ids.append(self._ids[part])
            else:
                ids += [FIRST_BYTE + byte for byte in part.encode()]
        return tuple(ids)


def _merge(text: str, rank_of: Mapping[str, int]) -> list[str]:
    """Apply merges in order of priority, leftmost first, until none applies."""
    parts, never = list(text), sys.maxsize
    ranks = [rank_of.get(left + right, never) for left, right in pairwise(parts)]
    while (best := min(ranks, default=never)) < never:
        at = ranks.index(best)
        parts[at] += parts.pop(at + 1)
        del ranks[at]
        for pair in range(max(at - 1, 0), min(at + 1, len(ranks))):
            ranks[pair] = rank_of.get(parts[pair] + parts[pair + 1], never)
    return parts


def mark_source_only(rules: BpeRules, target_words: Iterable[str]) -> BpeRules:
    """Mark the pieces that no target word uses, so that the output layer can omit them."""
    used = {*MARKS, *chain.from_iterable(map(BpeTokenizer(rules).pieces_of, target_words))}
    unused = [place for place, piece in enumerate(rules.pieces) if piece not in used]
    return rules.model_copy(update={"source_only": unused})


def byte_rules() -> BpeRules:
    """Return the `byte` tokenizer's rules: BPE with no pieces but the marks."""
    return BpeRules(kind="byte", span=_SPAN, pieces=list(MARKS))


def learn_bpe(word_counts: Mapping[str, int], vocabulary_size: int) -> BpeRules:
    """Learn at most `vocabulary_size` tokens in all; fewer if no pair is left to merge."""
    import sentencepiece

    # A mark joins no other character, so that search can count it.
    room = vocabulary_size - FIRST_PIECE - len(MARKS)
    alphabet = _choose_alphabet(word_counts, room // 2)
    known_run = re.compile(f"[ {re.escape(alphabet)}]+")
    runs: Counter[str] = Counter()
    for word, count in word_counts.items():
        for span in _spans(word, _SPAN):
            for run in known_run.findall(span):
                runs[run] += count

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{run}\t{count}" for run, count in sorted(runs.items())),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=room + 1,  # its own unknown token is dropped below
        hard_vocab_limit=False,
        bos_id=-1,
        eos_id=-1,
        character_coverage=1.0,
        split_digits=True,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        num_threads=1,
        minloglevel=2,
    )
    learned = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [learned.id_to_piece(index) for index in range(1, len(learned))]
    pieces = [piece.replace(WORD_START, " ") for piece in pieces]
    return BpeRules(kind="bpe", span=_SPAN, pieces=[*pieces, *MARKS])


def character_counts(word_counts: Mapping[str, int]) -> Counter[str]:
    """Turn word frequencies into character frequencies."""
    counts: Counter[str] = Counter()
    for word, count in word_counts.items():
        for character in word:
            counts[character] += count
    return counts


def _choose_alphabet(word_counts: Mapping[str, int], most: int) -> str:
    """Choose the characters that get a token. Rare ones use bytes, to leave room for merges."""
    counts = character_counts(word_counts)
    floor = counts.total() * _RAREST_CHARACTER
    ranked = sorted(counts, key=lambda character: (-counts[character], character))
    usable = [each for each in ranked if each not in (*_RESERVED_BY_SENTENCEPIECE, *MARKS)]
    return "".join(each for each in usable[:most] if counts[each] >= floor)


def _spans(word: str, size: int) -> Iterator[str]:
    marked = " " + word
    return (marked[start : start + size] for start in range(0, len(marked), size))
