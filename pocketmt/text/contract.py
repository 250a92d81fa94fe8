"""The text contract: how a string becomes token ids and back, as data that Swift reads too."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from pocketmt.config.text import Link, TextSettings
from pocketmt.errors import InputError
from pocketmt.store import atomic_file, require_format
from pocketmt.text.bpe import BpeRules, BpeTokenizer, byte_rules, learn_bpe, with_source_only
from pocketmt.text.capitals import CapitalRules, Capitals, standard_capitals
from pocketmt.text.chain import LinkRules
from pocketmt.text.characters import CharacterRules, CharacterTokenizer, learn_characters
from pocketmt.text.copying import copies
from pocketmt.text.cutting import bare
from pocketmt.text.normalise import (
    CharacterMap,
    Normalisation,
    Normaliser,
    Replacer,
    split_words,
    standard_normalisation,
)
from pocketmt.text.protection import ProtectionRules, Protector, standard_protection
from pocketmt.text.rarity import MIN_SENTENCES, SentenceIndex, shippable_parts
from pocketmt.text.rewrites import REWRITES
from pocketmt.text.sentence_rules import SentenceRules, learn_sentence_rules
from pocketmt.text.special import UNK
from pocketmt.text.word_learning import WordAids, learn_words
from pocketmt.text.word_tokens import SourceWord, WordRules, WordTokenizer, spellings

FORMAT_VERSION = 1
_SAMPLE_ROWS = 100_000
_OPENING_MARKS = re.compile(r"^\W+")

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


class _Preparer:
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
        self.tokenizer = _tokenizer(rules.tokenizer, self.capitals)
        self._prepare = _Preparer(rules.normalisation, rules.rewrites)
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
        tokenizer = _without_guesses(self.rules.tokenizer)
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


def learn_contract(
    sources: Sequence[str],
    targets: Sequence[str],
    settings: TextSettings,
    rewrites: Sequence[str] = (),
    aids: WordAids | None = None,
    origins: Sequence[int] | None = None,
    min_sentences: int = MIN_SENTENCES,
) -> TextContract:
    """Learn the vocabulary of both sides. `rewrites` are names in REWRITES, applied in order.

    The contract holds no text that fewer than `min_sentences` different sentences of a side do.
    `origins` has, for each pair, its own place or that of the pair that it is a variant of.
    """
    if unknown := [name for name in rewrites if name not in REWRITES]:
        raise InputError(f"There is no rewrite {unknown[0]!r}. Choose from {', '.join(REWRITES)}.")
    rewrite_rules = [RewriteRules(name=n, replacements=REWRITES[n].table) for n in rewrites]
    prepare = _Preparer(standard_normalisation(), rewrite_rules)

    source_counts = Counter(word for text in sources for word in prepare.source_words(text))
    target_counts = Counter(word for text in targets for word in prepare.words(text))
    if not source_counts or not target_counts:
        raise InputError(
            "One side of the training set has no text to learn a vocabulary from. "
            "Check the corpus with `pocketmt preview`."
        )
    indexes = (
        SentenceIndex(map(prepare.source_words, sources), origins, min_sentences),
        SentenceIndex(map(prepare.words, targets), origins, min_sentences),
    )
    learned: TokenizerRules
    if settings.tokenizer == "word":
        sentences = list(map(prepare.source_words, sources)), list(map(prepare.words, targets))
        learned = learn_words(*sentences, indexes, settings, aids or WordAids())
    elif settings.tokenizer == "char":
        learned = learn_characters(source_counts, target_counts, indexes, settings)
    elif settings.tokenizer == "byte":
        learned = byte_rules()
    else:
        learned = learn_bpe(source_counts + target_counts, settings.vocabulary_size)
        # Whatever was merged from a rare piece is rare too, so the rest still merge as they did.
        kept = shippable_parts(learned.pieces, indexes)
        learned.pieces = [piece for piece in learned.pieces if piece in kept]
        learned = with_source_only(learned, target_counts)

    tokenizer = _tokenizer(_without_guesses(learned), Capitals(standard_capitals()))
    written = _token_count(tokenizer.encode_target, target_counts)
    ratio = written / max(1, _token_count(tokenizer.encode, source_counts))
    sample = sources[:: 1 + len(sources) // _SAMPLE_ROWS]
    sentence_rules = learn_sentence_rules(map(prepare.words, sample), ratio)
    # Abbreviations are looked for before the rewrites.
    written_sources = (
        SentenceIndex(map(prepare.words, sources), origins, min_sentences)
        if rewrites
        else indexes[0]
    )
    return TextContract(
        TextRules(
            format_version=FORMAT_VERSION,
            normalisation=standard_normalisation(),
            rewrites=rewrite_rules,
            sentences=_without_rare_abbreviations(sentence_rules, written_sources),
            protection=standard_protection(),
            capitals=standard_capitals(),
            tokenizer=learned,
        )
    )


def _without_rare_abbreviations(rules: SentenceRules, sources: SentenceIndex) -> SentenceRules:
    built_in = set(learn_sentence_rules([], 1).abbreviations)
    common = sources.common_words(lambda chunk: [_OPENING_MARKS.sub("", chunk).casefold()])
    kept = [each for each in rules.abbreviations if each in built_in or each.casefold() in common]
    return rules.model_copy(update={"abbreviations": kept})


def _tokenizer(rules: TokenizerRules, capitals: Capitals) -> Tokenizer:
    if isinstance(rules, WordRules):
        return WordTokenizer(rules, capitals)
    return CharacterTokenizer(rules) if isinstance(rules, CharacterRules) else BpeTokenizer(rules)


def _without_guesses(rules: TokenizerRules) -> TokenizerRules:
    if not isinstance(rules, WordRules):
        return rules
    return rules.model_copy(update={"links": [LinkRules(name="case")]})


def _token_count(encode: Callable[[list[str]], list[int]], word_counts: Counter[str]) -> int:
    return sum(len(encode([word])) * count for word, count in word_counts.items())
