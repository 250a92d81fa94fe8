"""A token for each character. One that training did not show is dropped.

Ids are the special tokens, the target's characters, and then those that only sources hold.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from pocketmt.config.model import TextSettings
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.bpe import WORD_START, character_counts
from pocketmt.tokenizers.rarity import SentenceIndex, shippable_parts
from pocketmt.tokenizers.special import SPECIAL_TOKENS

_SPACE = len(SPECIAL_TOKENS)


class CharacterRules(BaseModel):
    kind: Literal["char"] = "char"
    written: str
    """Those that the decoder may write. The first is the space."""
    source_only: str


class CharacterTokenizer:
    word_start = (_SPACE,)

    def __init__(self, rules: CharacterRules) -> None:
        alphabet = rules.written + rules.source_only
        self._ids = {character: at for at, character in enumerate(alphabet, _SPACE)}
        self.output_size = _SPACE + len(rules.written)
        self.token_bytes = [*(b"" for _ in SPECIAL_TOKENS), *(each.encode() for each in alphabet)]
        self.tokens = [*SPECIAL_TOKENS, *alphabet.replace(" ", WORD_START)]

    def encode(self, words: Iterable[str]) -> list[int]:
        ids: list[int] = []
        for word in words:
            if known := [self._ids[character] for character in word if character in self._ids]:
                ids += [_SPACE, *known]
        return ids

    def encode_target(self, words: Iterable[str]) -> list[int]:
        return [token for token in self.encode(words) if token < self.output_size]

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join([self.token_bytes[index] for index in ids]).decode()

    def word_of(self, token_id: int) -> str | None:
        return self.decode([token_id]).strip(" ") or None

    def knows(self, word: str) -> bool:
        return all(character in self._ids for character in word)


def learn_characters(
    source_words: Mapping[str, int],
    target_words: Mapping[str, int],
    indexes: Sequence[SentenceIndex],
    settings: TextSettings,
) -> CharacterRules:
    """A letter that few sentences hold gets no token: in Chinese it is a word."""
    sources, targets = character_counts(source_words), character_counts(target_words)
    always = " " + MARKS
    kept = commonest(sources + targets, settings.min_count, always)
    shippable = shippable_parts(kept, indexes)
    kept = [each for each in kept if each in shippable][: settings.vocabulary_size - _SPACE]
    written = {*targets, *always}
    return CharacterRules(
        written="".join(each for each in kept if each in written),
        source_only="".join(each for each in kept if each not in written),
    )


def commonest(counts: Counter[str], min_count: int, always: Sequence[str]) -> list[str]:
    """`always`, and then whatever else is seen often enough, commonest first."""
    frequent = (each for each, count in counts.items() if count >= min_count)
    return list(dict.fromkeys([*always, *sorted(frequent, key=lambda each: (-counts[each], each))]))
