"""Whether another way of cutting text would find more of its words in a vector file."""

from collections import Counter
from collections.abc import Callable, Sequence

from pocketmt.contract.text_contract import TextContract
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.pretokenizer import Cutter, bare, fitting_style
from pocketmt.tokenizers.word.tokenizer import WordRules

_SAMPLE_ROWS = 20_000
_WORTH_A_WARNING = 0.005


def better_fit(
    contract: TextContract, side: str, texts: Sequence[str], listed: Sequence[str]
) -> str | None:
    """A warning, if there is one to give. `listed` are the words of that side's file."""
    letters = standard_letters()
    sample = texts[:: 1 + len(texts) // _SAMPLE_ROWS]
    chunks = Counter(chunk for text in sample for chunk in contract.normalise(text).split(" "))
    words: Counter[str] = Counter()
    whole = Cutter(letters, "whole")
    for chunk, count in chunks.items():
        for word in filter(letters.is_word, map(bare, whole.cut([chunk]))):
            words[word] += count
    folded = set(map(letters.fold, listed))

    def share(pieces_of: Callable[[str], list[str]]) -> float:
        def is_found(word: str) -> bool:
            return all(letters.fold(bare(piece)) in folded for piece in pieces_of(word))

        return sum(count for word, count in words.items() if is_found(word)) / max(1, words.total())

    style = fitting_style(letters, chunks.items(), listed)
    fitting = Cutter(letters, style)
    best = share(lambda word: fitting.cut([word]))
    if isinstance(rules := contract.rules.tokenizer, WordRules):
        used = Cutter(letters, getattr(rules, f"{side}_contractions"))
        now, cure = share(lambda word: used.cut([word])), f"text.contractions={style}"
    else:
        # A word that is cut into subwords loses its vector.
        now = share(lambda word: [word if len(contract.tokenizer.encode([word])) == 1 else ""])
        cure = "text.tokenizer=word"
    if best - now < _WORTH_A_WARNING:
        return None
    return (
        f"As it is cut now, {now:.1%} of the {side}'s running words match a word of its vector "
        f"file. With {cure}, {best:.1%} would."
    )
