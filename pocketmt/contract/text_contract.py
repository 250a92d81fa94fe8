"""The text contract: how a string becomes token ids and back, as data that Swift reads too."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from pocketmt.config.model import Link
from pocketmt.errors import InputError
from pocketmt.storage.files import atomic_file, require_format
from pocketmt.text.capitals import CapitalRules, Capitals
from pocketmt.text.confidence import ConfidenceRules
from pocketmt.text.final_stops import FinalStopRules, FinalStops
from pocketmt.text.glossary import Glossary
from pocketmt.text.language import LanguageDetector, LanguageRules
from pocketmt.text.markup import MarkupRules, MarkupScanner
from pocketmt.text.names import NameFinder, NameRules
from pocketmt.text.normalise import (
    CharacterMap,
    Normalisation,
    Normaliser,
    Replacer,
    split_words,
)
from pocketmt.text.protection import ProtectionRules, Protector
from pocketmt.text.sentence_rules import SentenceRules
from pocketmt.text.word_list import Folder, WordList, WordListRules
from pocketmt.tokenizers.bpe import BpeRules, BpeTokenizer
from pocketmt.tokenizers.characters import CharacterRules, CharacterTokenizer
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.unigram import UnigramRules, UnigramTokenizer
from pocketmt.tokenizers.word.oov import LinkRules
from pocketmt.tokenizers.word.pretokenizer import bare
from pocketmt.tokenizers.word.tokenizer import SourceWord, WordRules, WordTokenizer, spellings
from pocketmt.tokenizers.word.unk_replacement import choose_replacements

FORMAT_VERSION = 2
_STEM = 4

TokenizerRules = BpeRules | CharacterRules | UnigramRules | WordRules
Tokenizer = BpeTokenizer | CharacterTokenizer | UnigramTokenizer | WordTokenizer


class RewriteRules(BaseModel):
    """One source rewrite, as stored in text.json."""

    name: str
    replacements: CharacterMap


class TextRules(BaseModel):
    """The content of text.json."""

    format_version: int
    normalisation: Normalisation
    rewrites: list[RewriteRules]
    sentences: SentenceRules
    final_stops: FinalStopRules = FinalStopRules()
    """Format 1 has none: its models see the stop."""
    protection: ProtectionRules
    capitals: CapitalRules
    tokenizer: TokenizerRules = Field(discriminator="kind")
    markup: MarkupRules | None = None
    """Format 1 has none of the rest."""
    words: WordListRules | None = None
    names: NameRules | None = None
    language: LanguageRules | None = None
    short_inputs: list[tuple[str, str]] = []
    """Words and short phrases in lower case, with their translations."""
    glossary: list[tuple[str, str]] = []
    confidence: ConfidenceRules | None = None


class Source(NamedTuple):
    """A tokenized source sentence."""

    ids: list[int]
    spellings: list[bytes]
    """Each token's UTF-8 bytes, with its leading space if it had one."""
    words: list[SourceWord]
    """Empty unless the tokens are words."""


class Preprocessor:
    """The steps before tokenization: normalisation, and for source text the rewrites."""

    def __init__(self, normalisation: Normalisation, rewrites: Sequence[RewriteRules]) -> None:
        self.words = Normaliser(normalisation).words
        self._rewrites = [Replacer(rewrite.replacements) for rewrite in rewrites]

    def source_words(self, text: str) -> list[str]:
        """Normalise and rewrite source text, and split it at spaces."""
        return self.rewrite(self.words(text))

    def rewrite(self, words: list[str]) -> list[str]:
        """Rewrite the words of a normalised source."""
        for rewrite in self._rewrites:
            words = split_words(rewrite(" ".join(words)))
        return words


