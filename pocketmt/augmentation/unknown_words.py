"""Training data that teaches a word model when to output <UNK>."""

import pandas as pd

from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.letters import DIGITS
from pocketmt.tokenizers.word.tokenizer import FIRST_WORD, WordTokenizer

_MASK_EVERY = 10


def mask_names(ids: pd.DataFrame, tokenizer: WordTokenizer) -> pd.DataFrame:
    """In every tenth row, mask as unknown the names and numbers that both sides share.

    This teaches the model to output <UNK> for an unknown name, even if no name in the corpus is
    rare. `ids` has `source` and `target` columns of token ids.
    """
    written = {tokenizer.tokens[at]: at for at in range(FIRST_WORD, tokenizer.output_size)}
    shared = {
        at: (written[word], tokenizer.unknown_id("NUM" if word[0] in DIGITS else "PROPN"))
        for at, word in enumerate(tokenizer.rules.source_words, tokenizer.first_source_word)
        if word in written and (word[0] in DIGITS or tokenizer.letters.has_capital(word))
    }
    sources, targets = ids.source.tolist(), ids.target.tolist()
    for row in range(0, len(ids), _MASK_EVERY):
        names = {at: shared[at] for at in sources[row] if at in shared}
        names = {at: entry for at, entry in names.items() if entry[0] in targets[row]}
        copied = {entry for entry, _ in names.values()}
        sources[row] = [names[at][1] if at in names else at for at in sources[row]]
        targets[row] = [UNK if at in copied else at for at in targets[row]]
    return ids.assign(source=sources, target=targets)


def has_matching_unknowns(
    variants: pd.DataFrame, ids: pd.DataFrame, tokenizer: WordTokenizer
) -> pd.Series:
    """Flag the variants that add no source <UNK> without a matching target <UNK>.

    A typo that makes a word unknown, with the target unchanged, would teach the model to
    hallucinate.
    """
    unknown = {UNK, *range(tokenizer.output_size, tokenizer.first_source_word)}

    def excess(rows: pd.DataFrame) -> pd.Series:
        read = rows.source.map(lambda source: sum(token in unknown for token in source))
        return read - rows.target.map(lambda target: target.count(UNK))

    return excess(variants) <= variants.id.map(excess(ids.set_index("id")))
