"""The character tokenizer. Characters that are not in its vocabulary are dropped.

Ids are the special tokens, the target's characters, and then the source-only characters.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from pocketmt.config.model import TextSettings
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.bpe import WORD_START, character_counts
from pocketmt.tokenizers.rarity import SentenceIndex, select_safe_parts
from pocketmt.tokenizers.special import SPECIAL_TOKENS

_SPACE = len(SPECIAL_TOKENS)


class CharacterRules(BaseModel):
    """A character vocabulary, as stored in text.json."""

    kind: Literal["char"] = "char"
    written: str
    """The characters that the decoder may output. The first is the space."""
    source_only: str


class CharacterTokenizer:
    """One token per character, with a space token before each word."""

    word_start = (_SPACE,)

    def __init__(self, rules: CharacterRules) -> None:
        alphabet = rules.written + rules.source_only
        self._ids = {character: at for at, character in enumerate(alphabet, _SPACE)}
        self.output_size = _SPACE + len(rules.written)
        self.token_bytes = [*(b"" for _ in SPECIAL_TOKENS), *(each.encode() for each in alphabet)]
        self.tokens = [*SPECIAL_TOKENS, *alphabet.replace(" ", WORD_START)]

    def encode(self, words: Iterable[str]) -> list[int]:
        """Encode source words, dropping unknown characters."""
        ids: list[int] = []
        for word in words:
            if known := [self._ids[character] for character in word if character in self._ids]:
                ids += [_SPACE, *known]
        return ids

    def encode_target(self, words: Iterable[str]) -> list[int]:
        """Encode target words, dropping source-only characters too."""
        return [token for token in self.encode(words) if token < self.output_size]

    def decode(self, ids: Iterable[int]) -> str:
        """Join the characters, without special tokens."""
        return b"".join([self.token_bytes[index] for index in ids]).decode()

    def word_of(self, token_id: int) -> str | None:
        """Return a token's character; None for the space and special tokens."""
        return self.decode([token_id]).strip(" ") or None

    def knows(self, word: str) -> bool:
        """Whether every character of `word` has a token."""
        return all(character in self._ids for character in word)


def learn_characters(
    source_words: Mapping[str, int],
    target_words: Mapping[str, int],
    indexes: Sequence[SentenceIndex],
    settings: TextSettings,
) -> CharacterRules:
    """Learn a character vocabulary from word counts.

    A letter that occurs in few sentences gets no token, since in Chinese it can be a private word.
    """
    sources, targets = character_counts(source_words), character_counts(target_words)
    always = " " + MARKS
    kept = most_frequent(sources + targets, settings.min_count, always)
    safe = select_safe_parts(kept, indexes)
    kept = [each for each in kept if each in safe][: settings.vocabulary_size - _SPACE]
    written = {*targets, *always}
    return CharacterRules(
        written="".join(each for each in kept if each in written),
        source_only="".join(each for each in kept if each not in written),
    )


def most_frequent(counts: Counter[str], min_count: int, always: Sequence[str]) -> list[str]:
    """Return `always`, then the other items seen at least `min_count` times, by frequency."""
    frequent = (each for each, count in counts.items() if count >= min_count)
    return list(dict.fromkeys([*always, *sorted(frequent, key=lambda each: (-counts[each], each))]))