class TextContract:
    """Converts between strings and token ids by the rules of one text.json."""

    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self.final_stops = FinalStops(rules.final_stops, rules.sentences)
        self.capitals = Capitals(rules.capitals)
        self.tokenizer = build_tokenizer(rules.tokenizer, self.capitals)
        self._preprocessor = Preprocessor(rules.normalisation, rules.rewrites)
        self.source_chunks = self._preprocessor.source_words
        folder = Folder(rules.normalisation, rules.capitals)
        self.words = words = WordList(rules.words, folder) if rules.words else None
        names = NameFinder(rules.names, words, self.capitals) if rules.names and words else None
        self.protector = Protector(rules.protection, names)
        self.detector = rules.language and words and LanguageDetector(rules.language, words)
        self.markup = rules.markup and MarkupScanner(rules.markup)
        self.glossary = Glossary(rules.glossary, rules.capitals) if rules.glossary else None
        self._short_inputs = dict(rules.short_inputs)

    def changed(self, **fields: object) -> "TextContract":
        """Return a contract with these fields of its rules replaced."""
        return TextContract(self.rules.model_copy(update=fields))

    def with_glossary(self, entries: Mapping[str, str]) -> "TextContract":
        """Return a contract with these terms too. They override its own."""
        added = [(self.normalise(source), target) for source, target in entries.items()]
        if not added:
            return self
        # A runtime for format 1 would ignore the terms, so it must refuse them.
        return self.changed(glossary=self.rules.glossary + added, format_version=FORMAT_VERSION)

    def keeping(self, texts: Sequence[str]) -> "TextContract":
        """Return a contract that copies these texts wherever they stand in exactly this case."""
        if not texts:
            return self
        other, glossary = copy.copy(self), self.glossary or Glossary((), self.rules.capitals)
        other.glossary = glossary.keeping((self.normalise(text), text) for text in texts)
        return other

    def short_translation(self, text: str) -> str | None:
        """The table's translation of `text`, in its case."""
        lower, upper = self.capitals.lower, self.capitals.upper
        if not (found := self._short_inputs.get(small := lower(text))):
            return None
        if self.capitals.is_all_caps(text):
            return upper(found)
        return found if small == text else upper(found[0]) + found[1:]

    def count_missed(self, source: str, translation: str) -> int:
        """How many source words lack their usual translation, by the table of short inputs."""
        if not self.words:
            return 0
        folded = self.words.fold(translation)
        return sum(self._stems.get(word, "") not in folded for word in self.words.words(source))

    @cached_property
    def _stems(self) -> dict[str, str]:
        # Short words have many meanings, and differ only by their accents.
        fold = Folder(self.rules.normalisation, self.rules.capitals)
        return {
            fold(x): fold(text)[:_STEM] for x, text in self.rules.short_inputs if len(x) >= _STEM
        }

    @cached_property
    def mark_ids(self) -> dict[int, int]:
        """Map each mark's token in a source to its token in an output, if search counts them."""
        marks = self.protector.marks if self.rules.protection.number_marks else ""
        encode = self.tokenizer
        return {encode.encode([mark])[-1]: encode.encode_target([mark])[-1] for mark in marks}

    @classmethod
    def load(cls, path: Path) -> "TextContract":
        """Read a text.json. Raises InputError if it is damaged or of a newer format."""
        try:
            content = json.loads(path.read_bytes())
            version = content.get("format_version") if isinstance(content, dict) else None
            require_format(path, version, FORMAT_VERSION)
            return cls(TextRules.model_validate(content))
        except (OSError, ValueError) as error:
            cause = "its fields are invalid" if isinstance(error, ValidationError) else error
            raise InputError(f"{path} cannot be read ({cause}). Restore an intact copy.") from error

    def save(self, path: Path) -> None:
        """Write the rules to `path` atomically, in the format that they were learned in."""
        is_first_format = self.rules.format_version == 1
        with atomic_file(path) as scratch:
            content = self.rules.model_dump_json(exclude_unset=is_first_format)
            scratch.write_bytes(content.encode() + b"\n")

    @property
    def tokens(self) -> list[str]:
        """Each token's display form, by id: ▁ starts a word, and <0xF0> is a byte."""
        return self.tokenizer.tokens

    @property
    def output_size(self) -> int:
        """The decoder reads and writes only ids below this."""
        return self.tokenizer.output_size

    @property
    def writes_unknown(self) -> bool:
        """Whether the decoder may output <UNK>, which only word models do."""
        return isinstance(self.tokenizer, WordTokenizer)

    @property
    def source_prefix(self) -> list[int]:
        """The ids that begin every source: an imported model's token for the target language."""
        return self.tokenizer.prefix if isinstance(self.tokenizer, UnigramTokenizer) else []

    @property
    def links(self) -> list[Link]:
        """The unknown-word chain, which only word models have."""
        rules = self.rules.tokenizer
        return [link.name for link in rules.links] if isinstance(rules, WordRules) else []

    def for_training(self) -> "TextContract":
        """Return a contract whose unknown-word chain only folds case.

        Rare words must stay <UNK> in training, or the model never learns to copy them.
        """
        tokenizer = drop_guessing_links(self.rules.tokenizer)
        return self if tokenizer is self.rules.tokenizer else self.changed(tokenizer=tokenizer)

    def word_of(self, token_id: int) -> str | None:
        """A token's text without its word-start mark. None for special and byte tokens."""
        return self.tokenizer.word_of(token_id)

    def normalise(self, text: str) -> str:
        """Apply NFC, remove control characters and collapse spaces. Rewrites are not applied."""
        return " ".join(self._preprocessor.words(text))

    def encode_pairs(
        self, sources: Iterable[str], targets: Iterable[str]
    ) -> tuple[list[list[int]], list[list[int]]]:
        """Encode sentence pairs as the model learns them, which is without their final stops.

        Protected items must already be hidden. No stop token is added.
        """
        source_ids, target_ids, prefix = [], [], self.source_prefix
        for pair in zip(sources, targets, strict=True):
            bare_pair = self.final_stops.take_off_pair(*map(self.normalise, pair))
            source, target = map(split_words, bare_pair)
            source_ids.append(prefix + self.tokenizer.encode(self._preprocessor.rewrite(source)))
            target_ids.append(self.tokenizer.encode_target(target))
        return source_ids, target_ids

    def encode_sources(self, texts: Iterable[str]) -> list[list[int]]:
        """Normalise, rewrite and tokenize. No stop token is added."""
        return [self.tokenizer.encode(self._preprocessor.source_words(text)) for text in texts]

    def read(self, source: str) -> Source:
        """Encode one source, with the details that splitting and <UNK> replacement need."""
        chunks = self._preprocessor.source_words(source)
        if isinstance(self.tokenizer, WordTokenizer):
            words = self.tokenizer.read(chunks)
            return Source([word.id for word in words], spellings(words), words)
        ids = self.tokenizer.encode(chunks)
        return Source(ids, [self.tokenizer.token_bytes[index] for index in ids], [])

    def unknown_words(self, source: str) -> list[str]:
        """List the source's out-of-vocabulary words, ignoring case.

        For subword and character models, these are the words with a character that has no token.
        """
        chunks = self._preprocessor.source_words(self.protector.hide(self.normalise(source)))
        if isinstance(self.tokenizer, WordTokenizer):
            return [bare(word.piece) for word in self.tokenizer.read(chunks) if not word.is_known]
        marks = dict.fromkeys(map(ord, self.protector.marks))
        unmarked = (chunk.translate(marks) for chunk in chunks)
        return [word for word in unmarked if word and not self.tokenizer.knows(word)]

    def encode_targets(self, texts: Iterable[str]) -> list[list[int]]:
        """Normalise and tokenize into the decoder's vocabulary. No stop token is added."""
        return [self.tokenizer.encode_target(self._preprocessor.words(text)) for text in texts]

    def decode(
        self,
        ids: Iterable[int],
        source: Sequence[SourceWord] = (),
        attention: Sequence[Sequence[float]] | None = None,
    ) -> str:
        """Decode to one normalised line, without special tokens. Invalid UTF-8 becomes U+FFFD.

        A word model's <UNK>s are replaced by words of `source`, chosen by `attention`, which is
        (number of <UNK>s, source length).
        """
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, WordTokenizer) or tokenizer.rules.copying == "none":
            return self.normalise(tokenizer.decode(ids))
        ids = list(ids)
        copied = choose_replacements(
            source, attention or [None] * ids.count(UNK), tokenizer.letters
        )
        return self.normalise(tokenizer.decode(ids, copied))


def build_tokenizer(rules: TokenizerRules, capitals: Capitals) -> Tokenizer:
    """Create the tokenizer of the kind that `rules` describes."""
    if isinstance(rules, WordRules):
        return WordTokenizer(rules, capitals)
    if isinstance(rules, UnigramRules):
        return UnigramTokenizer(rules)
    return CharacterTokenizer(rules) if isinstance(rules, CharacterRules) else BpeTokenizer(rules)


def drop_guessing_links(rules: TokenizerRules) -> TokenizerRules:
    """Reduce a word tokenizer's unknown-word chain to `case`. Other rules are unchanged."""
    if not isinstance(rules, WordRules):
        return rules
    return rules.model_copy(update={"links": [LinkRules(name="case")]})
