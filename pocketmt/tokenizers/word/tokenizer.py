"""Whole words as tokens, with a vocabulary for each side.

Ids are the special tokens and the target's pieces, which are all that the decoder knows; then the
source's unknown tokens by part of speech, and its words. Each side has its commonest first.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pocketmt.config.model import Contractions, Copying
from pocketmt.text.capitals import Capitals
from pocketmt.tokenizers.special import SPECIAL_TOKENS, UNK
from pocketmt.tokenizers.word.letters import LetterRules, Letters
from pocketmt.tokenizers.word.oov import Chain, LinkRules
from pocketmt.tokenizers.word.pretokenizer import Cutter, bare, join_pieces
from pocketmt.tokenizers.word.tagger import OPEN_TAGS, TaggerRules, build_tagger

FIRST_WORD = len(SPECIAL_TOKENS)
UNKNOWN = "unknown"
_TAG_TOKENS = {f"<UNK_{tag}>": tag for tag in OPEN_TAGS}
_SHORTEST_HEADING = 3


class WordRules(BaseModel):
    kind: Literal["word"] = "word"
    letters: LetterRules
    source_contractions: Contractions
    target_contractions: Contractions
    target_pieces: list[str]
    """With their spaces: see `cutting`."""
    source_words: list[str]
    capitalise: bool
    """Whether translations begin with a capital."""
    links: list[LinkRules]
    tagger: TaggerRules | None
    copying: Copying


class SourceWord(NamedTuple):
    piece: str
    id: int
    link: str
    """`exact`, the link of the chain that found the id, or `unknown`."""

    @property
    def is_known(self) -> bool:
        return self.link in ("exact", "case")


def tag_in(token: str) -> str | None:
    return _TAG_TOKENS.get(token)


class WordTokenizer:
    word_start: tuple[int, ...] = ()

    def __init__(self, rules: WordRules, capitals: Capitals) -> None:
        self.rules = rules
        self.letters = letters = Letters(rules.letters, capitals)
        self._cut_source = Cutter(letters, rules.source_contractions).cut
        self._cut_target = Cutter(letters, rules.target_contractions).cut
        self._chain = Chain(rules.source_words, rules.links, letters)
        self._tagger = rules.tagger and build_tagger(rules.tagger, letters)
        self._target_ids = {piece: at for at, piece in enumerate(rules.target_pieces, FIRST_WORD)}
        self.output_size = FIRST_WORD + len(rules.target_pieces)
        self._tag_ids = {tag: at for at, tag in enumerate(OPEN_TAGS, self.output_size)}
        self.first_source_word = self.output_size + len(OPEN_TAGS)
        self.tokens = [
            *SPECIAL_TOKENS,
            *map(bare, rules.target_pieces),
            *_TAG_TOKENS,
            *rules.source_words,
        ]

    def encode(self, chunks: Iterable[str]) -> list[int]:
        return [word.id for word in self.read(chunks)]

    def read(self, chunks: Iterable[str]) -> list[SourceWord]:
        """A source sentence. A word keeps its own piece, whichever word stands in for it."""
        pieces = self._cut_source(chunks)
        words = list(map(bare, pieces))
        first = first_word(words, self.letters)
        found = list(self._find(words, first))
        tags = self._tagger.tag(words) if self._tagger and None in found else [""] * len(words)
        # Only the tagger can tell that a first word's capital is not a name's.
        if first is not None and not found[first] and tags[first] == "VERB":
            found[first] = self._chain.find(self.letters.uncapitalised(words[first]))
        return [
            SourceWord(piece, self.first_source_word + match[0], match[1])
            if match
            else SourceWord(piece, self.unknown_id(tag), UNKNOWN)
            for piece, match, tag in zip(pieces, found, tags, strict=True)
        ]

    def unknown_id(self, tag: str) -> int:
        return self._tag_ids.get(tag, UNK) if self._tagger else UNK

    def encode_target(self, chunks: Iterable[str]) -> list[int]:
        pieces, known = self._cut_target(chunks), self._target_ids
        first = first_word(pieces, self.letters)
        if first is not None and self.rules.capitalise:
            pieces[first] = self._commoner_form(pieces[first], known)
        return [known.get(piece, UNK) for piece in pieces]

    def decode(self, ids: Iterable[int], copies: Iterable[str] = ()) -> str:
        """Each <UNK> takes the next of `copies`, and is left out if that is empty or missing."""
        remaining = iter(copies)
        spelt = (next(remaining, "") if at == UNK else self._piece(at) for at in ids)
        pieces = list(filter(None, spelt))
        first = first_word(pieces, self.letters)
        if first is not None and self.rules.capitalise:
            word = bare(pieces[first])
            if self.letters.lower(word) == word:  # iPhone stays as it is
                pieces[first] = pieces[first].replace(word, self.letters.capitalised(word))
        return join_pieces(pieces)

    def word_of(self, token_id: int) -> str | None:
        return bare(self._piece(token_id)) or None

    def _piece(self, token_id: int) -> str:
        if FIRST_WORD <= token_id < self.output_size:
            return self.rules.target_pieces[token_id - FIRST_WORD]
        return f" {self.tokens[token_id]} " if token_id >= self.first_source_word else ""

    def _commoner_form(self, piece: str, ranks: dict[str, int]) -> str:
        """A first word's capital says nothing, so it is read with or without, as is commoner."""
        small = uncapitalised(piece, self.letters)
        is_commoner = small in ranks and ranks[small] < ranks.get(piece, ranks[small] + 1)
        return small if is_commoner else piece

    def _find(self, words: list[str], first: int | None) -> Iterator[tuple[int, str] | None]:
        for at, word in enumerate(words):
            if at == first:
                yield self._chain.find(self._commoner_form(word, self._chain.exact))
                continue
            match = self._chain.find(word)
            # The name Maria may be taken for María, but Rosa not for rosa.
            if match and match[1] != "exact" and self._is_name(word, words):
                keeps_capital = self.letters.has_capital(self.rules.source_words[match[0]])
                match = match if keeps_capital else None
            yield match

    def _is_name(self, word: str, words: list[str]) -> bool:
        """One capital inside a sentence tells a name, unless every word of the sentence has one."""
        letters = self.letters
        if not letters.has_capital(word) or letters.has_capital(word[1:]):
            return False
        capitals = [letters.has_capital(each) for each in words if letters.is_word(each)]
        return len(capitals) < _SHORTEST_HEADING or not all(capitals)


def first_word(pieces: Sequence[str], letters: Letters) -> int | None:
    return next((at for at, piece in enumerate(pieces) if letters.is_word(bare(piece))), None)


def uncapitalised(piece: str, letters: Letters) -> str:
    return piece.replace(bare(piece), letters.uncapitalised(bare(piece)))


def spellings(words: Sequence[SourceWord]) -> list[bytes]:
    """Each word as it was written, after its space if it had one."""
    before = ["", *(word.piece for word in words)]
    return [
        (" " * (last.endswith(" ") and word.piece.startswith(" ")) + bare(word.piece)).encode()
        for last, word in zip(before, words, strict=False)
    ]
