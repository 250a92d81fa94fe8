"""How much of the text a vocabulary covers, and what becomes of the words that it lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from pocketmt.contract.text_contract import TextContract
from pocketmt.storage.files import Summary
from pocketmt.tokenizers.word.learning import count_words
from pocketmt.tokenizers.word.pretokenizer import bare
from pocketmt.tokenizers.word.tokenizer import FIRST_WORD, UNKNOWN, WordTokenizer

_POINTS = 40
_EXAMPLES = 5


def curve(counts: Iterable[int], kept: int | None = None) -> Summary:
    """The share of running tokens that the commonest so many make up. `kept` have an id."""
    ranked = np.sort([count for count in counts if count])[::-1]
    shares = ranked.cumsum() / ranked.sum()
    kept = min(kept or len(ranked), len(ranked))
    sizes = np.union1d(np.geomspace(1, len(ranked), _POINTS).round().astype(int), kept)
    points = [[size, round(float(shares[size - 1]), 5)] for size in sizes.tolist()]
    return {"kept": kept, "points": points}


def word_curves(
    contract: TextContract, tokenizer: WordTokenizer, sources: Sequence[str], targets: Sequence[str]
) -> Summary:
    rules, letters = tokenizer.rules, tokenizer.letters
    read = count_words(map(contract.source_chunks, sources), rules.source_contractions, letters)
    written = count_words(
        (contract.normalise(text).split(" ") for text in targets),
        rules.target_contractions,
        letters,
        as_pieces=True,
        recase=rules.capitalise,
    )
    return {
        "source": curve(read.values(), sum(word in read for word in rules.source_words)),
        "target": curve(written.values(), tokenizer.output_size - FIRST_WORD),
    }


def resolutions(contract: TextContract, sources: Iterable[str]) -> list[Summary]:
    """For each link of a word model's chain, the words of `sources` that it resolves."""
    found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for text in sources:
        for word in contract.read(text).words:
            found[word.link][bare(word.piece), contract.tokens[word.id]] += 1
    return [
        {
            "link": link,
            "types": len({word for word, _ in found[link]}),
            "tokens": found[link].total(),
            "examples": [list(pair) for pair, _ in found[link].most_common(_EXAMPLES)],
        }
        for link in ("exact", *contract.links, UNKNOWN)
    ]
