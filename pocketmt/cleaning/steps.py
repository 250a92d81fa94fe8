"""The classes of cleaning step. `registry.py` lists the steps themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

from pocketmt.cleaning.word_tokenizers import replace_words

Change = Callable[[str], str]


@dataclass(frozen=True)
class Step:
    """A cleaning step. Reports show its description."""

    name: str
    description: str

    kind: ClassVar[Literal["filter", "rewrite", "tokenizer"]]
    releasable: ClassVar[bool]
    """Whether a model that was trained with it would see matching text on the phone."""

    def knows(self, language: str) -> bool:
        """Whether the step supports this language."""
        return True


@dataclass(frozen=True)
class RowFilter(Step):
    """Removes the training rows that have any of `flags`."""

    flags: frozenset[str]

    kind = "filter"
    releasable = True


@dataclass(frozen=True)
class Repair(Step):
    """Repairs both sides of training rows. It restores normal text, so the phone skips it."""

    change: Change
    cures: str | None = None
    """The flag that a repaired row loses."""

    kind = "rewrite"
    releasable = True


@dataclass(frozen=True)
class SourceStep(Step):
    """A lossy change, applied only to sources, and to each whitespace-separated piece alone."""

    def change(self, language: str) -> Change:
        """A function of text without spaces. Its result may be empty, or hold spaces."""
        raise NotImplementedError


@dataclass(frozen=True)
class Tokenizer(SourceStep):
    """Splits text into tokens, which are then joined by spaces."""

    tokenize: Callable[[str], list[str]]

    kind = "tokenizer"
    releasable = False

    def change(self, language: str) -> Change:
        """Puts spaces between the tokens, in any language."""
        return lambda piece: " ".join(self.tokenize(piece))


@dataclass(frozen=True)
class WordRewrite(SourceStep):
    """Changes each word, and leaves the punctuation around it."""

    for_language: Callable[[str], Change | None]

    kind = "rewrite"
    releasable = False

    def knows(self, language: str) -> bool:
        """Whether `for_language` has a function for it."""
        return self.for_language(language) is not None

    def change(self, language: str) -> Change:
        """Applies the language's function to each word."""
        of_word = self.for_language(language)
        assert of_word, f"{self.name} does not know {language}"
        return lambda piece: replace_words(lambda word: of_word(word[0]), piece)


@dataclass(frozen=True)
class CharacterRewrite(SourceStep):
    """Changes each character. The text contract stores it as a table, which the phone applies."""

    of_character: Change

    kind = "rewrite"
    releasable = True

    def change(self, language: str) -> Change:
        """Applies `of_character` to each character, in any language."""
        of_character = cache(self.of_character)
        return lambda piece: "".join(map(of_character, piece))
