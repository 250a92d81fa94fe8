"""The word-level tokenizer, with a separate vocabulary for each side.

Ids are the special tokens, the target's pieces (together, the decoder's vocabulary), one unknown
token per part of speech, and then the source's words. Each side is ordered by frequency.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pocketmt.config.model import Contractions, Copying
from pocketmt.text.capitals import Capitals
from pocketmt.tokenizers.special import SPECIAL_TOKENS, UNK
from pocketmt.tokenizers.word.letters import LetterRules, Letters
from pocketmt.tokenizers.word.oov import LinkRules, OovChain
from pocketmt.tokenizers.word.pretokenizer import Pretokenizer, bare, join_pieces
from pocketmt.tokenizers.word.tagger import OPEN_TAGS, TaggerRules, build_tagger

FIRST_WORD = len(SPECIAL_TOKENS)
UNKNOWN = "unknown"
_TAG_TOKENS = {f"<UNK_{tag}>": tag for tag in OPEN_TAGS}
_SHORTEST_HEADING = 3


class WordRules(BaseModel):
    """A word vocabulary and its unknown-word handling, as stored in text.json."""

    kind: Literal["word"] = "word"
    letters: LetterRules
    source_contractions: Contractions
    target_contractions: Contractions
    target_pieces: list[str]
    """With their spaces: see `pretokenizer`."""
    source_words: list[str]
    capitalise: bool
    """Whether translations begin with a capital."""
    links: list[LinkRules]
    tagger: TaggerRules | None
    copying: Copying


class SourceWord(NamedTuple):
    """A source token as written, with the id that it was mapped to."""

    piece: str
    id: int
    link: str
    """`exact`, the link of the chain that found the id, or `unknown`."""

    @property
    def is_known(self) -> bool:
        """Whether the word is in the vocabulary, ignoring case and accents."""
        return self.link in ("exact", "case")


def tag_in(token: str) -> str | None:
    """Return the part of speech of a token such as <UNK_NOUN>, and None for any other."""
    return _TAG_TOKENS.get(token)


class WordTokenizer:
    """One token per word or punctuation mark. A chunk is the text between two spaces."""

    word_start: tuple[int, ...] = ()

    def __init__(self, rules: WordRules, capitals: Capitals) -> None:
        self.rules = rules
        self.letters = letters = Letters(rules.letters, capitals)
        self._split_source = Pretokenizer(letters, rules.source_contractions).split
        self._split_target = Pretokenizer(letters, rules.target_contractions).split
        self._chain = OovChain(rules.source_words, rules.links, letters)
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
        """Encode a source sentence."""
        return [word.id for word in self.read(chunks)]

    def read(self, chunks: Iterable[str]) -> list[SourceWord]:
        """Encode a source sentence, keeping each word's original text and how it was resolved."""
        pieces = self._split_source(chunks)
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
        """Return the unknown token for a part of speech, or plain <UNK> if there is none."""
        return self._tag_ids.get(tag, UNK) if self._tagger else UNK

    def encode_target(self, chunks: Iterable[str]) -> list[int]:
        """Encode a target sentence. Out-of-vocabulary words become <UNK>."""
        pieces, known = self._split_target(chunks), self._target_ids
        first = first_word(pieces, self.letters)
        if first is not None and self.rules.capitalise:
            pieces[first] = self._truecase(pieces[first], known)
        return [known.get(piece, UNK) for piece in pieces]

    def decode(self, ids: Iterable[int], copies: Iterable[str] = ()) -> str:
        """Detokenize. Each <UNK> becomes the next of `copies`, or is dropped if there is none."""
        remaining = iter(copies)
        decoded = (next(remaining, "") if at == UNK else self._piece(at) for at in ids)
        pieces = list(filter(None, decoded))
        first = first_word(pieces, self.letters)
        if first is not None and self.rules.capitalise:
            word = bare(pieces[first])
            if self.letters.lower(word) == word:  # iPhone stays as it is
                pieces[first] = pieces[first].replace(word, self.letters.capitalised(word))
        return join_pieces(pieces)

    def word_of(self, token_id: int) -> str | None:
        """Return a token's text; None for special and unknown tokens."""
        return bare(self._piece(token_id)) or None

    def _piece(self, token_id: int) -> str:
        if FIRST_WORD <= token_id < self.output_size:
            return self.rules.target_pieces[token_id - FIRST_WORD]
        return f" {self.tokens[token_id]} " if token_id >= self.first_source_word else ""

    def _truecase(self, piece: str, ranks: dict[str, int]) -> str:
        """Lowercase a sentence's first word if its lowercase form is the more frequent."""
        small = uncapitalised(piece, self.letters)
        prefer_lower = small in ranks and ranks[small] < ranks.get(piece, ranks[small] + 1)
        return small if prefer_lower else piece

    def _find(self, words: list[str], first: int | None) -> Iterator[tuple[int, str] | None]:
        for at, word in enumerate(words):
            if at == first:
                yield self._chain.find(self._truecase(word, self._chain.exact))
                continue
            match = self._chain.find(word)
            # The name Maria may map to María, but Rosa must not map to rosa.
            if match and match[1] != "exact" and self._is_name(word, words):
                keeps_capital = self.letters.has_capital(self.rules.source_words[match[0]])
                match = match if keeps_capital else None
            yield match

    def _is_name(self, word: str, words: list[str]) -> bool:
        """Guess that a capitalised word is a name, unless the sentence is in title case."""
        letters = self.letters
        if not letters.has_capital(word) or letters.has_capital(word[1:]):
            return False
        capitals = [letters.has_capital(each) for each in words if letters.is_word(each)]
        return len(capitals) < _SHORTEST_HEADING or not all(capitals)


def first_word(pieces: Sequence[str], letters: Letters) -> int | None:
    """Return the index of the first piece that is not punctuation or a symbol."""
    return next((at for at, piece in enumerate(pieces) if letters.is_word(bare(piece))), None)


def uncapitalised(piece: str, letters: Letters) -> str:
    """Lowercase the first letter of a piece, keeping its spaces."""
    return piece.replace(bare(piece), letters.uncapitalised(bare(piece)))


def spellings(words: Sequence[SourceWord]) -> list[bytes]:
    """Return each word's original UTF-8, with its leading space if it had one."""
    before = ["", *(word.piece for word in words)]
    return [
        (" " * (last.endswith(" ") and word.piece.startswith(" ")) + bare(word.piece)).encode()
        for last, word in zip(before, words, strict=False)
    ]
