"""What a word model is trained on, beyond its rows as they are."""

import pandas as pd

from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.letters import DIGITS
from pocketmt.tokenizers.word.tokenizer import FIRST_WORD, WordTokenizer

_ROWS_FOR_EACH_HIDDEN = 10


def with_names_hidden(ids: pd.DataFrame, tokenizer: WordTokenizer) -> pd.DataFrame:
    """In one row of ten, names and numbers that both sides hold become unknown on both.

    That teaches the model to answer an unknown name with <UNK>, even if no name is rare.
    """
    written = {tokenizer.tokens[at]: at for at in range(FIRST_WORD, tokenizer.output_size)}
    twins = {
        at: (written[word], tokenizer.unknown_id("NUM" if word[0] in DIGITS else "PROPN"))
        for at, word in enumerate(tokenizer.rules.source_words, tokenizer.first_source_word)
        if word in written and (word[0] in DIGITS or tokenizer.letters.has_capital(word))
    }
    sources, targets = ids.source.tolist(), ids.target.tolist()
    for row in range(0, len(ids), _ROWS_FOR_EACH_HIDDEN):
        names = {at: twins[at] for at in sources[row] if at in twins}
        names = {at: twin for at, twin in names.items() if twin[0] in targets[row]}
        copied = {twin for twin, _ in names.values()}
        sources[row] = [names[at][1] if at in names else at for at in sources[row]]
        targets[row] = [UNK if at in copied else at for at in targets[row]]
    return ids.assign(source=sources, target=targets)


def answers_its_unknowns(
    variants: pd.DataFrame, ids: pd.DataFrame, tokenizer: WordTokenizer
) -> pd.Series:
    """A slip that hides a word, with the target unchanged, would teach the model to invent one."""
    unknown = {UNK, *range(tokenizer.output_size, tokenizer.first_source_word)}

    def excess(rows: pd.DataFrame) -> pd.Series:
        read = rows.source.map(lambda source: sum(token in unknown for token in source))
        return read - rows.target.map(lambda target: target.count(UNK))

    return excess(variants) <= variants.id.map(excess(ids.set_index("id")))
