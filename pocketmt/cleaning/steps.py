"""The sorts of cleaning step. `cleaning.py` lists the steps themselves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

from pocketmt.cleaning.word_tokenizers import replace_words

Change = Callable[[str], str]


@dataclass(frozen=True)
class Step:
    name: str
    description: str

    kind: ClassVar[Literal["filter", "rewrite", "tokenizer"]]
    releasable: ClassVar[bool]
    """Whether a model that was trained with it gets text of the same sort on the phone."""

    def knows(self, language: str) -> bool:
        return True


@dataclass(frozen=True)
class RowFilter(Step):
    """Removes the training rows that have any of `flags`."""

    flags: frozenset[str]

    kind = "filter"
    releasable = True


@dataclass(frozen=True)
class Repair(Step):
    """Mends both sides of training rows. It restores what people type, so the phone has no part."""

    change: Change
    cures: str | None = None
    """The flag that a mended row loses."""

    kind = "rewrite"
    releasable = True


@dataclass(frozen=True)
class SourceStep(Step):
    """Loses information, so it touches sources only. It never looks across a space."""

    def change(self, language: str) -> Change:
        """What becomes of text without spaces. The result may be empty, or hold spaces."""
        raise NotImplementedError


@dataclass(frozen=True)
class Tokenizer(SourceStep):
    tokenize: Callable[[str], list[str]]

    kind = "tokenizer"
    releasable = False

    def change(self, language: str) -> Change:
        return lambda piece: " ".join(self.tokenize(piece))


@dataclass(frozen=True)
class WordRewrite(SourceStep):
    """Changes each word, and leaves the punctuation around it."""

    for_language: Callable[[str], Change | None]

    kind = "rewrite"
    releasable = False

    def knows(self, language: str) -> bool:
        return self.for_language(language) is not None

    def change(self, language: str) -> Change:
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
        of_character = cache(self.of_character)
        return lambda piece: "".join(map(of_character, piece))
