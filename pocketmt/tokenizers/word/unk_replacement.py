"""Replaces each <UNK> in a word model's output with a source word."""

from collections.abc import Sequence

from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.word.letters import Letters
from pocketmt.tokenizers.word.pretokenizer import bare
from pocketmt.tokenizers.word.tokenizer import UNKNOWN, SourceWord, first_word


def choose_replacements(
    source: Sequence[SourceWord],
    attention: Sequence[Sequence[float] | None],
    letters: Letters,
) -> list[str]:
    """Choose a source piece for each <UNK>.

    `attention` has one row of (source length,) weights per <UNK>; where a row is None, words are
    taken in source order. No word is used twice, and an <UNK> with no candidate gets "".
    """
    first = first_word([word.piece for word in source], letters)
    unknown, likely, others = [], [], []
    for at, word in enumerate(source):
        text = bare(word.piece)
        if text in MARKS:
            continue
        is_name_or_number = at != first and letters.is_word(text) and not letters.is_plain(text)
        if word.link == UNKNOWN:
            unknown.append(at)
        elif not word.is_known or is_name_or_number:
            likely.append(at)
        elif letters.is_word(text):
            others.append(at)

    pieces = []
    for weights in attention:
        if weights is None:
            chosen = next(iter(unknown or likely), None)
        else:
            chosen = max(unknown or sorted(likely + others), key=weights.__getitem__, default=None)
        pieces.append("" if chosen is None else f" {bare(source[chosen].piece)} ")
        unknown, likely, others = (
            [at for at in group if at != chosen] for group in (unknown, likely, others)
        )
    return pieces
