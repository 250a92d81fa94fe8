"""Checks whether another tokenization would match more of a vector file's words."""

from collections import Counter
from collections.abc import Callable, Sequence

from pocketmt.contract.text_contract import TextContract
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.pretokenizer import Pretokenizer, bare, choose_contraction_style
from pocketmt.tokenizers.word.tokenizer import WordRules

_MIN_GAIN = 0.005


def check_tokenization_fit(
    contract: TextContract, side: str, texts: Sequence[str], listed: Sequence[str]
) -> str | None:
    """Return a warning if other settings would match more of `texts`, and otherwise None.

    `listed` are the words of that side's vector file.
    """
    letters = standard_letters()
    chunks = Counter(chunk for text in texts for chunk in contract.normalise(text).split(" "))
    words: Counter[str] = Counter()
    whole = Pretokenizer(letters, "whole")
    for chunk, count in chunks.items():
        for word in filter(letters.is_word, map(bare, whole.split([chunk]))):
            words[word] += count
    folded = set(map(letters.fold, listed))

    def share(pieces_of: Callable[[str], list[str]]) -> float:
        def is_found(word: str) -> bool:
            return all(letters.fold(bare(piece)) in folded for piece in pieces_of(word))

        return sum(count for word, count in words.items() if is_found(word)) / max(1, words.total())

    style = choose_contraction_style(letters, chunks.items(), listed)
    fitting = Pretokenizer(letters, style)
    best = share(lambda word: fitting.split([word]))
    if isinstance(rules := contract.rules.tokenizer, WordRules):
        used = Pretokenizer(letters, getattr(rules, f"{side}_contractions"))
        now, fix = share(lambda word: used.split([word])), f"text.contractions={style}"
    else:
        # A word that is split into subwords loses its vector.
        now = share(lambda word: [word if len(contract.tokenizer.encode([word])) == 1 else ""])
        fix = "text.tokenizer=word"
    if best - now < _MIN_GAIN:
        return None
    return (
        f"With this tokenization, {now:.1%} of the {side}'s running words are in its vector "
        f"file. With {fix}, {best:.1%} would."
    )
