"""The text contract: how a string becomes token ids and back, as data that Swift reads too."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from pocketmt.config.model import Link
from pocketmt.errors import InputError
from pocketmt.storage.files import atomic_file, require_format
from pocketmt.text.capitals import CapitalRules, Capitals
from pocketmt.text.normalise import (
    CharacterMap,
    Normalisation,
    Normaliser,
    Replacer,
    split_words,
)
from pocketmt.text.protection import ProtectionRules, Protector
from pocketmt.text.sentence_rules import SentenceRules
from pocketmt.tokenizers.bpe import BpeRules, BpeTokenizer
from pocketmt.tokenizers.characters import CharacterRules, CharacterTokenizer
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.oov import LinkRules
from pocketmt.tokenizers.word.pretokenizer import bare
from pocketmt.tokenizers.word.tokenizer import SourceWord, WordRules, WordTokenizer, spellings
from pocketmt.tokenizers.word.unk_replacement import copies

FORMAT_VERSION = 1

TokenizerRules = BpeRules | CharacterRules | WordRules
Tokenizer = BpeTokenizer | CharacterTokenizer | WordTokenizer


class RewriteRules(BaseModel):
    name: str
    replacements: CharacterMap


class TextRules(BaseModel):
    """The content of text.json."""

    format_version: int
    normalisation: Normalisation
    rewrites: list[RewriteRules]
    sentences: SentenceRules
    protection: ProtectionRules
    capitals: CapitalRules
    tokenizer: TokenizerRules = Field(discriminator="kind")


class Source(NamedTuple):
    """A sentence's tokens."""

    ids: list[int]
    spellings: list[bytes]
    """The UTF-8 that each stands for, after its space if it had one."""
    words: list[SourceWord]
    """Empty unless the tokens are words."""


class Preparer:
    """Text to words: normalised, and for a source also rewritten."""

    def __init__(self, normalisation: Normalisation, rewrites: Sequence[RewriteRules]) -> None:
        self.words = Normaliser(normalisation).words
        self._rewrites = [Replacer(rewrite.replacements) for rewrite in rewrites]

    def source_words(self, text: str) -> list[str]:
        words = self.words(text)
        for rewrite in self._rewrites:
            words = split_words(rewrite(" ".join(words)))
        return words


class TextContract:
    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self.protector = Protector(rules.protection)
        self.capitals = Capitals(rules.capitals)
        self.tokenizer = build_tokenizer(rules.tokenizer, self.capitals)
        self._prepare = Preparer(rules.normalisation, rules.rewrites)
        self.source_chunks = self._prepare.source_words

    @classmethod
    def load(cls, path: Path) -> "TextContract":
        try:
            content = json.loads(path.read_bytes())
            version = content.get("format_version") if isinstance(content, dict) else None
            require_format(path, version, FORMAT_VERSION)
            return cls(TextRules.model_validate(content))
        except (OSError, ValueError) as error:
            cause = "its fields are wrong" if isinstance(error, ValidationError) else error
            raise InputError(f"{path} cannot be read ({cause}). Restore a good copy.") from error

    def save(self, path: Path) -> None:
        with atomic_file(path) as scratch:
            scratch.write_bytes(self.rules.model_dump_json().encode() + b"\n")

    @property
    def tokens(self) -> list[str]:
        """Each token by id, as people read it: ▁ starts a word, and <0xF0> is a byte."""
        return self.tokenizer.tokens

    @property
    def output_size(self) -> int:
        """The decoder reads and writes only ids below this."""
        return self.tokenizer.output_size

    @property
    def writes_unknown(self) -> bool:
        return isinstance(self.tokenizer, WordTokenizer)

    @property
    def links(self) -> list[Link]:
        """The unknown-word chain, which only word models have."""
        rules = self.rules.tokenizer
        return [link.name for link in rules.links] if isinstance(rules, WordRules) else []

    def for_training(self) -> "TextContract":
        """Rare words stay unknown in training, or the model would never learn what to copy."""
        tokenizer = without_guesses(self.rules.tokenizer)
        if tokenizer is self.rules.tokenizer:
            return self
        return TextContract(self.rules.model_copy(update={"tokenizer": tokenizer}))

    def word_of(self, token_id: int) -> str | None:
        """A token's text without its word-start mark. None for special and byte tokens."""
        return self.tokenizer.word_of(token_id)

    def normalise(self, text: str) -> str:
        return " ".join(self._prepare.words(text))

    def encode_sources(self, texts: Iterable[str]) -> list[list[int]]:
        """Normalise, rewrite and tokenize. No stop token is added."""
        return [self.tokenizer.encode(self._prepare.source_words(text)) for text in texts]

    def read(self, source: str) -> Source:
        """The same ids, with what splitting and copying need to know of each."""
        chunks = self._prepare.source_words(source)
        if isinstance(self.tokenizer, WordTokenizer):
            words = self.tokenizer.read(chunks)
            return Source([word.id for word in words], spellings(words), words)
        ids = self.tokenizer.encode(chunks)
        return Source(ids, [self.tokenizer.token_bytes[index] for index in ids], [])

    def unknown_words(self, source: str) -> list[str]:
        """Words that the vocabulary lacks in any case, or else that hold a character it lacks."""
        chunks = self._prepare.source_words(self.protector.hide(self.normalise(source))[0])
        if isinstance(self.tokenizer, WordTokenizer):
            return [bare(word.piece) for word in self.tokenizer.read(chunks) if not word.is_known]
        unmarked = (chunk.translate(dict.fromkeys(self.rules.protection.marks)) for chunk in chunks)
        return [word for word in unmarked if word and not self.tokenizer.knows(word)]

    def encode_targets(self, texts: Iterable[str]) -> list[list[int]]:
        return [self.tokenizer.encode_target(self._prepare.words(text)) for text in texts]

    def decode(
        self,
        ids: Iterable[int],
        source: Sequence[SourceWord] = (),
        attention: Sequence[Sequence[float]] | None = None,
    ) -> str:
        """One normalised line. Special tokens are left out, and broken UTF-8 becomes U+FFFD.

        A word model's <UNK>s are replaced by words of `source`. `attention` has a row for each.
        """
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, WordTokenizer) or tokenizer.rules.copying == "none":
            return self.normalise(tokenizer.decode(ids))
        ids = list(ids)
        copied = copies(source, attention or [None] * ids.count(UNK), tokenizer.letters)
        return self.normalise(tokenizer.decode(ids, copied))


def build_tokenizer(rules: TokenizerRules, capitals: Capitals) -> Tokenizer:
    if isinstance(rules, WordRules):
        return WordTokenizer(rules, capitals)
    return CharacterTokenizer(rules) if isinstance(rules, CharacterRules) else BpeTokenizer(rules)


def without_guesses(rules: TokenizerRules) -> TokenizerRules:
    if not isinstance(rules, WordRules):
        return rules
    return rules.model_copy(update={"links": [LinkRules(name="case")]})
